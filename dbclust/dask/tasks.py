"""Handing tasks, and the values that they share, to the user's Dask client."""

import warnings
from collections.abc import Callable
from typing import Any, Generic, TypeVar
from weakref import WeakSet

import cloudpickle  # type: ignore[import-untyped, unused-ignore]
from distributed import Client, Future

from ..core.caching import cached_property

Value = TypeVar("Value")


class Shared(Generic[Value]):
    """A value that travels as bytes, and is unpacked once on each worker that uses it."""

    def __init__(self, packed: bytes) -> None:
        self._packed = packed

    @cached_property
    def value(self) -> Value:
        return cloudpickle.loads(self._packed)  # type: ignore[no-any-return]

    def __reduce__(self) -> tuple[Any, ...]:
        return Shared, (self._packed,)

    def __sizeof__(self) -> int:
        return 2 * len(self._packed)


class Tasks:
    """One run's tasks. Dask can compute any of them again, so a worker may be lost."""

    def __init__(self, client: Client) -> None:
        self._client: Any = client  # its methods have no annotations
        self._futures: WeakSet[Future[Any]] = WeakSet()

    @property
    def threads(self) -> int:
        return max(int(sum(self._client.nthreads().values())), 1)

    def submit(self, function: Callable[..., Value], *arguments: object) -> "Future[Value]":
        future: Future[Value] = self._client.submit(function, *arguments, pure=False)
        self._futures.add(future)
        return future

    def share(self, value: Value) -> "Future[Shared[Value]]":
        """Send a value once. Not by `scatter`, whose data is lost with the workers that hold it."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self.submit(Shared, cloudpickle.dumps(value))

    def gather(self, futures: "list[Future[Value]]") -> list[Value]:
        return list(self._client.gather(futures))

    def cancel(self) -> None:
        if self._client.status == "running":
            self._client.cancel(list(self._futures))
