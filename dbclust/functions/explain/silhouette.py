"""The mean silhouette, on the mixed distance in double precision."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ... import udfs
from ...core.rows import Array, Rows
from ...core.work import Work, ranges
from .labelled import LabelledRows

_EXACT_ROWS = 5_000  # the work grows with their square
_SAMPLE_ROWS = 2_000  # the mean of so many is right to 0.01
_PAIRS_PER_TASK = 1 << 17  # a block of distances stays in the processor's cache


class Score(NamedTuple):
    overall: float | None
    by_cluster: Array  # NaN where there is none
    rows_used: int


def silhouette(labelled: LabelledRows, seed: int, work: Work) -> Score:
    """None for fewer than two clusters. A row alone in its cluster scores 0."""
    (rows, labels), k = labelled.distinct, len(labelled.ids)
    if len(rows) > _EXACT_ROWS:
        rows, labels = labelled.subsample(_SAMPLE_ROWS, np.random.default_rng(seed))
    used = len(rows) if rows.is_sample else int(labelled.row_counts.sum())
    [scores] = row_silhouettes(rows, [labels], None if rows.is_sample else labelled.unit, work)
    with np.errstate(invalid="ignore"):
        by_cluster = np.bincount(labels, scores * rows.counts, k) / np.bincount(
            labels, rows.counts, k
        )
    return Score(mean_score(scores, rows), by_cluster, used)


def mean_score(scores: Array, rows: Rows) -> float | None:
    return None if np.isnan(scores).any() else float(np.average(scores, weights=rows.counts))


def row_silhouettes(
    rows: Rows, labellings: Sequence[Array], unit: float | None, work: Work
) -> Array:
    """[labelling, row]; NaN if there is one cluster. The distances are computed once for all.

    Of a row's count, `unit` is the row itself and the rest are its copies. In a sample, where it
    is None, the least count in the row's cluster stands for rows that are not copies.
    """
    everyone = np.arange(len(rows))
    partitions = [_Partition(labels, rows.counts, unit) for labels in labellings]

    def scores(span: tuple[int, int]) -> Array:
        block = np.arange(*span)
        first, second = np.repeat(block, len(rows)), np.tile(everyone, len(block))
        distances = udfs.distance.pair_distances(rows.exact, first, second).reshape(len(block), -1)
        return np.array([each.scores(block, distances) for each in partitions])

    blocks = ranges(len(rows), _PAIRS_PER_TASK // len(rows) + 1)
    return np.hstack(list(work.map(scores, blocks)))


class _Partition:
    def __init__(self, labels: Array, counts: Array, unit: float | None) -> None:
        ids, self._labels = np.unique(labels, return_inverse=True)
        self._counts = (self._labels[:, None] == np.arange(len(ids))) * counts[:, None]
        self._sizes = self._counts.sum(axis=0)
        least = np.where(self._counts > 0, self._counts, np.inf).min(axis=0)
        self._companions = self._sizes - (least if unit is None else unit)

    def scores(self, block: Array, distances: Array) -> Array:
        if len(self._sizes) < 2:
            return np.full(len(block), np.nan)
        sums, labels = distances @ self._counts, self._labels[block]
        own = (np.arange(len(block)), labels)
        is_alone = self._companions[labels] <= 1e-9 * self._sizes[labels]
        inside = sums[own] / np.where(is_alone, 1, self._companions[labels])
        sums[own] = np.inf
        outside = (sums / self._sizes).min(axis=1)
        return np.where(
            is_alone, 0, (outside - inside) / np.maximum(np.maximum(inside, outside), 1e-300)
        )
