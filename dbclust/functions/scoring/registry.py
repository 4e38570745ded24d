"""The functions of this folder."""

from dataclasses import replace

from ...core.options import LABEL_COLUMN, MODEL, OVERWRITE, WITH_ROWS
from ...core.output import Output
from ...pipeline.calls import Call, Effect, Function
from ...source.names import fold_name, look_up
from .compiling import NAME_COLUMN, model_sql
from .in_duckdb import DuckDB
from .options import DIALECT, KEEP, TABLE, VIEW
from .view import create_view


def _sql(call: Call) -> Output:
    settings = call.settings
    sql = model_sql(
        call.models.load(settings.required(MODEL)),
        settings.required(TABLE),
        settings[DIALECT],
        with_rows=settings[WITH_ROWS],
        label_column=settings[LABEL_COLUMN],
        keep=_kept(call),
    )
    return Output.of({"sql": [sql]})


def _kept(call: Call) -> list[str] | None:
    """Only DuckDB can leave out a column that may not be there. So where a table of this name is
    at hand and has labels already, the others get its columns by name.
    """
    settings = call.settings
    if settings[KEEP] is not None or settings[DIALECT].lower() == DuckDB.name:
        return settings[KEEP]
    entry = look_up(call.session, settings.required(TABLE))
    names = call.session.relation(f"FROM {entry.sql}").columns if entry else []
    is_labelled = {fold_name(settings[LABEL_COLUMN]), NAME_COLUMN} & set(map(fold_name, names))
    return names if is_labelled else None


SCORING = (
    Function(
        "cluster_sql",
        "A model as one SELECT that labels a table's rows in any database, without dbclust.",
        Effect.REPORT,
        (MODEL, TABLE),
        (DIALECT, WITH_ROWS, LABEL_COLUMN, KEEP),
        {"sql": "VARCHAR"},
        _sql,
    ),
    Function(
        "cluster_view",
        "Create a view that labels a table's rows, later ones too, for any DuckDB client.",
        Effect.WRITE,
        (MODEL, TABLE, VIEW),
        (
            replace(OVERWRITE, help="Replace a view or table of that name."),
            WITH_ROWS,
            LABEL_COLUMN,
            KEEP,
        ),
        {"view": "VARCHAR", "model": "VARCHAR"},
        create_view,
    ),
)
