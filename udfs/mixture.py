"""A latent-class mixture whose scores are linear in a row's numbers and in its levels.

Every sum runs in a fixed order within one row, so a row's label is the same in any batch.
"""

import math
from typing import NamedTuple

import numpy as np

from .compiling import Array, inlined, kernel

_NEGLIGIBLE = -20.0  # a score this far below the best has no chance worth an exponential


class Mixture(NamedTuple):
    """A row's score for a cluster is `bias + numbers @ slopes + sum(cell_scores[cells])`."""

    bias: Array  # [cluster]
    slopes: Array  # [numeric column, cluster]
    cell_scores: Array  # [cell, cluster]; a cell is one level of one column


class Totals(NamedTuple):
    """Sums over rows, each row shared among the clusters by its chances."""

    sizes: Array  # [cluster]
    numbers: Array  # [numeric column, cluster]
    cells: Array  # [cell, cluster]
    wins: Array  # [cluster]: the rows for which it is the likeliest
    logs: Array  # the log of a row's summed scores, and the entropy of its chances


def empty_totals(numbers: int, cells: int, k: int) -> Totals:
    shapes = (k, (numbers, k), (cells, k), k, 2)
    return Totals(*(np.zeros(shape) for shape in shapes))


def classify(mixture: Mixture, numbers: Array, cells: Array) -> tuple[Array, Array]:
    """Each row's likeliest cluster, and its chance."""
    labels, confidence = np.empty(len(numbers), np.int32), np.empty(len(numbers))
    _classify(mixture, numbers, cells, np.empty(len(mixture.bias)), labels, confidence)
    return labels, confidence


def accumulate(
    mixture: Mixture, numbers: Array, cells: Array, counts: Array, totals: Totals
) -> None:
    """Add these rows to `totals`: the expectation step."""
    _accumulate(mixture, numbers, cells, counts, np.empty(len(mixture.bias)), totals)


@inlined
def _odds(
    mixture: Mixture, numbers: Array, cells: Array, row: int, odds: Array
) -> tuple[int, float, float, float]:
    """Fill in a row's odds against its best cluster.

    Returns that cluster, its score, the sum of the odds, and the sum of odds times log odds.
    """
    k = len(odds)
    for cluster in range(k):
        odds[cluster] = mixture.bias[cluster]
    for column in range(numbers.shape[1]):
        value = numbers[row, column]
        for cluster in range(k):
            odds[cluster] += value * mixture.slopes[column, cluster]
    for column in range(cells.shape[1]):
        cell = cells[row, column]
        for cluster in range(k):
            odds[cluster] += mixture.cell_scores[cell, cluster]
    best, top = 0, odds[0]
    for cluster in range(1, k):
        if odds[cluster] > top:
            best, top = cluster, odds[cluster]
    total = weighted_logs = 0.0
    for cluster in range(k):
        gap = odds[cluster] - top
        odds[cluster] = math.exp(gap) if gap > _NEGLIGIBLE else 0.0
        total += odds[cluster]
        weighted_logs += odds[cluster] * gap
    return best, top, total, weighted_logs


@kernel
def _classify(
    mixture: Mixture, numbers: Array, cells: Array, odds: Array, labels: Array, confidence: Array
) -> None:
    for row in range(len(labels)):
        labels[row], _, total, _ = _odds(mixture, numbers, cells, row, odds)
        confidence[row] = 1 / total


@kernel
def _accumulate(
    mixture: Mixture, numbers: Array, cells: Array, counts: Array, odds: Array, totals: Totals
) -> None:
    for row in range(len(counts)):
        best, top, total, weighted_logs = _odds(mixture, numbers, cells, row, odds)
        log_total = math.log(total)
        totals.wins[best] += counts[row]
        totals.logs[0] += counts[row] * (top + log_total)
        totals.logs[1] += counts[row] * (log_total - weighted_logs / total)
        for cluster in range(len(odds)):
            if odds[cluster]:
                mass = odds[cluster] * counts[row] / total
                totals.sizes[cluster] += mass
                for column in range(numbers.shape[1]):
                    totals.numbers[column, cluster] += mass * numbers[row, column]
                for column in range(cells.shape[1]):
                    totals.cells[cells[row, column], cluster] += mass
