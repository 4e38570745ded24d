"""Running SQL for one call: its connection, its transaction and its temporary objects."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any
from uuid import uuid4

import duckdb
import pyarrow as pa

from .work import Work

Connection = duckdb.DuckDBPyConnection
IS_DUCKDB_1 = duckdb.__version__.startswith("1.")


def transaction_id(con: Connection) -> int:
    return int(con.execute("SELECT current_transaction_id()").fetchall()[0][0])


def in_transaction(con: Connection) -> bool:
    return transaction_id(con) == transaction_id(con)


def unique_name() -> str:
    return f"dbclust_{uuid4().hex}"


class Session:
    def __init__(self, con: Connection, work: Work) -> None:
        self.con = con
        self.work = work
        self.owns_transaction = False
        self.cleanups = ExitStack()
        self._counts: dict[str, int] = {}

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        self.work.check()
        return self.con.execute(sql).fetchall()

    def records(self, sql: str) -> list[dict[str, Any]]:
        rows = self.rows(sql)
        names = [column[0] for column in self.con.description]
        return [dict(zip(names, row, strict=True)) for row in rows]

    def count(self, rows: str) -> int:
        """Remembered, since a call reads one snapshot."""
        if rows not in self._counts:
            self._counts[rows] = self.rows(f"SELECT count(*) FROM {rows}")[0][0]
        return self._counts[rows]

    def by_parts(self, query: str, merge: str) -> str:
        """A query for the answer to `query`, which a partitioned source asks of each partition.

        `FROM answers <merge>` makes one such answer of several. Here there is only one.
        """
        return query

    def by_groups(
        self, groups: str, regroup: str, key: str, summary: Callable[[str], str], merge: str
    ) -> str:
        """As `by_parts`, for a `summary` of `groups` that may be too many for one machine.

        `regroup` merges partitions' groups, and `merge` the summaries of groups with other keys.
        """
        return summary(f"({groups})")

    def arrow(self, sql: str) -> pa.Table:
        self.work.check()
        return self.con.sql(sql).to_arrow_table()

    def columns(self, sql: str) -> list[pa.Array]:
        return [column.combine_chunks() for column in self.arrow(sql).columns]

    def batches(self, sql: str, size: int) -> Iterator[pa.RecordBatch]:
        """Stream a result. The connection can run nothing else meanwhile."""
        reader = self.con.sql(sql).to_arrow_reader(size)
        self.cleanups.callback(reader.close)
        yield from reader
        reader.close()

    @contextmanager
    def registered(self, frame: object) -> Iterator[str]:
        name = unique_name()
        self.con.register(name, frame)
        try:
            yield name
        finally:
            with suppress(duckdb.Error):  # a failed transaction drops it by itself
                self.con.unregister(name)

    def temporary_table(self, query: str) -> str:
        """Store a query's rows, in DuckDB's own buffers, until the transaction block ends."""
        name = f"temp.{unique_name()}"
        self.rows(f"CREATE TEMP TABLE {name} AS {query}")
        self.cleanups.callback(self._drop, name)
        return name

    def _drop(self, name: str) -> None:
        with suppress(duckdb.Error):
            self.con.execute(f"DROP TABLE {name}").fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Read one snapshot and write all or nothing: in the caller's transaction, if any."""
        self.owns_transaction = not in_transaction(self.con)
        try:
            if self.owns_transaction:
                self.con.begin()
            with self.cleanups:
                yield
            if self.owns_transaction:
                self.con.commit()
        except BaseException:
            if self.owns_transaction:
                with suppress(duckdb.Error):
                    self.con.rollback()
            raise

    @contextmanager
    def writing(self) -> Iterator[None]:
        """DuckDB has no savepoints, so a write that stops half way fails the whole transaction."""
        try:
            yield
        except BaseException:
            with suppress(duckdb.Error):
                self.con.execute("SELECT error('dbclust: the write was stopped')").fetchall()
            raise


def thread_count(con: Connection) -> int:
    return int(con.execute("SELECT current_setting('threads')").fetchall()[0][0])
