"""Spreading kernels over threads, with cancellation, progress and timings."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Self, TypeVar

from .progress import Progress

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

POLL_SECONDS = 0.05


class CancelledError(Exception):
    """The caller stopped waiting for the result."""


def ranges(count: int, size: int) -> list[tuple[int, int]]:
    return [(start, min(start + size, count)) for start in range(0, count, size)]


class Work:
    """One call's threads. Results come back in order, so they never depend on the thread count."""

    def __init__(self, threads: int = 1) -> None:
        self.threads = threads
        self.cancelled = threading.Event()
        self.seconds: dict[str, float] = {}
        self._pool = ThreadPoolExecutor(threads, "dbclust")
        self._progress = Progress()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        self._progress.clear()
        if failure:
            self.cancelled.set()
        self._pool.shutdown(wait=failure is None, cancel_futures=True)

    def check(self) -> None:
        if self.cancelled.is_set():
            raise CancelledError

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        self.check()
        self._progress.begin(name)
        started = time.perf_counter()
        yield
        self.seconds[name] = self.seconds.get(name, 0) + time.perf_counter() - started

    def advance(self, done: float) -> None:
        """Report the fraction of the stage that is done."""
        self.check()
        self._progress.show(done)

    def map(
        self, function: Callable[[Item], Outcome], items: Iterable[Item], total: int | None = None
    ) -> Iterator[Outcome]:
        """Run a few items ahead. Each should take well under a second, and release the GIL."""
        expected = len(items) if isinstance(items, Sized) else total
        if expected == 1:  # not worth a thread
            for item in items:  # `total` is only an estimate
                self.check()
                yield function(item)
            return
        for done, future in enumerate(self._submit(function, items), 1):
            while not future.done() and not wait([future], POLL_SECONDS).done:
                self.check()
            self.advance(done / max(expected or done, done))
            yield future.result()

    def _submit(
        self, function: Callable[[Item], Outcome], items: Iterable[Item]
    ) -> Iterator[Future[Outcome]]:
        ahead: deque[Future[Outcome]] = deque()
        for item in items:
            ahead.append(self._pool.submit(function, item))
            if len(ahead) > 2 * self.threads:
                yield ahead.popleft()
        yield from ahead
