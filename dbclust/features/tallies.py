"""A column's distinct values with their weights: the median, and where the far outliers begin."""

from typing import NamedTuple, Self

import numpy as np

from ..core.rows import Array

_TAIL = 0.01  # the share of rows at each end that is not the bulk
_WILD = 4.0  # a value is wild this many widths of the bulk beyond it
MARGIN = 0.5  # wild values land this many widths outside the others' range, and so stay apart
_MIN_ROWS_TO_CLIP = 20  # fewer show no bulk
_ROUNDING = 1e-9  # relative: sums of weights this close are equal, as they are in another unit


class Tally(NamedTuple):
    values: Array  # distinct and rising
    counts: Array
    running: Array  # the counts up to and with each value

    @classmethod
    def of(cls, values: Array, counts: Array) -> Self:
        """`counts` are `relative_counts`. NaN is left out."""
        is_present = ~np.isnan(values)
        distinct, which = np.unique(values[is_present], return_inverse=True)
        summed = np.bincount(which, counts[is_present])
        return cls(distinct, summed, np.cumsum(summed))

    @property
    def total(self) -> float:
        return float(self.running[-1])

    def quantile(self, share: float) -> float:
        """Midway between two values where the share falls between them, as a median does."""
        wanted = share * self.total
        places = self.running.searchsorted([wanted * (1 - _ROUNDING), wanted * (1 + _ROUNDING)])
        return float((self.values[places] / 2).sum())  # halves cannot overflow

    def tame_range(self, low: float, high: float) -> tuple[float, float]:
        """The range without wild values: those far outside the bulk, and cut off from the rest."""
        first, last = self._bulk()
        if first == last:
            return low, high
        values = np.concatenate([[low], self.values, [high]])
        top = _last_tame(values[last + 1 :], values[first + 1])
        return -_last_tame(-values[first + 1 :: -1], -values[last + 1]), top

    def tame_radius(self) -> float:
        """As `tame_range`, where the values are distances from the middle of the bulk."""
        first, last = self._bulk()
        if first == last:
            return float(self.values[-1])
        return _last_tame(self.values[last:], -self.values[last])

    def _bulk(self) -> tuple[int, int]:
        if self.total < _MIN_ROWS_TO_CLIP:
            return 0, 0
        tail = max(_TAIL * self.total, 1)
        edges = np.array([tail, self.total - tail - 1]) * (1 + _ROUNDING)
        first, last = np.minimum(self.running.searchsorted(edges, "right"), len(self.values) - 1)
        return first, last


def _last_tame(tail: Array, bulk_start: float) -> float:
    """Walk out from the bulk, up to the first gap that is wider than all that came before it."""
    if len(tail) == 1:
        return float(tail[0])
    widths = tail[:-1] / 2 - bulk_start / 2
    gaps = tail[1:] / 2 - tail[:-1] / 2
    cut_off = np.flatnonzero((gaps > widths) & (widths + gaps > _WILD * widths[0]))
    return float(tail[cut_off[0] if len(cut_off) else -1])
