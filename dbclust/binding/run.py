"""One execution of a SQL form, from its first row in to its last row out."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

import duckdb
import pyarrow as pa

from ..core.errors import DbclustError
from ..core.options import FILTER, SOURCE
from ..core.output import Output
from ..core.query import literal, quote
from ..core.rows import Array
from ..core.session import Connection, Session, in_transaction, thread_count
from ..core.work import CancelledError, Work
from ..functions.registry import FUNCTIONS
from ..models.store import ModelStore, uncommitted_changes
from ..pipeline.calls import Call, Effect
from ..pipeline.writing import require_writable
from ..source.files import is_file, is_text_file
from ..source.names import CatalogEntry, look_up, resolve
from ..source.opening import no_such_table, open_entry
from ..source.relation import Source
from . import spool
from .job import Job
from .plans import checksum_sql
from .request import Request

_INTERRUPTED = "Interrupted; nothing was written."


class Run:
    def __init__(
        self, request: Request, cursor: Connection, catalog: str | None, refusal: str | None
    ) -> None:
        self.last_used = time.monotonic()
        self._request, self._cursor = request, cursor
        self._function = FUNCTIONS[request.function]
        self._settings = self._function.settings(request.settings.by_name)
        self._entry = resolve(self._settings.required(SOURCE), catalog) if catalog else None
        self._guard = threading.Lock()
        self._job: Job[Output] | None = None
        self._callers_branch: int | None = None
        self._output: Output | None = None
        self._unserved = 0
        self._refusal = refusal
        self._shared: CatalogEntry | None = None
        self._checksum: str | None = None
        self._follow_caller()
        self.spool = spool.Spool(cursor, request.columns) if request.columns else None

    def _follow_caller(self) -> None:
        caller = self._request.caller
        statements = ["SET enable_progress_bar = false", f"USE {quote(caller['database'])}"]
        if self._function.effect is Effect.WRITE and caller["search_path"]:
            statements.append(f"SET search_path = {literal(caller['search_path'])}")
        if self._settings[FILTER]:
            statements.append(f"SET SESSION TimeZone = {literal(caller['time_zone'])}")
        for statement in statements:
            with suppress(duckdb.InvalidInputException):  # the configuration is locked
                self._cursor.execute(statement).fetchall()

    def shares_table(self, checksum: str | None) -> bool:
        """Whether the cursor sees the very rows that the caller does, and so needs no copy."""
        entry = self._entry
        if entry and entry.is_native_table and entry.database != "temp":
            self._cursor.begin()
            with suppress(duckdb.CatalogException):  # the caller has not committed it
                rows = f"FROM {entry.sql}"
                names = [each.name for each in self._request.columns]
                is_alike = self._cursor.sql(rows).columns == names
                if is_alike and self._cursor.sql(checksum_sql(rows)).fetchall() == [(checksum,)]:
                    self._shared, self._checksum = entry, checksum
                    return True
            self._cursor.rollback()
        return False

    def poll(self, branch: int) -> bool:
        """Whether this branch of the statement may stop waiting."""
        if threading.get_ident() == self._request.thread:
            self._callers_branch = branch
        elif self._callers_branch == 1 - branch:
            return True
        elif self._callers_branch == branch:
            self._callers_branch = None
        try:
            return bool(self._refusal) or self._started().is_ready()
        except KeyboardInterrupt:  # DuckDB would wrap it, with a traceback, in an error of its own
            self._refusal = _INTERRUPTED
            return True

    def _started(self) -> Job[Output]:
        with self._guard:
            if self._job is None:
                self._job = Job(Session(self._cursor, Work(thread_count(self._cursor))), self._task)
            return self._job

    def finish(self) -> tuple[int, str | None]:
        """The number of result rows, or else the message of what went wrong."""
        if self._refusal:
            return 0, self._refusal
        while True:
            job = self._started()
            job.finish()
            if not (job.was_abandoned and job.error):
                break
            self._job = None  # the statement was only held up, and what it did was rolled back
        if isinstance(job.error, CancelledError):
            return 0, _INTERRUPTED
        if isinstance(job.error, DbclustError | duckdb.Error):
            return 0, str(job.error)
        if job.error:
            raise job.error
        assert job.result
        self._output, self._unserved = job.result, job.result.size
        return job.result.size, None

    def serve(self, rows: Array) -> tuple[pa.StructArray, bool]:
        """Result rows, and whether they were the last."""
        assert self._output
        found = self._output.arrow(self._function.columns, rows)
        with self._guard:
            self._unserved -= len(rows)
            return found, self._unserved <= 0

    def close(self) -> None:
        """Stop the job, and drop the cursor with its temporary tables."""
        if job := self._job:
            job.cancel()
            job.finish()
        self._job = self.spool = None
        self._cursor.close()

    def _task(self, session: Session, await_commit: Callable[[], None]) -> Output:
        caller = self._request.caller
        changes = uncommitted_changes(caller["uncommitted_models"], caller["transaction"])
        opener = self._readable_source if self.spool else self._writable_source
        call = Call(session, self._settings, ModelStore(session, changes), lambda: opener(session))
        with self._snapshot(), self._function.transaction(session, self._settings):
            output = self._function.run(call)
            if self._function.effect is Effect.WRITE:
                await_commit()
        return output

    @contextmanager
    def _snapshot(self) -> Iterator[None]:
        """Ends the transaction of `shares_table` with the job, or it would hold up checkpoints."""
        is_restarted = self._shared and not in_transaction(self._cursor)
        if is_restarted and not self.shares_table(self._checksum):
            raise DbclustError("The table changed while it was being read. Run the query again.")
        try:
            yield
        finally:
            if self._shared:
                with suppress(duckdb.Error):
                    self._cursor.rollback()

    def _readable_source(self, session: Session) -> Source:
        if self._shared:
            return open_entry(session, self._shared, None)
        assert self.spool
        name, entry, columns = self._settings.required(SOURCE), self._entry, self._request.columns
        if entry:
            columns = tuple(
                replace(
                    each, comment=entry.comments.get(each.name, ""), is_key=each.name in entry.keys
                )
                for each in columns
            )
        from_text = self._request.is_file and is_text_file(name)
        return Source(
            session, entry.name if entry else name, self.spool.relation(), columns, None, from_text
        )

    def _writable_source(self, session: Session) -> Source:
        name, function = self._settings.required(SOURCE), self._function
        if self._entry is None and not is_file(name):
            missing = no_such_table(session, name)
            raise DbclustError(f"{missing} For a frame or a CTE, use {function.instead}.")
        entry = require_writable(self._entry, name, function.instead)
        if entry.database == "temp":
            raise DbclustError(
                f"{name} is a TEMP table, which CALL cannot reach. Use "
                f"dbclust.{function.name}(con, ...) in Python, or {function.instead}."
            )
        # Comments and keys are read again: another writer may have had its turn since.
        current = look_up(session.con, entry.sql)
        if current is None:
            raise no_such_table(session, name)
        return open_entry(session, current, self._settings[FILTER])
