"""Every column as a few bins, so that numbers and categories are judged on one scale."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core.rows import Array, cross_table, quantiles
from .labelled import LabelledRows

_MAX_NUMBER_BINS = 20
_MAX_LEVELS = 100


@dataclass(frozen=True)
class Bins:
    labelled: LabelledRows

    @cached_property
    def _edges(self) -> list[Array]:
        rows = self.labelled.rows
        count = int(np.clip(np.sqrt(len(rows)) / 2, 3, _MAX_NUMBER_BINS))
        fractions = np.arange(1, count) / count
        return [np.unique(quantiles(values, rows.counts, fractions)) for values in rows.numbers.T]

    def of(self, numbers: Array, codes: Array) -> list[Array]:
        """Per column, numbers first, each row's bin. A value on an edge is a bin of its own."""
        return [
            np.searchsorted(edges, values) + np.searchsorted(edges, values, "right")
            for edges, values in zip(self._edges, numbers.T, strict=True)
        ] + [
            np.where(column < 0, _MAX_LEVELS, np.minimum(column, _MAX_LEVELS)) for column in codes.T
        ]

    @cached_property
    def tables(self) -> list[Array]:
        """Per column, the rows of each [cluster, bin]."""
        labelled, rows = self.labelled, self.labelled.rows
        shape = (len(labelled.ids), max(_MAX_LEVELS, 2 * _MAX_NUMBER_BINS) + 1)
        binned = self.of(rows.numbers, rows.codes)
        return [cross_table(labelled.labels, bins, rows.counts, shape) for bins in binned]


def inside_and_outside(table: Array) -> tuple[Array, Array]:
    """Per cluster, the shares of the bins among its rows, and among all other rows."""
    others = table.sum(axis=0) - table
    inside, outside = (
        each / np.maximum(each.sum(axis=1, keepdims=True), 1e-9) for each in (table, others)
    )
    return inside, outside
