"""A numeric column's frozen treatment: what fills its gaps, and how it is clipped and scaled."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..core.rows import Array, sorted_quantiles
from ..source.relation import Column
from .readings import Reading, number_sql, number_text
from .statistics import Range

_TAIL = 0.01  # the share of rows at each end that is not the bulk
_WILD = 4.0  # a value is wild this many widths of the bulk beyond it
_MARGIN = 0.5  # wild values land this far outside the others' range, and so stay apart
_MIN_ROWS_TO_CLIP = 20
_MAX_KNOTS = 4096
_GAP_NUDGE = 1.2345e-9  # of the width: moves no distance, and is no value that people store


@dataclass(frozen=True)
class Number:
    reading: Reading
    fill: float
    width: float  # of the fitted values, wild ones aside
    offset: float = 0.0
    spread: float = 1.0
    floor: float = -np.inf
    ceiling: float = np.inf
    knots: tuple[float, ...] = ()  # for the rank scale: values, and the rank of each
    ranks: tuple[float, ...] = ()

    @property
    def is_clipped(self) -> bool:
        return bool(np.isfinite([self.floor, self.ceiling]).any())

    def value_sql(self, column: Column) -> str:
        """A finite DOUBLE or NULL: what `scaled` takes."""
        return number_sql(self.reading, column)

    def scaled(self, values: Array) -> Array:
        values = np.where(np.isnan(values), self.fill, values)
        if self.knots:
            return np.asarray(np.interp(values, self.knots, self.ranks) * self.reading.weight)
        if self.is_clipped:
            np.clip(values, self.floor, self.ceiling, out=values)
        # Halved so that the difference cannot overflow; adding 0 turns -0.0 into 0.0.
        with np.errstate(over="ignore"):
            scaled = (values / 2 - self.offset / 2) / self.spread * (2 * self.reading.weight)
        return np.asarray(np.clip(scaled, -1e150, 1e150, out=scaled) + 0.0)

    def unscaled(self, scaled: Array) -> Array:
        unit = scaled / self.reading.weight
        if self.knots:
            return np.asarray(np.interp(unit, self.ranks, self.knots))
        return np.asarray(2 * (self.offset / 2 + unit / 2 * self.spread))

    def text(self, value: float, digits: int = 8) -> str:
        return number_text(self.reading, value, self.width * 10.0**-digits)

    @classmethod
    def learn(
        cls, reading: Reading, found: Range, values: Array, counts: Array, scale: str, clip: bool
    ) -> Self:
        """`found` covers the whole table, `values` and `counts` perhaps only a sample."""
        values, counts = _tally(values, counts)
        if not len(values):
            values, counts = np.array([found.low]), np.ones(1)
        running = np.cumsum(counts)
        total = running[-1]
        low, high = found.low, found.high
        median = float(sorted_quantiles(values, running, 0.5, total))
        if clip:
            inward = 1 if median < high else -1
            median += inward * max(
                _GAP_NUDGE * _width(*values[[0, -1]].tolist()), 4 * np.spacing(abs(median))
            )
        number = cls(reading, median, _width(low, high))
        if scale == "rank":
            ranks = (running - counts / 2 - 0.5) / max(total - 1, 1)
            kept = np.arange(len(ranks))
            if len(ranks) > _MAX_KNOTS:
                kept = np.unique(
                    np.searchsorted(ranks, np.linspace(ranks[0], ranks[-1], _MAX_KNOTS))
                )
            return replace(number, knots=tuple(values[kept]), ranks=tuple(ranks[kept]))
        if clip and total >= _MIN_ROWS_TO_CLIP:
            low, high = _tame_range(values, running, low, high)
            width = _width(low, high)
            floor = low - _MARGIN * width if low > found.low else -np.inf
            ceiling = high + _MARGIN * width if high < found.high else np.inf
            number = replace(number, width=width, floor=floor, ceiling=ceiling)
        number = replace(number, offset=low, spread=number.width)
        if scale == "standard":
            unit = number.scaled(values) / reading.weight
            mean = unit @ counts / total
            deviation = np.sqrt((unit - mean) ** 2 @ counts / total) or 1.0
            return replace(
                number, offset=low + mean * number.width, spread=deviation * number.width
            )
        return number if scale == "minmax" else replace(number, offset=0.0, spread=1.0)


def _width(low: float, high: float) -> float:
    return min(high - low, np.finfo(float).max) or 1.0


def _tally(values: Array, counts: Array) -> tuple[Array, Array]:
    is_present = ~np.isnan(values)
    distinct, which = np.unique(values[is_present], return_inverse=True)
    return distinct, np.bincount(which, counts[is_present])


def _tame_range(values: Array, running: Array, low: float, high: float) -> tuple[float, float]:
    """The range without wild values: those far outside the bulk, and cut off from the rest."""
    tail = max(_TAIL * running[-1], 1)
    first, last = np.searchsorted(running, [tail, running[-1] - tail - 1], side="right")
    if first == last:
        return low, high
    values = np.r_[low, values, high]
    top = _last_tame(values[last + 1 :], values[first + 1])
    return -_last_tame(-values[first + 1 :: -1], -values[last + 1]), top


def _last_tame(tail: Array, bulk_start: float) -> float:
    """Walk out from the bulk, up to the first gap that is wider than all that came before it."""
    widths = tail[:-1] / 2 - bulk_start / 2
    gaps = tail[1:] / 2 - tail[:-1] / 2
    cut_off = np.flatnonzero((gaps > widths) & (widths + gaps > _WILD * widths[0]))
    return float(tail[cut_off[0] if len(cut_off) else -1])
