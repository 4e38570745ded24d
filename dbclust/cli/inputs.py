"""A command's input, read once however often it is used."""

from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import pyarrow as pa

from ..core.errors import DbclustError, alternatives
from ..core.query import literal, quote
from ..core.session import Session
from ..core.work import Work
from ..source.cells import Cells
from ..source.files import (
    READ_ERRORS,
    check_file_options,
    has_cells,
    is_file,
    is_parquet,
    read_cells,
    typed_file_sql,
    unreadable,
)
from ..source.names import fold_name, look_up
from ..source.opening import no_such_table
from ..source.saving import renaming_notes, save_cells, save_parquet, save_parquet_files, save_table
from .start_up import loading_numba


class Input(NamedTuple):
    session: Session
    source: Cells | str  # or a table's name, as SQL spells it
    name: str  # of the file or pattern, as it was given

    @property
    def path(self) -> Path:
        return Path(self.name)

    @property
    def rows(self) -> Any:
        """As a frame, for another connection."""
        is_held = isinstance(self.source, Cells)
        return self.source if is_held else self.session.relation(f"FROM {self.source}")

    @property
    def column_names(self) -> list[str]:
        names = (
            self.source.text.column_names if isinstance(self.source, Cells) else self.rows.columns
        )
        return list(names)

    def require_columns(self, names: Iterable[str], wanted_by: str) -> None:
        known = self.column_names
        for name in names:
            if fold_name(name) not in map(fold_name, known):
                raise DbclustError(
                    f"There is no column {name!r}, which {wanted_by} names. "
                    + alternatives(name, known)
                )

    def save(self, added: pa.Table, path: Path) -> list[str]:
        """Write the rows with these columns beside them. Returns notes for the user."""
        if isinstance(self.source, Cells):
            save_cells(self.session, self.source, added, path)
        elif is_parquet(self.path.name) and self.path.is_file() and not self._has_hive_keys:
            save_parquet(self.session, self.path, added, path)
        elif is_parquet(self.path.name):
            save_parquet_files(self.session, self.name, self.source, added, path)
        else:
            save_table(self.session, self.source, added, path)
        return renaming_notes(self.column_names, added.column_names)

    @property
    def _has_hive_keys(self) -> bool:
        """Folders such as year=2024 add columns that the file lacks."""
        return "=" in str(self.path.parent)


@contextmanager
def open_input(given: Namespace, writes: bool) -> Iterator[Input]:
    if given.table is None and not is_file(given.input):
        raise DbclustError(
            f"{given.input} is not named as a CSV, Excel, JSON or Parquet file. For a database, "
            "add --table."
        )
    if given.table is not None and not Path(given.input).is_file():
        raise DbclustError(f"There is no database {given.input}.")
    check_file_options("" if given.table else given.input, given.encoding, given.sheet)
    with duckdb.connect(given.input if writes else ":memory:") as con, Work(1) as work:
        session = Session(con, work)
        if given.table is None:
            with loading_numba():
                source = _read_file(session, given)
            yield Input(session, source, given.input)
        else:
            if not writes:
                session.rows(f"ATTACH {literal(given.input)} AS input (READ_ONLY); USE input")
            yield Input(session, _find_table(session, given.table, writes), given.input)


def _read_file(session: Session, given: Namespace) -> Cells | str:
    if has_cells(given.input):
        return read_cells(session, given.input, given.encoding, given.sheet)
    try:
        return _held(session, Path(given.input).name, typed_file_sql(session, given.input))
    except READ_ERRORS as error:
        raise unreadable(given.input, error) from None


def _find_table(session: Session, name: str, writes: bool) -> str:
    entry = look_up(session, name)
    if entry is None:
        raise no_such_table(session, name)
    # Labels are joined to rows by position, and a view need not repeat its rows or their order.
    is_held = entry.is_view and not writes
    return _held(session, entry.name, f"FROM {entry.sql}") if is_held else entry.sql


def _held(session: Session, name: str, query: str) -> str:
    """Under the input's own name, which messages give."""
    table = quote("temp", "main", name)
    session.rows(f"CREATE TEMP TABLE {table} AS {query}")
    return table
