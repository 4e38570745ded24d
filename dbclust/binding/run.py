"""One execution of a SQL form, from its first row in to its last row out."""

import threading

import duckdb
import pyarrow as pa

from ..api.groups import served_columns
from ..core.errors import DbclustError
from ..core.executor import Executor
from ..core.options import SOURCE
from ..core.output import Output
from ..core.rows import Array
from ..core.session import Session
from ..core.work import CancelledError, Work
from ..pipeline.calls import GROUP
from ..source.names import resolve
from .caller import Caller
from .job import PATIENCE, Job
from .plans import SHARED_BRANCHES
from .request import Request
from .task import Task

_INTERRUPTED = "Interrupted; nothing was written."


class Run:
    def __init__(
        self,
        request: Request,
        caller: Caller,
        cursor: Executor,
        catalog: str | None,
        refusal: str | None,
    ) -> None:
        self._request, self._refusal = request, refusal
        self._cursor: Executor | None = cursor
        self._task: Task | None = None
        self._guard = threading.Lock()
        self._job: Job[Output] | None = None
        self._callers_branch: int | None = None
        self._output: Output | None = None
        self._unserved = 0
        entry = resolve(request.settings.required(SOURCE), catalog) if catalog else None
        try:
            self._task = Task(request, caller, cursor, entry)
        except DbclustError as error:
            self._refusal = refusal or str(error)
        if self._task and request.sent is not None and not request.is_table:
            self._task.prepare_for_rows()

    def share(self, may_have_edits: bool | None, checksum: str | None) -> None:
        if self._task:
            self._task.share(may_have_edits, checksum)
            if self._task.is_shared:
                self._current_job()  # at once, since only a job lets go of the snapshot

    def needs_rows(self) -> bool:
        """Whether the statement must send the table's rows after all.

        A job that gave up has let go of its snapshot, and only the statement still has one.
        """
        if self._refusal or not self._task:
            return False
        if self._task.is_shared:
            job = self._current_job()
            job.finish()
            if not job.was_abandoned:
                return False
        self._task.prepare_for_rows()
        return True

    def load(self, rows: pa.Table) -> None:
        if self._task and self._task.spool:
            self._task.spool.add(rows)

    def poll(self, branch: int) -> bool:
        """Whether this branch of the statement may stop waiting."""
        if self._refusal or not self._task:
            return True
        if branch in SHARED_BRANCHES and not self._task.is_shared:
            return True
        other = branch ^ 1
        if threading.get_ident() == self._request.thread:
            self._callers_branch = branch
        elif self._callers_branch == other:
            return True
        elif self._callers_branch == branch:
            self._callers_branch = None
        try:
            job = self._current_job()
            return job.is_ready() and (self._task.is_shared or not job.was_abandoned)
        except KeyboardInterrupt:  # DuckDB would wrap it, with a traceback, in an error of its own
            self._refusal = _INTERRUPTED
            return True

    def _current_job(self) -> Job[Output]:
        """A statement that was only held up gets a new job, which waits twice as long for it."""
        with self._guard:
            assert self._task
            assert self._cursor
            job = self._job
            if job is None or (job.was_abandoned and not self._task.is_shared):
                session = Session(self._cursor.con, Work(self._cursor.thread_count()))
                job = Job(session, self._task.run, 2 * job.patience if job else PATIENCE)
            self._job = job
            return job

    def finish(self) -> tuple[int, str | None]:
        """The number of result rows, or else the message of what went wrong."""
        if self._refusal:
            return 0, self._refusal
        while True:
            job = self._current_job()
            job.finish()
            if not job.was_abandoned:
                break
        error, job.error = job.error, None  # its traceback refers to the job and the cursor
        if isinstance(error, CancelledError):
            return 0, _INTERRUPTED
        if isinstance(error, DbclustError | duckdb.Error):
            return 0, "\n".join([str(error), *getattr(error, "__notes__", ())])
        if error:
            raise error
        assert job.result is not None
        self._output, self._unserved = job.result, job.result.size
        return job.result.size, None

    def serve(self, rows: Array) -> tuple[pa.StructArray, bool]:
        """Result rows, and whether they were the last."""
        assert self._output is not None
        found = self._output.arrow(served_columns(self._request.function), rows, optional=GROUP)
        with self._guard:
            self._unserved -= len(rows)
            return found, self._unserved <= 0

    def close(self) -> None:
        """Drop the cursor with its temporary tables, once the job has ended."""
        if job := self._job:
            job.cancel()
            job.finish()
        if self._cursor:
            self._cursor.con.close()
        self._job = self._task = self._cursor = None

    def cancel(self) -> None:
        """For a run that is dropped. Its cursor closes with the last reference to it."""
        if job := self._job:
            job.cancel()
