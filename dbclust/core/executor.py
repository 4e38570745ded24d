"""The one place where SQL reaches DuckDB."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from textwrap import shorten
from typing import Any, TypeVar
from uuid import uuid4

import duckdb
import pyarrow as pa

from .builtins import qualify_builtins

Connection = duckdb.DuckDBPyConnection
Answer = TypeVar("Answer")

_SHOWN_CHARACTERS = 500  # of a failing statement: enough to tell which it was


def unique_name() -> str:
    return f"dbclust_{uuid4().hex}"


class Executor:
    """Runs statements on a connection. An error carries a note that shows the statement."""

    def __init__(self, con: Connection) -> None:
        self.con = con
        self._is_interruptible = False
        self._guard = threading.Lock()

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return self._run(sql, lambda text: self.con.execute(text).fetchall())

    def value(self, sql: str) -> Any:
        return self.rows(sql)[0][0]

    def records(self, sql: str) -> list[dict[str, Any]]:
        rows = self.rows(sql)
        names = [column[0] for column in self.con.description]
        return [dict(zip(names, row, strict=True)) for row in rows]

    def arrow(self, sql: str) -> pa.Table:
        return self._run(sql, lambda text: self.con.sql(text).to_arrow_table())

    def columns(self, sql: str) -> list[pa.Array]:
        return [column.combine_chunks() for column in self.arrow(sql).columns]

    def relation(self, sql: str) -> duckdb.DuckDBPyRelation:
        """Bind a query without running it. A failure leaves an open transaction usable."""
        return self._run(sql, self.con.sql)

    def reader(self, sql: str, size: int) -> pa.RecordBatchReader:
        return self._run(sql, lambda text: self.con.sql(text).to_arrow_reader(size))

    def attempt(self, sql: str) -> bool:
        """For tidying up: nothing interrupts or cancels it, and it may fail."""
        with suppress(duckdb.Error):
            self.con.execute(qualify_builtins(sql)).fetchall()
            return True
        return False

    @contextmanager
    def registered(self, frame: object) -> Iterator[str]:
        name = unique_name()
        self.con.register(name, frame)
        try:
            yield name
        finally:
            with suppress(duckdb.Error):  # a failed transaction drops it by itself
                self.con.unregister(name)

    def transaction_id(self) -> int:
        return int(self.value("SELECT current_transaction_id()"))

    def in_transaction(self) -> bool:
        return self.transaction_id() == self.transaction_id()

    def thread_count(self) -> int:
        return int(self.value("SELECT current_setting('threads')"))

    def interrupt(self) -> None:
        """From another thread: stop the running statement, but never a ROLLBACK or a later one."""
        with self._guard:
            if self._is_interruptible:
                self.con.interrupt()

    def _run(self, sql: str, fetch: Callable[[str], Answer]) -> Answer:
        text = qualify_builtins(sql)
        self._is_interruptible = True
        try:
            return fetch(text)
        except duckdb.Error as error:
            shown = shorten(sql[: 10 * _SHOWN_CHARACTERS], _SHOWN_CHARACTERS, placeholder=" ...")
            error.add_note(f"dbclust was running: {shown}")
            raise
        finally:
            with self._guard:
                self._is_interruptible = False
