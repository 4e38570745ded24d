"""Partitions for the mixture to start from: k-means on principal components of the rows."""

from typing import NamedTuple

import numpy as np

from ..errors import DbclustError
from ..prototypes.search import kmeans
from ..rows import Array, Rows
from ..work import Work
from .columns import Recoded, numeric_space

_QUIET_WEIGHT = 0.1  # of a column that shows no sign of clusters
_LEVEL_SPREAD = 0.6  # about that of a dummy-coded column
_MOST_COMPONENTS = 84


class Components(NamedTuple):
    points: Array  # [row, component], the widest first
    spreads: Array

    def leading(self, count: int) -> Array:
        return self.points[:, :count]

    def stressed(self, count: int) -> Array:
        """The wide ones made wider still."""
        return np.asarray(self.points[:, :count] * self.spreads[:count])


class Embeddings(NamedTuple):
    factors: Components  # of the factor analysis of mixed data, where rare levels weigh more
    dummies: Components
    counts: Array


def embed(rows: Recoded, has_signal: Array, work: Work) -> Embeddings:
    columns, shares = rows.columns, rows.cell_shares
    weights = columns.weights * np.where(has_signal, 1, _QUIET_WEIGHT)
    numbers = rows.numbers * np.sqrt(weights[: columns.numeric_count] / (1 + columns.floors))
    dummies = np.tile(-shares, (len(numbers), 1))
    dummies[np.arange(len(numbers))[:, None], rows.cells] += 1
    dummies = (dummies * np.sqrt(columns.per_cell(weights)))[:, shares > 0]
    tables = (
        np.hstack([numbers, dummies / np.sqrt(shares[shares > 0])]),
        np.hstack([numbers * _LEVEL_SPREAD, dummies]),
    )
    factors, plain = work.map(lambda table: _components(table, rows), tables)
    return Embeddings(factors, plain, rows.counts)


def starting_labels(
    embeddings: Embeddings, k: int, random: np.random.Generator, work: Work
) -> list[Array]:
    factors, dummies, counts = embeddings
    views = factors.leading(k - 1), factors.stressed(2 * k + 4), dummies.stressed(2 * k + 4)
    return [_kmeans_labels(points, counts, k, random, work) for points in views]


def _components(table: Array, rows: Recoded) -> Components:
    variances, axes = np.linalg.eigh((table.T * rows.counts) @ table / rows.total)
    widest = slice(-1, -_MOST_COMPONENTS - 1, -1)
    return Components(table @ axes[:, widest], np.sqrt(variances[widest].clip(0)))


def _kmeans_labels(
    points: Array, counts: Array, k: int, random: np.random.Generator, work: Work
) -> Array:
    space = numeric_space(points.shape[1])
    rows = Rows(points, np.empty((len(points), 0), np.int32), counts, space)
    try:
        return kmeans(rows, k, random, work).labels
    except DbclustError:  # this view has fewer than k distinct points
        return np.zeros(len(points), np.int32)
