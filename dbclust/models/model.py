"""A fitted model: all that is needed to label new rows and to describe the clusters."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np

from .. import udfs
from ..core.rows import Array
from ..core.settings import Settings
from ..features.encoding import Encoding
from ..methods.method import Arrays, Assigner, Assignment, Method
from .baseline import Baseline

SUMMARY_COLUMNS = {
    "cluster": "INTEGER",
    "size": "BIGINT",
    "share": "DOUBLE",
    "centre": "MAP(VARCHAR, VARCHAR)",
    "rows_fitted": "BIGINT",
    "notes": "VARCHAR",
    "name": "VARCHAR",
}


@dataclass(frozen=True)
class Model:
    """Whatever is per cluster is in the method's own order; `ids` gives the public numbers."""

    name: str
    method: Method
    source: str
    created_at: datetime  # UTC
    settings: Settings
    rows_fitted: int
    notes: str
    encoding: Encoding
    arrays: Arrays
    ids: Array
    names: list[str | None]
    sizes: Array
    centres: list[dict[str, str | None]]
    measure_baseline: Callable[[], Baseline]  # deferred: a run that stores nothing never needs it

    @property
    def k(self) -> int:
        return len(self.ids)

    @cached_property
    def assign(self) -> Assigner:
        return self.method.assigner(self.arrays, self.encoding.space)

    @cached_property
    def baseline(self) -> Baseline:
        return self.measure_baseline()

    def predict(self, numbers: Array, codes: Array) -> Assignment:
        labels, fences = self.assign(numbers, codes).labels, self.baseline.fences
        parts = fences.distance_parts(self.encoding.space, numbers, codes, labels)
        extras = {
            "distance": udfs.distance.join_parts(parts),
            "is_outlier": fences.are_outliers(parts, labels),
        }
        return Assignment(labels, extras)

    def summary(self) -> dict[str, Any]:
        order = np.argsort(self.ids)
        return {
            "cluster": self.ids[order],
            "size": self.sizes[order],
            "share": self.sizes[order] / max(self.sizes.sum(), 1),
            "centre": [self.centres[at] for at in order],
            "rows_fitted": [self.rows_fitted] * self.k,
            "notes": [self.notes] * self.k,
            "name": [self.names[at] for at in order],
        }
