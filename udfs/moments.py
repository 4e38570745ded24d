"""Cluster moments, kept a row at a time, and CBE's spread computed from them."""

import math

from .coded import Coded, Moments
from .compiling import Array, inlined, kernel


@inlined
def add_row(coded: Coded, row: int, weight: float, moments: Moments, cluster: int) -> None:
    """Add `weight` copies of a row to a cluster; a negative weight takes them out."""
    moments.sizes[cluster] += weight
    for column in range(coded.numbers.shape[1]):
        value = coded.numbers[row, column]
        moments.sums[cluster, column] += weight * value
        moments.squares[cluster, column] += weight * value * value
    for column in range(coded.cells.shape[1]):
        moments.cell_sums[cluster, coded.cells[row, column]] += weight


@inlined
def mean_and_variance(total: float, squares: float, size: float) -> tuple[float, float]:
    """Population moments from sums. A dummy column's sum of squares is its sum."""
    mean = total / size
    variance = squares / size - mean * mean
    return mean, variance if variance > 0 else 0.0


@kernel
def sum_rows(coded: Coded, labels: Array, moments: Moments) -> None:
    """Replace `moments` by those of the partition."""
    for cluster in range(len(moments.sizes)):
        moments.sizes[cluster] = 0
        for column in range(moments.sums.shape[1]):
            moments.sums[cluster, column] = moments.squares[cluster, column] = 0
        for cell in range(moments.cell_sums.shape[1]):
            moments.cell_sums[cluster, cell] = 0
    for row in range(len(labels)):
        add_row(coded, row, coded.counts[row], moments, labels[row])


@kernel
def cluster_spreads(coded: Coded, moments: Moments, spreads: Array) -> None:
    """Each cluster's standard deviations, summed over the dummy-coded columns."""
    sizes, sums, squares, cell_sums = moments
    for cluster in range(len(sizes)):
        size, spread = sizes[cluster], 0.0
        for column in range(len(coded.number_scales)):
            _, variance = mean_and_variance(sums[cluster, column], squares[cluster, column], size)
            spread += coded.number_scales[column] * math.sqrt(variance)
        for cell in range(len(coded.cell_scales)):
            count = cell_sums[cluster, cell]
            _, variance = mean_and_variance(count, count, size)
            spread += coded.cell_scales[cell] * math.sqrt(variance)
        spreads[cluster] = spread


@kernel
def fill_empty(labels: Array, members: Array) -> None:
    """Give each empty cluster the last row of the one that has the most. `members` is scratch."""
    for cluster in range(len(members)):
        members[cluster] = 0
    for row in range(len(labels)):
        members[labels[row]] += 1
    for cluster in range(len(members)):
        if members[cluster]:
            continue
        donor, row = cluster, len(labels) - 1
        for other in range(len(members)):
            if members[other] > members[donor]:
                donor = other
        while labels[row] != donor:
            row -= 1
        labels[row] = cluster
        members[donor] -= 1
