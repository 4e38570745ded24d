"""Local search on one partition, at one exchange rate between entropy and spread."""

import numpy as np

from ... import udfs
from ...core.rows import Array
from ...core.work import Work
from ...udfs.coded import Coded, Costs, Moments
from ..maxent.partitions import moments_of, row_blocks
from .objectives import Individual, evaluate

SWEEPS = 8
_SETTLED_SHARE = 0.001  # a sweep that moves no more of the rows than this is the last


def balances(count: int) -> Array:
    """The search lowers ln(spread) - balance * mean(ln size).

    Below this range all clusters but one wither; above it their sizes are as good as equal.
    """
    return np.geomspace(0.25, 8.0, count)


def marginal_costs(coded: Coded, moments: Moments, balance: float) -> tuple[float, Costs]:
    """The spread that a unit of ln(size) is worth, and what a new row costs in each cluster."""
    spreads = np.empty_like(moments.sizes)
    udfs.moments.cluster_spreads(coded, moments, spreads)
    reward = float(balance * spreads.mean())
    costs = Costs(*map(np.empty_like, moments))
    for cluster in range(len(spreads)):
        udfs.local_search.price_cluster(coded, moments, reward, cluster, costs)
    return reward, costs


def polish(
    coded: Coded, start: Array, k: int, balance: float, random: np.random.Generator, work: Work
) -> Individual:
    labels = start.copy()
    moments = moments_of(coded, labels, k)
    # In the rows' sorted order, runs of like rows would all move before a price could react.
    order = random.permutation(len(labels))
    for _ in range(SWEEPS):
        reward, costs = marginal_costs(coded, moments, balance)
        prices, turnover = np.zeros((2, k))
        moves = sum(
            udfs.local_search.move_rows(
                coded, order[block], reward, labels, moments, costs, prices, turnover
            )
            for block in row_blocks(coded.numbers, coded.cells, k, work)
        )
        if moves <= _SETTLED_SHARE * len(labels):
            break
    return evaluate(coded, labels[None], k)[0]
