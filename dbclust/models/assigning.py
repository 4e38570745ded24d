"""A method's assigner that is built at its first use, and that can be sent to another process."""

import threading
from typing import Any

from ..core.rows import Array, Space
from ..methods import METHODS
from ..methods.method import Arrays, Assigner, Assignment


class LazyAssigner:
    def __init__(self, method: str, arrays: Arrays, space: Space) -> None:
        self._recipe = method, arrays, space
        self._assign: Assigner | None = None
        self._guard = threading.Lock()

    def __call__(self, numbers: Array, codes: Array) -> Assignment:
        with self._guard:
            method, arrays, space = self._recipe
            self._assign = self._assign or METHODS[method].assigner(arrays, space)
        return self._assign(numbers, codes)

    def __reduce__(self) -> tuple[Any, ...]:
        return LazyAssigner, self._recipe
