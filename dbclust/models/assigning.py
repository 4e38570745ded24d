"""A method's assigner as models use it: built late, and fit to be sent to another process."""

import threading
from functools import partial
from typing import Any

import numpy as np

from ..core.rows import Array, Space
from ..features.categories import UNSEEN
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


def ignoring_levels(assign: Assigner, levels: Array, space: Space) -> Assigner:
    """Labels rows as if these (column, code) had never been seen."""
    flags = {}
    for column in np.unique(levels[:, 0]).tolist():
        flags[column] = np.zeros(space.levels[column] + 1, bool)  # the last is for UNSEEN
        flags[column][levels[levels[:, 0] == column, 1]] = True
    return partial(_assign_ignoring, assign, flags) if flags else assign


def _assign_ignoring(
    assign: Assigner, flags: dict[int, Array], numbers: Array, codes: Array
) -> Assignment:
    """A row whose label is the same either way keeps its extras, such as the row that it equals."""
    found, hidden = assign(numbers, codes), codes.copy()
    for column, is_ignored in flags.items():
        hidden[is_ignored[codes[:, column]], column] = UNSEEN
    holders = np.flatnonzero((hidden != codes).any(axis=1))
    if len(holders):
        other = assign(numbers[holders], hidden[holders])
        moves = other.labels != found.labels[holders]
        found.labels[holders] = other.labels
        for name, values in found.extras.items():
            values[holders[moves]] = other.extras[name][moves]
    return found
