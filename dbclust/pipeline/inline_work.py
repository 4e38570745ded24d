"""The `Work` of a task that is itself one of many on the call's threads."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from ..core.work import Item, Outcome, Work


class InlineWork(Work):
    """Runs each step in place: waiting for the other threads could deadlock."""

    def __init__(self, outer: Work) -> None:
        super().__init__(1)
        self.cancelled = outer.cancelled

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        self.check()
        yield

    def advance(self, done: float) -> None:
        self.check()

    def map(
        self, function: Callable[[Item], Outcome], items: Iterable[Item], total: int | None = None
    ) -> Iterator[Outcome]:
        for item in items:
            self.check()
            yield function(item)
