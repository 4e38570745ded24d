"""The weight of each class in each bin of many columns, as decision trees need it."""

import numpy as np

from .compiling import Array, kernel


@kernel
def _fill(bins: Array, rows: Array, classes: Array, weights: Array, table: Array) -> None:
    for at in range(len(rows)):
        row, own, weight = rows[at], classes[at], weights[at]
        for column in range(bins.shape[1]):
            table[own, column, bins[row, column]] += weight


def histograms(
    bins: Array, rows: Array, classes: Array, weights: Array, class_count: int, bin_count: int
) -> Array:
    """[class, column, bin] over `bins[rows]`. `classes` and `weights` go with `rows`."""
    table = np.zeros((class_count, bins.shape[1], bin_count))
    _fill(bins, rows.astype(np.int64), classes.astype(np.int64), weights, table)
    return table
