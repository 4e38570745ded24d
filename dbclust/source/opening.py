"""Opening a table, view, file or frame on a connection."""

from os import PathLike, fspath

import duckdb
import pyarrow as pa

from ..core.errors import DbclustError, alternatives
from ..core.query import quote
from ..core.session import Session
from .files import file_queries, is_file, is_text_file
from .frames import read_frame
from .names import CatalogEntry, fold_name, look_up
from .relation import Source, describe_columns, filter_sql, first_line


def open_source(session: Session, source: object, predicate: str | None) -> Source:
    """Anything but a table is copied once, which gives its rows keys and holds them still."""
    if not isinstance(source, str | PathLike):
        return _open_frame(session, source, predicate)
    name = str(fspath(source))
    if entry := look_up(session.con, name):
        return open_entry(session, entry, predicate)
    if not is_file(name):
        raise no_such_table(session, name)
    try:
        table = session.temporary_table(file_queries(session.con, name).typed)
    except (duckdb.IOException, duckdb.InvalidInputException, duckdb.ConversionException) as error:
        raise DbclustError(f"Cannot read {name}: {' '.join(str(error).split())[:400]}") from None
    return _open_table(session, name, table, predicate, None, is_text_file(name))


def open_entry(session: Session, entry: CatalogEntry, predicate: str | None) -> Source:
    table = entry.sql if entry.is_native_table else session.temporary_table(f"FROM {entry.sql}")
    return _open_table(session, entry.name, table, predicate, entry)


def no_such_table(session: Session, name: str) -> DbclustError:
    known = session.rows(
        "SELECT DISTINCT table_name FROM information_schema.tables "
        "WHERE table_catalog <> 'dbclust_probe' AND table_schema <> 'dbclust_models' ORDER BY 1"
    )
    return DbclustError(
        f"There is no table or view called {name!r}. "
        + alternatives(name, (row[0] for row in known))
    )


def _open_frame(session: Session, frame: object, predicate: str | None) -> Source:
    if isinstance(frame, duckdb.DuckDBPyRelation):
        table = _copy_relation(session, frame)
    else:
        table = _copy(session, *read_frame(frame))
    return _open_table(session, "the frame", table, predicate, None)


def _copy(session: Session, rows: object, selected: str = "*") -> str:
    with session.registered(rows) as name:
        return session.temporary_table(f"SELECT {selected} FROM {name} AS frame")


def _copy_relation(session: Session, relation: duckdb.DuckDBPyRelation) -> str:
    try:
        return _copy(session, relation)
    except duckdb.InvalidInputException:  # it belongs to another connection
        return _copy(session, pa.RecordBatchReader.from_stream(relation))


def _open_table(
    session: Session,
    name: str,
    table: str,
    predicate: str | None,
    entry: CatalogEntry | None,
    from_text_file: bool = False,
) -> Source:
    # con.sql() binds without running, and its errors leave an open transaction usable.
    described = session.con.sql(f"FROM {table}")
    columns = describe_columns(described.columns, described.types, entry)
    renamed = [f"{quote(column.name)} AS {column.sql}" for column in columns]
    key = "rowid"
    if any(fold_name(column.name) == "rowid" for column in columns):
        key = "dbclust_row_key"
        names = [f"{column.sql} AS {quote(column.name)}" for column in columns]
        hidden = ", ".join(column.sql for column in columns)
        table = f"(SELECT rowid AS {key}, {', '.join(names)} FROM {table} AS aliased({hidden}))"
    chosen = filter_sql(predicate)
    relation = f"(SELECT {key} AS row_key, {chosen} AS chosen, {', '.join(renamed)} FROM {table})"
    if predicate is not None:
        try:
            session.con.sql(f"FROM {table} WHERE {chosen}")
        except duckdb.Error as error:
            raise DbclustError(f"filter does not run on {name}: {first_line(error)}") from None
    return Source(session, name, relation, columns, entry, from_text_file)
