"""The mean silhouette, on the mixed distance in double precision."""

import numpy as np

from ... import udfs
from ...core.rows import Array, Rows
from ...core.work import Work, ranges

_PAIRS_PER_TASK = 1 << 18


def silhouette(rows: Rows, labels: Array, work: Work) -> float | None:
    """None for fewer than two clusters. A row alone in its cluster scores 0."""
    order = np.argsort(labels, kind="stable")
    rows = rows.take(order)
    _, starts, labels = np.unique(labels[order], return_index=True, return_inverse=True)
    if len(starts) < 2:
        return None
    sizes, everyone = np.add.reduceat(rows.counts, starts), np.arange(len(rows))

    def scores(span: tuple[int, int]) -> Array:
        block = np.arange(*span)
        first, second = np.repeat(block, len(rows)), np.tile(everyone, len(block))
        distances = udfs.distance.pair_distances(rows.exact, first, second).reshape(len(block), -1)
        sums = np.add.reduceat(distances * rows.counts, starts, axis=1)
        own = (np.arange(len(block)), labels[block])
        companions = sizes[labels[block]] - rows.counts[block]
        inside = sums[own] / np.maximum(companions, 1e-9)
        sums[own] = np.inf
        outside = (sums / sizes).min(axis=1)
        score = (outside - inside) / np.maximum(np.maximum(inside, outside), 1e-300)
        return np.asarray(score * (companions > 1e-9))

    blocks = ranges(len(rows), _PAIRS_PER_TASK // len(rows) + 1)
    return float(np.average(np.concatenate(list(work.map(scores, blocks))), weights=rows.counts))
