"""The monotone curve that takes a numeric column to mean 0 and variance 1, with tame tails."""

from typing import NamedTuple

import numpy as np

from ...core.rows import Array

_BULK = np.array([0.01, 0.99])
_MARGIN = 0.25  # widths of the bulk; skewness is judged, and a bent curve ends, this far beyond it
_REACH = 1.0  # a straight curve goes on this far, so that a small group there stays apart
_SKEWED = 1.0  # with less, uneven groups are as likely a cause as a long tail
_SYMMETRIC_ENOUGH = 0.5
_BENDS = 2.0 ** np.arange(1, 14)  # b in log(1 + b x)
_KNOT_SHARES = np.array([0.01, 0.04, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.96, 0.99])
_NOMINAL_ROWS = 3_000  # a valley needs no proof here: it only keeps a curve straight
_SIGNIFICANT = 3.5  # standard errors between a valley and its rim
_HEAVY_TIE = 0.1  # the curve jumps after a value that this share of the rows has
_MIN_POINT_MASS = 0.05  # of the rows
_POINT_MASS_LEAD = 4  # times the next commonest value
_MIN_VALUES_WITH_POINT_MASS = 20  # with fewer, the commonest is one step of a scale


class Curve(NamedTuple):
    knots: Array  # none, if the column has only point masses
    heights: Array
    point_masses: tuple[float, ...] = ()  # values that are levels, not amounts
    # The variance that ties hide. Without it, a common value is a cluster of endless density.
    tie_variance: float = 0.0
    is_bent: bool = False


def levels_only(values: Array) -> Curve:
    return Curve(np.empty(0), np.empty(0), tuple(values))


def fit_curve(column: Array, counts: Array, gap_mark: float) -> Curve:
    """A gap is a point mass, and so is a value that stands out of a range, as zeros do."""
    values, which = np.unique(column, return_inverse=True)
    shares = np.bincount(which, counts) / counts.sum()
    is_amount = values != gap_mark
    if is_amount.sum() <= 2:
        return levels_only(values)
    if is_amount.sum() >= _MIN_VALUES_WITH_POINT_MASS:
        second, first = np.argpartition(shares * is_amount, -2)[-2:]
        is_amount[first] = shares[first] <= max(_MIN_POINT_MASS, _POINT_MASS_LEAD * shares[second])
    point_masses = tuple(values[~is_amount])
    values, shares = values[is_amount], shares[is_amount] / shares[is_amount].sum()
    knots, heights, is_bent = _tame(values, shares)
    found = np.interp(values, knots, heights)
    mean = shares @ found
    deviation = np.sqrt(shares @ (found - mean) ** 2) or 1.0
    tied = min(float(shares @ shares**2), 1 - 1e-9)
    return Curve(knots, (heights - mean) / deviation, point_masses, tied / (1 - tied), is_bent)


def _tame(values: Array, shares: Array) -> tuple[Array, Array, bool]:
    """Knots and heights: straight, or bent against a long tail."""
    running = np.cumsum(shares)
    low, high = values[np.searchsorted(running, _BULK)]
    if low == high:
        low, high = values[[0, -1]]
    beyond = np.array([low - high, high - low])
    clipped = values.clip(*(low, high) + _MARGIN * beyond)
    unit = (clipped - clipped[0]) / (clipped[-1] - clipped[0])
    lean = _skewness(unit, shares)
    leaning = (unit, shares) if lean > 0 else (1 - unit[::-1], shares[::-1])
    if abs(lean) < _SKEWED or _is_far_group(*leaning):
        return (low, high) + _REACH * beyond, np.array([0.0, 1.0]), False
    # The logarithm keeps the gaps between clusters, and the rank tames the tail.
    logs = _logged(*leaning) if lean > 0 else -_logged(*leaning)[::-1]
    heights = logs + _standard(running - shares / 2, shares)
    inner = np.searchsorted(running, _KNOT_SHARES)
    tied = np.flatnonzero(shares >= _HEAVY_TIE)
    kept = np.r_[0, inner, tied - 1, tied + 1, len(values) - 1].clip(0, len(values) - 1)
    knots, first = np.unique(clipped[kept], return_index=True)
    return knots, heights[kept[first]], True


def _is_far_group(unit: Array, shares: Array) -> bool:
    """Whether values in [0, 1] lean only because a second group lies apart from the first."""
    valley = first_valley(unit, shares * _NOMINAL_ROWS)
    is_near = unit < valley
    near = shares[is_near] / shares[is_near].sum()
    return valley < 1 and _skewness(unit[is_near], near) < _SYMMETRIC_ENOUGH


def first_valley(values: Array, counts: Array) -> float:
    """Where a histogram of these distinct, rising values first dips clearly; else infinity."""
    # Flat tails heap rows up at the ends, and point masses at one value between.
    values, counts = values[1:-1], counts[1:-1]
    for bins in (6, 12, 24, 48):
        if len(values) < 2 * bins or values[0] == values[-1]:
            break
        width = (values[-1] - values[0]) / bins
        places = ((values - values[0]) / width).astype(int).clip(0, bins - 1)
        height = np.bincount(places, np.minimum(counts, np.partition(counts, -2)[-2]), bins)
        rim = np.minimum(np.maximum.accumulate(height), np.maximum.accumulate(height[::-1])[::-1])
        is_valley = (height < 0.4 * rim) & (rim - height > _SIGNIFICANT * np.sqrt(rim + height))
        if is_valley.any():
            return float(values[0] + (is_valley.argmax() + 0.5) * width)
    return np.inf


def _standard(values: Array, shares: Array) -> Array:
    centred = values - values @ shares
    return np.asarray(centred / (np.sqrt((centred * centred) @ shares) + 1e-150))


def _skewness(values: Array, shares: Array) -> float:
    standard = _standard(values, shares)
    return float((standard * standard * standard) @ shares)


def _logged(unit: Array, shares: Array) -> Array:
    """The mildest logarithm that makes values in [0, 1] about symmetric."""
    for bend in _BENDS:
        logs = np.log1p(bend * unit)
        if _skewness(logs, shares) < _SYMMETRIC_ENOUGH:
            break
    return _standard(logs, shares)
