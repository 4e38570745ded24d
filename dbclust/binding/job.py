"""Work on a thread of its own, which lasts only while a statement keeps asking for it.

Python is not told when DuckDB interrupts a statement, but the polls stop, and so the job gives up
and rolls back. That only frees resources: if the statement was merely slow, it starts another.
"""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any, Generic, TypeVar
from weakref import WeakSet

from ..core.session import Session
from ..core.work import POLL_SECONDS, CancelledError

Result = TypeVar("Result")

PATIENCE = 6  # polling intervals: short enough that an interrupted write holds up no other
_UNWINDING_SECONDS = 0.5  # after Ctrl-C, so that the next statement finds the write undone


class Job(Generic[Result]):
    """`task` gets a function to call before it commits, which returns once it may."""

    def __init__(
        self,
        session: Session,
        task: Callable[[Session, Callable[[], None]], Result],
        patience: int,
    ) -> None:
        self.result: Result | None = None
        self.error: BaseException | None = None
        self.patience = patience
        self._has_given_up = self._is_cancelled = False
        self._session, self._task = session, task
        self._ready, self._may_commit, self._ended = (threading.Event() for _ in range(3))
        self._waiters: list[None] = []
        self._idle = 0
        _running.add(self)
        for target in (self._run, self._watch):
            threading.Thread(target=target, name="dbclust", daemon=False).start()

    @property
    def was_abandoned(self) -> bool:
        """Whether it has ended, with all undone, only because nobody was waiting."""
        is_undone = self._ended.is_set() and self.error is not None
        return is_undone and self._has_given_up and not self._is_cancelled

    def is_ready(self) -> bool:
        """Wait a moment for the task to come to its commit, or to end."""
        with self._waiting():
            return (self._ended if self._has_given_up else self._ready).wait(POLL_SECONDS)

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
            self._ended.wait(_UNWINDING_SECONDS)
            raise
        finally:
            self._idle = 0
            self._waiters.pop()

    def _run(self) -> None:
        try:
            with self._session.work:
                self.result = self._task(self._session, self._await_commit)
        except BaseException as error:
            is_stopped = self._is_cancelled or self._has_given_up
            self.error = CancelledError() if is_stopped else error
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
            if self._idle > self.patience:
                self._has_given_up = True
                self._session.work.cancelled.set()
            if (self._is_cancelled or self._has_given_up) and not self._ready.is_set():
                self._session.interrupt()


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
    is_main = threading.get_ident() == threading.main_thread().ident
    if is_main and callable(previous) and not isinstance(previous, _CancelOnInterrupt):
        signal.signal(signal.SIGINT, _CancelOnInterrupt(previous))
