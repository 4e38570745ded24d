"""Work on a thread of its own, which lasts only while a statement keeps asking for it.

Python is not told when DuckDB interrupts a statement. But the polls stop, and so the job stops.
"""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any, Generic, TypeVar
from weakref import WeakSet

import duckdb

from ..core.session import Session
from ..core.work import POLL_SECONDS, CancelledError

Result = TypeVar("Result")

_PATIENCE = 5  # polling intervals with nobody waiting


class Job(Generic[Result]):
    """`task` gets a function to call before it commits, which returns once it may."""

    def __init__(
        self, session: Session, task: Callable[[Session, Callable[[], None]], Result]
    ) -> None:
        self.result: Result | None = None
        self.error: BaseException | None = None
        self.was_abandoned = self._is_cancelled = False
        self._session, self._task = session, task
        self._ready, self._may_commit, self._ended = (threading.Event() for _ in range(3))
        self._waiters: list[None] = []
        self._idle = 0
        _running.add(self)
        for target in (self._run, self._watch):
            threading.Thread(target=target, name="dbclust").start()

    def is_ready(self) -> bool:
        """Wait a moment for the task to come to its commit, or to fail."""
        with self._waiting():
            return self._ready.wait(POLL_SECONDS)

    def finish(self) -> None:
        with self._waiting():
            self._may_commit.set()
            self._ended.wait()

    def cancel(self) -> None:
        self._is_cancelled = True
        self._session.work.cancelled.set()

    @contextmanager
    def _waiting(self) -> Iterator[None]:
        self._waiters.append(None)
        try:
            yield
        except BaseException:  # Ctrl-C
            self.cancel()
            self._ended.wait(10 * POLL_SECONDS)
            raise
        finally:
            self._idle = 0
            self._waiters.pop()

    def _run(self) -> None:
        try:
            with self._session.work:
                self.result = self._task(self._session, self._await_commit)
        except BaseException as error:
            self.error = CancelledError() if self._is_cancelled else error
        finally:
            del self._task  # it refers back to this job, and the cycle would hold the cursor open
            self._ended.set()
            self._ready.set()

    def _await_commit(self) -> None:
        self._ready.set()
        while not self._may_commit.wait(POLL_SECONDS):
            self._session.work.check()
        self._session.work.check()

    def _watch(self) -> None:
        while not self._ended.wait(POLL_SECONDS):
            self._idle = 0 if self._waiters else self._idle + 1
            if self._idle > _PATIENCE and not self._is_cancelled:
                self.was_abandoned = True
                self.cancel()
            if self._is_cancelled and not self._ready.is_set():
                with suppress(duckdb.Error):
                    self._session.con.interrupt()


_running: "WeakSet[Job[Any]]" = WeakSet()


class _CancelOnInterrupt:
    def __init__(self, previous: Callable[[int, FrameType | None], object]) -> None:
        self._previous = previous

    def __call__(self, number: int, frame: FrameType | None) -> None:
        for job in list(_running):
            job.cancel()
        self._previous(number, frame)


def cancel_jobs_on_ctrl_c() -> None:
    """DuckDB reports Ctrl-C to the caller, but a worker thread goes on polling."""
    previous = signal.getsignal(signal.SIGINT)
    is_main = threading.current_thread() is threading.main_thread()
    if is_main and callable(previous) and not isinstance(previous, _CancelOnInterrupt):
        signal.signal(signal.SIGINT, _CancelOnInterrupt(previous))
