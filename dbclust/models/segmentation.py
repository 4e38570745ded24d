"""The clusters of one group of rows, or of a whole table, and the rule that labels new rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .. import udfs
from ..core.caching import cached_property
from ..core.rows import Array
from ..features.encoding import Encoding
from ..methods.method import Arrays, Assigner, Assignment, Method
from .assigning import LazyAssigner, ignoring_levels
from .baseline import Baseline


@dataclass(frozen=True)
class Segmentation:
    """Whatever is per cluster is in the method's own order; `ids` gives the public numbers."""

    method: Method
    encoding: Encoding
    arrays: Arrays
    ids: Array
    names: list[str | None]
    descriptions: list[str | None]
    sizes: Array  # in rows
    weights: Array  # the sums of `row_weight`; without it, the sizes
    centres: list[dict[str, str | None]]
    rows_fitted: int
    warnings: list[str]
    remarks: list[str]  # the other notes
    has_structure: bool | None  # None if the method does not judge it
    measure_baseline: Callable[[], Baseline]  # deferred: a run that stores nothing never needs it

    @property
    def k(self) -> int:
        return len(self.ids)

    @property
    def shares(self) -> Array:
        return np.asarray(self.weights / (self.weights.sum() or 1))

    @cached_property
    def assign(self) -> Assigner:
        space = self.encoding.space
        own = LazyAssigner(self.method.name, self.arrays, space)
        return ignoring_levels(own, self.baseline.private_levels, space)

    @cached_property
    def baseline(self) -> Baseline:
        return self.measure_baseline()

    def label(self, numbers: Array, codes: Array) -> Assignment:
        """Without the method's extras."""
        return Assignment(self.assign(numbers, codes).labels, {})

    def predict(self, numbers: Array, codes: Array) -> Assignment:
        labels, fences = self.assign(numbers, codes).labels, self.baseline.fences
        parts = fences.distance_parts(self.encoding.space, numbers, codes, labels)
        extras = {
            "distance": udfs.distance.join_parts(parts),
            "is_outlier": fences.are_outliers(parts, labels),
        }
        return Assignment(labels, extras)
