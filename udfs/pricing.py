"""Rows priced against every cluster: the cheapest one, or a soft share of each."""

import math

from .coded import Coded, Costs, Moments
from .compiling import Array, inlined, kernel
from .moments import add_row

# A smaller share of a row is not worth a pass over its columns.
_NEGLIGIBLE_SHARE = 1e-4
_NEGLIGIBLE_GAP = 37.0  # exp(-37) vanishes beside 1


@inlined
def price_row(numbers: Array, cells: Array, row: int, costs: Costs, prices: Array) -> int:
    """Fill `prices` with the row's cost in each cluster, and return the cheapest cluster."""
    base, means, slopes, cell_costs = costs
    cheapest, least, last = 0, math.inf, len(base) - 1
    # Two clusters at once: a single sum would wait on its own additions.
    for one in range(0, len(base), 2):
        two = one + 1 if one < last else one
        first, second = base[one], base[two]
        for column in range(numbers.shape[1]):
            gap = numbers[row, column] - means[one, column]
            first += slopes[one, column] * gap * gap
            gap = numbers[row, column] - means[two, column]
            second += slopes[two, column] * gap * gap
        for column in range(cells.shape[1]):
            cell = cells[row, column]
            if cell >= 0:
                first += cell_costs[one, cell]
                second += cell_costs[two, cell]
        prices[one], prices[two] = first, second
        if first < least:
            cheapest, least = one, first
        if second < least:
            cheapest, least = two, second
    return cheapest


@kernel
def cheapest_clusters(
    numbers: Array, cells: Array, costs: Costs, labels: Array, least: Array, prices: Array
) -> None:
    """Fill `labels` with each row's cheapest cluster and `least` with its cost there."""
    for row in range(len(labels)):
        cluster = price_row(numbers, cells, row, costs, prices)
        labels[row], least[row] = cluster, prices[cluster]


@kernel
def share_rows(coded: Coded, costs: Costs, moments: Moments, shares: Array) -> float:
    """Share each row among the clusters as exp(-cost), and return -log likelihood (an E step)."""
    length = 0.0
    for row in range(len(coded.counts)):
        least, total = shares[price_row(coded.numbers, coded.cells, row, costs, shares)], 0.0
        for cluster in range(len(shares)):
            gap = shares[cluster] - least
            shares[cluster] = math.exp(-gap) if gap < _NEGLIGIBLE_GAP else 0.0
            total += shares[cluster]
        length += coded.counts[row] * (least - math.log(total))
        for cluster in range(len(shares)):
            if shares[cluster] > _NEGLIGIBLE_SHARE:
                add_row(coded, row, coded.counts[row] * shares[cluster] / total, moments, cluster)
    return length
