"""Clusters with a covariance each, for groups in a few columns that cross or differ in spread."""

from typing import NamedTuple

import numpy as np

from ...core.rows import Array, cross_table

_STEPS, _CONVERGED = 30, 3e-4  # nats a row
_MIN_VARIANCE = 1e-3
_CLEAR_GAIN = 0.09  # nats a row beyond the price; one cloud reaches 0.07
_MIN_SHARE = 0.02
_MIN_MOVED = 0.02  # of the rows; for fewer, flat borders are the better rule


class _Ellipses(NamedTuple):
    likelihood: float  # its log, per row
    overlap: float
    labels: Array


def better_ellipses(points: Array, flat: Array, others: list[Array]) -> Array | None:
    """Labels, if own covariances fit clearly better than the one behind the labels `flat`."""
    (count, width), k = points.shape, int(flat.max()) + 1
    products = (points[:, :, None] * points[:, None]).reshape(count, -1)
    terms = np.c_[np.ones(count), points, products]
    fits = (_run_em(terms, width, labels, k, is_shared=False) for labels in (flat, *others))
    best = max(fits, key=lambda each: each.likelihood - each.overlap)
    price = (k - 1) * width * (width + 1) / 4 * np.log(count) / count  # BIC's
    gain = best.likelihood - _run_em(terms, width, flat, k, is_shared=True).likelihood - price
    table = cross_table(best.labels, flat, np.full(count, 1 / count), (k, k))
    is_new = 1 - table.max(axis=1).sum() > _MIN_MOVED and table.sum(axis=1).min() > _MIN_SHARE
    return best.labels if gain > _CLEAR_GAIN and is_new else None


def _run_em(terms: Array, width: int, labels: Array, k: int, is_shared: bool) -> _Ellipses:
    """`terms` are each row's 1, its coordinates, and their products."""
    chances, likelihood = np.eye(k)[labels], -np.inf
    for _ in range(_STEPS):
        sums = chances.T @ terms
        sizes = sums[:, :1] + 1e-9
        means = sums[:, 1 : 1 + width] / sizes
        squares = sizes[:, :, None] * means[:, :, None] * means[:, None]
        scatters = sums[:, 1 + width :].reshape(k, width, width) - squares
        pooled = scatters.sum(axis=0) / len(terms)
        # Each cluster gets one more row, spread as all clusters are.
        own = (scatters + pooled) / (sizes[:, :, None] + 1)
        covariances = (
            np.broadcast_to(pooled, own.shape) if is_shared else own
        ) + _MIN_VARIANCE * np.eye(width)
        precisions = np.linalg.inv(covariances)
        slopes = np.einsum("kij,kj->ki", precisions, means)
        volumes = np.linalg.slogdet(covariances)[1] + (slopes * means).sum(axis=1)
        constants = np.log(sizes[:, 0] / len(terms)) - volumes / 2
        scores = terms @ np.c_[constants, slopes, -precisions.reshape(k, -1) / 2].T
        top = scores.max(axis=1, keepdims=True)
        odds = np.exp(scores - top)
        summed = odds.sum(axis=1, keepdims=True)
        chances, before, likelihood = (
            odds / summed,
            likelihood,
            float((top + np.log(summed)).mean()),
        )
        if abs(likelihood - before) < _CONVERGED:
            break
    overlap = -(chances * np.log(chances + 1e-300)).sum(axis=1).mean()
    return _Ellipses(likelihood, float(overlap), scores.argmax(axis=1))
