"""How strongly pairs of binned columns depend on each other."""

import math

import numpy as np

from .compiling import Array, kernel


def with_earlier_columns(bins: Array, shares: Array, margins: Array, column: int) -> Array:
    """Chi-squared per row and mutual information, indexed [statistic, earlier column].

    `bins` is indexed [column, row], `margins` [column, bin]; `shares` of the rows sum to 1.
    """
    statistics = np.zeros((2, column))
    joint = np.empty((margins.shape[1], margins.shape[1]))
    _compare(bins, shares, margins, bins.max(axis=1) + 1, column, joint, statistics)
    return statistics


@kernel
def _compare(
    bins: Array,
    shares: Array,
    margins: Array,
    sizes: Array,
    column: int,
    joint: Array,
    statistics: Array,
) -> None:
    for other in range(column):
        for first in range(sizes[column]):
            for second in range(sizes[other]):
                joint[first, second] = 0.0
        for row in range(len(shares)):
            joint[bins[column, row], bins[other, row]] += shares[row]
        for first in range(sizes[column]):
            for second in range(sizes[other]):
                seen = joint[first, second]
                expected = margins[column, first] * margins[other, second]
                statistics[0, other] += (seen - expected) ** 2 / expected
                if seen:
                    statistics[1, other] += seen * math.log(seen / expected)
