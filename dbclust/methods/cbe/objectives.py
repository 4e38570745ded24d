"""The paper's two objectives, and Pareto dominance between them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ... import udfs
from ...core.rows import Array
from ...udfs.coded import Coded
from ..maxent.partitions import empty_moments

# The front holds a label string per point, so its length is what bounds memory.
_LONGEST_FRONT = 100


class Individual(NamedTuple):
    labels: Array
    entropy: float  # the paper's H, in bits: higher is better
    spread: float  # the paper's g: lower is better


def evaluate(coded: Coded, strings: Array, k: int) -> list[Individual]:
    """Score partitions, indexed [individual, row], that have no empty cluster.

    The paper cuts each cluster into quantiles so fine that each holds one row, which makes a
    cluster's entropy log2 of its size.
    """
    sizes, spreads = np.empty((2, len(strings), k))
    udfs.genetic.measure(coded, strings, empty_moments(coded, k), sizes, spreads)
    # Sorted, so that a partition gives the same bits however its clusters are numbered.
    entropy, spread = np.log2(np.sort(sizes)).sum(axis=1), np.sort(spreads).sum(axis=1)
    # Copies, or one survivor would keep its whole generation in memory.
    return list(map(Individual, map(np.copy, strings), entropy.tolist(), spread.tolist()))


def covers(first: Individual, second: Individual) -> bool:
    """Whether the first dominates or equals the second."""
    return first.entropy >= second.entropy and first.spread <= second.spread


def _dominators(individuals: Sequence[Individual]) -> Array:
    """How many others dominate each individual. A repeat counts as dominated by everyone."""
    entropy = np.array([individual.entropy for individual in individuals])
    spread = np.array([individual.spread for individual in individuals])
    no_worse = (entropy[:, None] >= entropy) & (spread[:, None] <= spread)
    equal = no_worse & no_worse.T
    repeats = np.triu(equal, 1).any(axis=0)
    return np.where(repeats, len(individuals), (no_worse & ~equal)[~repeats].sum(axis=0))


def ranked(individuals: Sequence[Individual], k: int) -> list[Individual]:
    """Best first: by dominance, then by spread per row of a typical cluster."""
    ties = np.array([each.spread / 2 ** (each.entropy / k) for each in individuals])
    return [individuals[at] for at in np.lexsort((ties, _dominators(individuals)))]


def pareto_front(individuals: Sequence[Individual]) -> list[Individual]:
    """The undominated individuals by rising entropy, evenly thinned if there are too many."""
    front = [individuals[at] for at in np.flatnonzero(_dominators(individuals) == 0).tolist()]
    front.sort(key=lambda individual: individual.entropy)
    kept = np.linspace(0, len(front) - 1, min(len(front), _LONGEST_FRONT))
    return [front[round(at)] for at in kept]
