"""The monotone curve that takes a numeric column to mean 0 and variance 1, with tame tails."""

from typing import NamedTuple

import numpy as np

from ...core.rows import Array, sorted_quantiles

_BULK = np.array([0.01, 0.99])
_MARGIN = 0.25  # values are clipped this many widths of the bulk beyond it
_SKEWED = 1.0
_SYMMETRIC_ENOUGH = 0.5
_KNOT_SHARES = np.linspace(0, 1, 63)[1:-1]
_MIN_PILE = 0.05  # of the rows
_PILE_LEAD = 4  # times the next commonest value
_MIN_VALUES_WITH_PILE = 20  # with fewer, the commonest is one step of a scale
MAX_KNOTS = 2 * len(_KNOT_SHARES) + 2


class Curve(NamedTuple):
    knots: Array
    heights: Array
    # The variance that ties hide. Without it, a pile of zeros is a cluster of endless density.
    tie_variance: float
    pile: float = np.nan  # a value that the curve is not for


def fit_curve(column: Array, counts: Array) -> Curve:
    values, shares = _clipped_shares(column, counts)
    if len(values) == 1:
        return Curve(np.array([0.0, 1.0]), np.zeros(2), 0.0)
    heights = (values - values[0]) / np.ptp(values)
    kept = np.array([0, len(values) - 1])
    lean = _skewness(heights, shares)
    if abs(lean) > _SKEWED and len(values) > 2:
        # The log keeps the gaps between clusters, and the rank tames the tail.
        logs = _logged(heights, shares) if lean > 0 else -_logged(1 - heights, shares)
        heights = logs + _standard(np.cumsum(shares) - shares / 2, shares)
        inner = np.searchsorted(np.cumsum(shares), _KNOT_SHARES)
        kept = np.unique(np.r_[kept, inner, inner + 1].clip(0, len(values) - 1))
    heights = _standard(np.interp(values, values[kept], heights[kept]), shares)
    tied = min(float((shares**3).sum()), 1 - 1e-9)
    return Curve(values[kept], heights[kept], tied / (1 - tied))


def fit_curve_off_pile(column: Array, counts: Array) -> Curve | None:
    """None unless one value stands out of a range of amounts, as zeros or filled gaps do."""
    values, which = np.unique(column, return_inverse=True)
    if len(values) < _MIN_VALUES_WITH_PILE:
        return None
    shares = np.bincount(which, counts) / counts.sum()
    second, first = np.argsort(shares)[-2:]
    if shares[first] <= max(_MIN_PILE, _PILE_LEAD * shares[second]):
        return None
    curve = fit_curve(np.delete(values, first), np.delete(shares, first) * counts.sum())
    return curve._replace(pile=values[first])


def _clipped_shares(column: Array, counts: Array) -> tuple[Array, Array]:
    order = np.argsort(column, kind="stable")
    values, running = column[order], np.cumsum(counts[order])
    low, high = sorted_quantiles(values, running, _BULK, running[-1])
    if high > low:
        values = values.clip(low - _MARGIN * (high - low), high + _MARGIN * (high - low))
    is_last = np.r_[values[1:] != values[:-1], True]
    return values[is_last], np.diff(running[is_last], prepend=0) / running[-1]


def _standard(values: Array, shares: Array) -> Array:
    centred = values - (values * shares).sum()
    return np.asarray(centred / (np.sqrt((centred * centred * shares).sum()) or 1.0))


def _skewness(values: Array, shares: Array) -> float:
    standard = _standard(values, shares)
    return float((standard * standard * standard * shares).sum())


def _logged(unit: Array, shares: Array) -> Array:
    """The mildest logarithm that makes values in [0, 1] about symmetric."""
    for power in range(1, 14):
        logs = np.log1p(2.0**power * unit)
        if _skewness(logs, shares) < _SYMMETRIC_ENOUGH:
            break
    return _standard(logs, shares)
