"""The options that several functions share. The others stand beside their function."""

from . import settings as kinds
from .limits import MAX_CLUSTERS, MAX_FITTED_ROWS
from .settings import BOOLEAN, INTEGER, NAMES, NUMBER, ORDERS, PERIODS, TEXT, Option

SOURCE = Option("source", TEXT, None, "The table, view, frame or file.")
FILTER = Option("filter", TEXT, None, "A SQL predicate; the other rows take no part.")
ENCODING = Option("encoding", TEXT, None, "A text file's encoding, such as 'cp1252', if not UTF-8.")
SHEET = Option("sheet", TEXT, None, "The sheet of an Excel workbook.")
SOURCE_OPTIONS = (FILTER, ENCODING, SHEET)

COLUMNS = Option("columns", NAMES, None, "Use only these columns, even ones that look like keys.")
EXCLUDE = Option("exclude", NAMES, None, "Leave these columns out.")
CATEGORICAL = Option("categorical", NAMES, None, "Treat these columns as categories.")
NUMERICAL = Option("numerical", NAMES, None, "Treat these columns as numbers.")
ORDINAL = Option("ordinal", ORDERS, None, "Categories whose levels have an order.")
CYCLIC = Option(
    "cyclic", PERIODS, None, "Numbers that wrap, as TIME columns do.", minimum=0, exclusive=True
)
GEO = Option("geo", NAMES, None, "Latitude and longitude in degrees, as one feature.")
WEIGHTS = Option(
    "weights", kinds.WEIGHTS, None, "Column weights; 0 leaves a column out.", (), 0, 1_000_000
)
ROW_WEIGHT = Option("row_weight", TEXT, None, "A column that says how much each row counts.")
GROUP_BY = Option("group_by", NAMES, None, "Cluster within each group of these columns' values.")
MISSING = Option(
    "missing",
    TEXT,
    "fill",
    "Keep rows with gaps, or skip them.",
    ("fill", "skip"),
)
LABEL_COLUMN = Option("label_column", TEXT, "cluster", "The column of labels.")
COLUMN_OPTIONS = (
    COLUMNS,
    EXCLUDE,
    CATEGORICAL,
    NUMERICAL,
    ORDINAL,
    CYCLIC,
    GEO,
    WEIGHTS,
    ROW_WEIGHT,
    GROUP_BY,
    MISSING,
    *SOURCE_OPTIONS,
    LABEL_COLUMN,
)
SCALE = Option(
    "scale",
    TEXT,
    "minmax",
    "How numbers are scaled.",
    ("minmax", "standard", "rank", "log", "none"),
)

K = Option(
    "k",
    INTEGER,
    None,
    "Number of clusters; by default chosen from the data.",
    minimum=1,
    maximum=MAX_CLUSTERS,
)
MIN_SIZE = Option(
    "min_size", NUMBER, None, "The least rows in a cluster; under 1, the least share.", minimum=0
)
ROBUST = Option(
    "robust", BOOLEAN, True, "Tame outliers and drop unrelated columns; false is the paper's way."
)
SAMPLE = Option(
    "sample",
    INTEGER,
    None,
    "Most distinct rows to fit on; 0 fits on all. By default all up to 100,000, else 30,000.",
    minimum=0,
    maximum=MAX_FITTED_ROWS,
)
SEED = Option("seed", INTEGER, 0, "Seed of every random choice.", minimum=0, maximum=2**63 - 1)
ALIGN_TO = Option(
    "align_to", TEXT, None, "An earlier label column or model whose ids the clusters take over."
)
OVERWRITE = Option("overwrite", BOOLEAN, False, "Write over a column that dbclust did not make.")
MODEL = Option("model", TEXT, None, "The name of a stored model.")
REPLACE_MODEL = Option("replace_model", BOOLEAN, False, "Replace a stored model of that name.")

TRUTH = Option("truth", TEXT, None, "A column of true classes.")
OUTCOMES = Option("outcomes", NAMES, None, "Columns to describe per cluster, such as churn.")
WITH_ROWS = Option("with_rows", BOOLEAN, False, "Allow the result to hold rows of the table.")
