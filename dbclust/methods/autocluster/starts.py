"""Partitions for the mixture to start from: k-means on principal components of the rows."""

from typing import NamedTuple

import numpy as np

from ... import udfs
from ...core.errors import DbclustError
from ...core.rows import Array, Rows
from ...core.work import Work
from ..prototypes.search import kmeans
from .columns import Recoded, numeric_space
from .mixture import improve, merge_down, totals_of_labels

_QUIET_WEIGHT = 0.1  # of a column that shows no sign of clusters
_LEVEL_SPREAD = 0.6  # about that of a dummy-coded column
_MAX_COMPONENTS = 84
_STEPS_BEFORE_MERGING = 10


class Components(NamedTuple):
    points: Array  # [row, component], the widest first
    spreads: Array

    def stressed(self, k: int) -> Array:
        """Enough components for k clusters, with the wide ones made wider still."""
        return np.asarray(self.points[:, : 2 * k + 4] * self.spreads[: 2 * k + 4])


class Embeddings(NamedTuple):
    factors: Components  # of the factor analysis of mixed data, where rare levels weigh more
    dummies: Components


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
    return Embeddings(factors, plain)


def starting_totals(
    rows: Recoded, embeddings: Embeddings, k: int, random: np.random.Generator, work: Work
) -> list["udfs.mixture.Totals"]:
    def partition(points: Array, count: int) -> "udfs.mixture.Totals":
        labels = _kmeans_labels(points, rows.counts, count, random, work)
        return totals_of_labels(rows, labels, count)

    factors, dummies = embeddings
    # k-means splits large clusters and lumps small ones; merging finer ones does neither.
    finer = min(2 * k + 2, len(rows.counts))
    pieces = improve(rows, partition(dummies.stressed(finer), finer), work, _STEPS_BEFORE_MERGING)
    return [
        partition(factors.points[:, : k - 1], k),
        partition(dummies.stressed(k), k),
        merge_down(rows, pieces.totals, k),
    ]


def _components(table: Array, rows: Recoded) -> Components:
    variances, axes = np.linalg.eigh((table.T * rows.counts) @ table / rows.total)
    widest = slice(-1, -_MAX_COMPONENTS - 1, -1)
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
