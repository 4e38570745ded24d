"""One call's SQL: its transaction, its settings and its temporary objects."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import duckdb
import pyarrow as pa

from . import defaults
from .executor import Answer, Executor
from .executor import Connection as Connection
from .executor import unique_name as unique_name
from .work import Work

IS_DUCKDB_1 = duckdb.__version__.startswith("1.")
_ABORT = "SELECT error('dbclust: the call was stopped')"


class Session(Executor):
    def __init__(self, con: Connection, work: Work) -> None:
        super().__init__(con)
        self.work = work
        self.owns_transaction = False
        self.cleanups = ExitStack()
        self._counts: dict[str, int] = {}
        self._set_aside: dict[str, Any] = {}  # the user's settings, where ours replace them
        self._keeps_order = True

    def _run(self, sql: str, fetch: Callable[[str], Answer]) -> Answer:
        self.work.check()
        return super()._run(sql, fetch)

    def count(self, rows: str) -> int:
        """Remembered, since a call reads one snapshot."""
        if rows not in self._counts:
            self._counts[rows] = self.value(f"SELECT count(*) FROM {rows}")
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

    def batches(self, sql: str, size: int) -> Iterator[pa.RecordBatch]:
        """Stream a result. The connection can run nothing else meanwhile."""
        reader = self.reader(sql, size)
        self.cleanups.callback(reader.close)
        yield from reader
        reader.close()

    def temporary_table(self, query: str) -> str:
        """Store a query's rows in order, in DuckDB's buffers, until the transaction block ends."""
        name = f"temp.main.{unique_name()}"
        if not self._keeps_order:  # numbering the rows makes one thread read them
            query = f"FROM ({query}) QUALIFY row_number() OVER () > 0"
        self.rows(f"CREATE TEMP TABLE {name} AS {query}")
        self.cleanups.callback(self.attempt, f"DROP TABLE {name}")
        return name

    @property
    def changes_meaning(self) -> bool:
        """Whether the user's SQL could mean something else here than it does to the user."""
        return bool(self._set_aside.keys() & defaults.MEANING)

    @contextmanager
    def as_user(self) -> Iterator[None]:
        """For reading the user's views, relations and filters: with the user's own settings."""
        theirs = {name: self._set_aside[name] for name in self._set_aside.keys() & defaults.MEANING}
        defaults.apply(self, theirs)
        yield
        defaults.apply(self, {name: defaults.MEANING[name] for name in theirs})

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Read one snapshot and write all or nothing: in the caller's transaction, if any."""
        self.owns_transaction = not self.in_transaction()
        try:
            if self.owns_transaction:
                self.rows("BEGIN")
            self._use_defaults()
            with self.cleanups:
                yield
            if self.owns_transaction:
                self.rows("COMMIT")
        except BaseException:
            if self.owns_transaction:
                self.attempt("ROLLBACK")
            raise
        finally:
            self._restore_settings()

    def _use_defaults(self) -> None:
        for name, theirs in defaults.differences(self, defaults.DEFAULTS).items():
            if name == defaults.ORDER and defaults.is_locked(self, name):
                self._keeps_order = False
            else:
                defaults.apply(self, {name: defaults.DEFAULTS[name]})
                self._set_aside[name] = theirs

    def _restore_settings(self) -> None:
        theirs, self._set_aside = self._set_aside, {}
        if not theirs:
            return
        # A failed transaction runs no SET. It is lost anyway, so another failed one replaces it.
        has_failed = not self.attempt("SELECT 1") and self.attempt("ROLLBACK")
        with suppress(duckdb.Error):  # the connection is closed
            defaults.restore(Executor(self.con), theirs)
        if has_failed and self.attempt("BEGIN"):
            self.attempt(_ABORT)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """DuckDB has no savepoints, so a write that stops half way fails the whole transaction."""
        try:
            yield
        except BaseException:
            self.attempt(_ABORT)
            raise
