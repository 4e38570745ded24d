"""A model's SELECT, stored as a view."""

from dataclasses import replace

import duckdb

from ...core.errors import DbclustError
from ...core.options import GROUP_BY, LABEL_COLUMN, MODEL, OVERWRITE, WITH_ROWS
from ...core.output import Output
from ...core.query import quote
from ...core.session import Session
from ...features.encoding import adapt_encodings
from ...features.groups import group_columns
from ...models.model import Model
from ...pipeline.calls import Call
from ...source.names import CatalogEntry, fold_name, look_up, split_name
from ...source.opening import no_such_table, open_entry
from ...source.relation import Source, first_line
from .compiling import model_sql
from .options import KEEP, TABLE, VIEW


def create_view(call: Call) -> Output:
    session, settings = call.session, call.settings
    model = call.models.load(settings.required(MODEL))
    table, view = settings.required(TABLE), settings.required(VIEW)
    if not (entry := look_up(session, table)):
        raise no_such_table(session, table)
    if entry.database == "temp":
        raise DbclustError(f"{table} is a TEMP table, which a stored view cannot read. Store it.")
    existing = _replaced(session, view, entry, settings[OVERWRITE])
    source, keep = open_entry(session, entry, None), settings[KEEP]
    # A file may be opened under any name, so a view does not name its own database.
    is_beside = _database_of(session, view, existing) == fold_name(entry.database)
    sql = model_sql(
        _adapted(model, source),
        quote(*entry.schemas, entry.name) if is_beside else entry.sql,
        with_rows=settings[WITH_ROWS],
        label_column=settings[LABEL_COLUMN],
        keep=keep and [source.column(name, "`keep`").name for name in keep],
    )
    target = existing.sql if existing else quote(*split_name(view))
    with session.writing():
        try:
            if existing:  # dropped first, so that the view fails to bind if it reads that
                session.rows(f"DROP {'VIEW' if existing.is_view else 'TABLE'} {target}")
            session.rows(f"CREATE VIEW {target} AS {sql}")
        except (duckdb.BinderException, duckdb.CatalogException) as error:
            raise DbclustError(
                f"Cannot create the view {view} over {table}: {first_line(error)}"
            ) from None
    return Output.of({"view": [view], "model": [model.name]})


def _adapted(model: Model, source: Source) -> Model:
    """As `cluster_predict` would read this table; it refuses what that refuses."""
    group_columns(source, model.settings[GROUP_BY])
    groups = model.segmentations
    encodings, _ = adapt_encodings([each.encoding for each in groups.values()], source)
    adapted = {
        key: replace(each, encoding=replace(own, categories=each.encoding.categories))
        for (key, each), own in zip(groups.items(), encodings, strict=True)
    }
    return replace(model, segmentations=adapted)


def _replaced(
    session: Session, view: str, table: CatalogEntry, overwrite: bool
) -> CatalogEntry | None:
    existing = look_up(session, view)
    if existing and existing.sql == table.sql:
        raise DbclustError(f"{view} is the table that the view reads. Give the view another name.")
    if existing and not overwrite:
        raise DbclustError(
            f"The {'view' if existing.is_view else 'table'} {view} exists. Give another name, or "
            "replace it with overwrite := true."
        )
    return existing


def _database_of(session: Session, view: str, existing: CatalogEntry | None) -> str:
    if existing:
        return fold_name(existing.database)
    first, *rest = map(fold_name, split_name(view))
    attached = session.rows("SELECT database_name FROM duckdb_databases()")
    if rest and first in {fold_name(name) for (name,) in attached}:
        return first
    return fold_name(session.value("SELECT current_database()"))
