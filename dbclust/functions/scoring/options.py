"""The options of `cluster_sql` and `cluster_view`."""

from ...core.settings import NAMES, TEXT, Option

TABLE = Option("table", TEXT, None, "The name of the table or view whose rows are labelled.")
VIEW = Option("view", TEXT, None, "The name of the view to create.")
DIALECT = Option(
    "dialect", TEXT, "duckdb", "'duckdb', 'postgres', 'sqlite', or another dialect of sqlglot."
)
KEEP = Option("keep", NAMES, None, "The table's columns that the result shows; by default all.")
