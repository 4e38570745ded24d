"""Running the density and delta kernels on the workers, over the same ranges of rows."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice

from .. import udfs
from ..core.work import Item, Outcome, Work, ranges
from .tasks import Shared, Tasks

_SEARCH_RANGES_PER_TASK = 32  # one takes about as long as Dask needs to schedule a task


def _ranges_per_task(function: object) -> int | None:
    """None for all but the kernels whose cost grows with the square of the rows."""
    kernel = function.func if isinstance(function, partial) else None
    if kernel is udfs.density.density_share:
        return 1
    is_search = kernel in (udfs.nearest.nearest_to_own_rows, udfs.nearest.nearest_earlier)
    return _SEARCH_RANGES_PER_TASK if is_search else None


def run_kernel(kernel: Shared[Callable[[Item], Outcome]], items: list[Item]) -> list[Outcome]:
    return [kernel.value(item) for item in items]


class ClusterWork(Work):
    """Results come back in order, so sums are those of one machine, to the last digit."""

    def __init__(self, threads: int, tasks: Tasks) -> None:
        super().__init__(threads)
        self._tasks = tasks

    def map(
        self, function: Callable[[Item], Outcome], items: Iterable[Item], total: int | None = None
    ) -> Iterator[Outcome]:
        if size := _ranges_per_task(function):
            return self._map_on_workers(function, list(items), size)
        return super().map(function, items, total)

    def _map_on_workers(
        self, function: Callable[[Item], Outcome], items: list[Item], size: int
    ) -> Iterator[Outcome]:
        kernel, spans = self._tasks.share(function), ranges(len(items), size)
        futures = (self._tasks.submit(run_kernel, kernel, items[slice(*span)]) for span in spans)
        # A density task returns a value per row, so only a few may wait to be collected.
        ahead = deque(islice(futures, 4 * self._tasks.threads))
        for _, stop in spans:
            [outcomes] = self._tasks.gather([ahead.popleft()])
            ahead.extend(islice(futures, 1))
            self.advance(stop / len(items))
            yield from outcomes
