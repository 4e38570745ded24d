"""Opening a table, view, file or frame on a connection."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from os import PathLike, fspath
from typing import Self

import duckdb
import numpy as np
import pyarrow as pa

from ..core.errors import DbclustError, alternatives
from ..core.query import quote, template
from ..core.session import Session
from .cells import WRITTEN, Cells
from .file_queries import FileQuery, file_query
from .files import (
    READ_ERRORS,
    check_file_options,
    has_cells,
    is_file,
    read_cells,
    unreadable,
)
from .frames import OrderedColumn, read_frame
from .names import CatalogEntry, fold_name, look_up
from .relation import Column, Source, chosen_sql, describe_columns

_ROW_KEY = "dbclust_row_key"
_CELL_KEY = " key"  # no name in a text file starts with a space


@dataclass(frozen=True)
class TextFile(Source):
    """A text file or a sheet. Its relation also holds some columns as the file spells them."""

    written: tuple[Column, ...] = ()
    has_decimal_points: bool = False

    def as_written(self, names: Iterable[str]) -> Self:
        wanted = set(map(fold_name, names))
        texts = {each.name: each for each in self.written if fold_name(each.name) in wanted}
        return replace(self, columns=tuple(texts.get(each.name, each) for each in self.columns))


def open_source(
    session: Session,
    source: object,
    predicate: str | None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Source:
    """Anything but a table is read once, which gives its rows keys and holds them still."""
    if isinstance(source, Cells):
        return _open_cells(session, source, predicate)
    if not isinstance(source, str | PathLike):
        check_file_options("", encoding, sheet)
        return _open_frame(session, source, predicate)
    name = str(fspath(source))
    entry = look_up(session, name)
    if not (entry or is_file(name)):
        raise no_such_table(session, name)
    check_file_options("" if entry else name, encoding, sheet)
    if entry:
        return open_entry(session, entry, predicate)
    if has_cells(name):
        return _open_cells(session, read_cells(session, name, encoding, sheet), predicate)
    return open_file_query(session, name, file_query(session, name), predicate)


def open_file_query(session: Session, name: str, query: FileQuery, predicate: str | None) -> Source:
    try:
        table = session.temporary_table(query.with_written)
    except READ_ERRORS as error:
        raise unreadable(name, error) from None
    source = _open_table(session, name, table, predicate, None)
    has_points = query.has_decimal_points
    return source if has_points is None else _text_file(source, has_points)


def open_entry(session: Session, entry: CatalogEntry, predicate: str | None) -> Source:
    table = entry.sql
    if not entry.is_native_table:
        with session.as_user():
            table = session.temporary_table(f"FROM {entry.sql}")
    return _open_table(session, entry.name, table, predicate, entry)


def no_such_table(session: Session, name: str) -> DbclustError:
    known = session.rows(template("table_names"))
    return DbclustError(
        f"There is no table or view called {name!r}. "
        + alternatives(name, (row[0] for row in known))
    )


def _open_cells(session: Session, cells: Cells, predicate: str | None) -> Source:
    rows = cells.typed_and_written
    keyed = rows.append_column(_CELL_KEY, pa.array(np.arange(len(rows))))
    table = session.cleanups.enter_context(session.registered(keyed))
    described = session.relation(f"FROM {table}")
    columns = describe_columns(described.columns[:-1], described.types[:-1], None)
    relation = _relation(session, cells.name, table, quote(_CELL_KEY), columns, predicate)
    source = Source(session, cells.name, relation, columns)
    return _text_file(source, cells.typed.has_decimal_points)


def _text_file(source: Source, has_decimal_points: bool) -> TextFile:
    """From a source over the columns of `Cells.typed_and_written`."""
    shown = tuple(column for column in source.columns if not column.name.startswith(WRITTEN))
    written = tuple(
        replace(column, name=shown[int(column.name.removeprefix(WRITTEN))].name)
        for column in source.columns[len(shown) :]
    )
    return TextFile(
        source.session, source.name, source.relation, shown, None, written, has_decimal_points
    )


def _open_frame(session: Session, frame: object, predicate: str | None) -> Source:
    if isinstance(frame, duckdb.DuckDBPyRelation):
        return _open_table(session, "the frame", _copy_relation(session, frame), predicate, None)
    read = read_frame(frame)
    table = _copy(session, read.rows, read.selected)
    source = _open_table(session, "the frame", table, predicate, None)
    columns = (
        OrderedColumn(**vars(column)) if at in read.ordered else column
        for at, column in enumerate(source.columns)
    )
    return replace(source, columns=tuple(columns))


def _copy(session: Session, rows: object, selected: str = "*") -> str:
    with session.registered(rows) as name:
        return session.temporary_table(f"SELECT {selected} FROM {name} AS frame")


def _copy_relation(session: Session, relation: duckdb.DuckDBPyRelation) -> str:
    try:
        with session.as_user():
            return _copy(session, relation)
    except duckdb.InvalidInputException:  # it belongs to another connection
        return _copy(session, pa.RecordBatchReader.from_stream(relation))


def _open_table(
    session: Session, name: str, table: str, predicate: str | None, entry: CatalogEntry | None
) -> Source:
    described = session.relation(f"FROM {table}")
    columns = describe_columns(described.columns, described.types, entry)
    key = "rowid"
    if any(fold_name(column.name) == "rowid" for column in columns):
        key = _ROW_KEY
        names = [f"{column.sql} AS {quote(column.name)}" for column in columns]
        hidden = ", ".join(column.sql for column in columns)
        table = f"(SELECT rowid AS {key}, {', '.join(names)} FROM {table} AS aliased({hidden}))"
    relation = _relation(session, name, table, key, columns, predicate)
    return Source(session, name, relation, columns, entry)


def _relation(
    session: Session,
    name: str,
    table: str,
    key: str,
    columns: tuple[Column, ...],
    predicate: str | None,
) -> str:
    chosen = chosen_sql(session, name, table, key, predicate)
    renamed = ", ".join(f"{quote(column.name)} AS {column.sql}" for column in columns)
    return f"(SELECT {key} AS row_key, {chosen} AS chosen, {renamed} FROM {table})"
