"""A numeric column's frozen treatment: what fills its gaps, and how it is clipped and scaled."""

import math
import sys
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa

from .. import udfs
from ..core.caching import cached_property
from ..core.rows import Array
from ..source.relation import Column
from .ordinals import position_sql
from .readings import Reading, number_sql, number_text
from .statistics import Range
from .tallies import MARGIN, Tally

_MAX_KNOTS = 4096  # ranks between them are off by under 1 part in 4,000
# Of the width: it moves no distance, shows in no text, and is no value that people store.
GAP_NUDGE = 1.2345e-11
_NUDGE_ULPS = 4  # the least nudge that scaling does not round away
# The logarithm turns linear below this quantile of the magnitudes. With both signs it is higher,
# as a steep logarithm would part one cloud at 0.
_LOG_QUANTILE, _SIGNED_LOG_QUANTILE = 0.05, 0.5


@dataclass(frozen=True)
class Number:
    """A value x, or `fill`, becomes (f(clip(x)) - offset) / spread * weight, or its rank * weight.

    f(x) is x, or with a `log_unit` sign(x) * ln(1 + abs(x) / log_unit).
    """

    reading: Reading
    fill: float
    width: float  # of the fitted values, wild ones aside
    offset: float = 0.0
    spread: float = 1.0
    floor: float = -np.inf
    ceiling: float = np.inf
    knots: tuple[float, ...] = ()  # for the rank scale: values, and the rank of each
    ranks: tuple[float, ...] = ()
    log_unit: float | None = None
    levels: tuple[str, ...] = ()  # of an ordinal column, whose values are places in this

    @property
    def is_clipped(self) -> bool:
        return math.isfinite(self.floor) or math.isfinite(self.ceiling)

    @cached_property
    def gap_mark(self) -> float:
        return float(self.scaled(np.array([np.nan]))[0])

    def value_sql(self, column: Column) -> str:
        """A finite DOUBLE or NULL: what `scaled` takes."""
        if self.levels:
            return position_sql(self.levels, column)
        return number_sql(self.reading, column)

    def scaled(self, values: Array) -> Array:
        out = np.empty((np.size(values), 1))
        self.scale_into(np.ravel(values), out, 0)
        return out.reshape(np.shape(values))

    def scale_into(self, values: Array, out: Array, column: int) -> None:
        bounds = [self.fill, self.floor, self.ceiling]
        if self.knots:
            filled = np.where(np.isnan(values), self.fill, values)
            out[:, column] = np.interp(filled, *self._rank_table) * self.reading.weight
            return
        if self.log_unit:
            values = _signed_log(values, self.log_unit)
            bounds = _signed_log(np.array(bounds), self.log_unit).tolist()
        fill, floor, ceiling = map(float, bounds)
        offset, spread, weight = float(self.offset), float(self.spread), float(self.reading.weight)
        udfs.encoding.scale_numbers(
            read_only(values, np.float64), fill, floor, ceiling, offset, spread, weight, out, column
        )

    @cached_property
    def _rank_table(self) -> tuple[Array, Array]:
        return np.array(self.knots), np.array(self.ranks)

    def unscaled(self, scaled: Array) -> Array:
        unit = scaled / self.reading.weight
        if self.knots:
            return np.asarray(np.interp(unit, *self._rank_table[::-1]))
        values = np.asarray(2 * (self.offset / 2 + unit / 2 * self.spread))
        return _signed_exp(values, self.log_unit) if self.log_unit else values

    def text(self, value: float, digits: int = 8) -> str:
        if self.levels:
            return self.levels[min(max(round(value), 0), len(self.levels) - 1)]
        width = self.width
        if self.log_unit:  # small values keep their digits beside huge ones
            width = min(width, abs(value) + self.log_unit)
        precision, nudge = width * 10.0**-digits, _nudge(self.fill, self.width)
        if abs(value - self.fill) >= nudge / 2:
            return number_text(self.reading, value, precision)
        # A gap shows as the median. That is the fill or a nudge away, and has the fewest digits.
        medians = (self.fill, self.fill - nudge, self.fill + nudge)
        return min((number_text(self.reading, each, precision) for each in medians), key=len)

    @classmethod
    def learn(
        cls,
        reading: Reading,
        found: Range,
        values: Array,
        counts: Array,
        scale: str,
        clip: bool,
        levels: tuple[str, ...] = (),
    ) -> Self:
        """`found` covers the whole table, `values` and `counts` perhaps only a sample."""
        tally = Tally.of(values, counts)
        if not len(tally.values):
            tally = Tally.of(np.array([found.low]), np.ones(1))
        unit = _log_unit(reading, tally) if scale == "log" else None
        low, high, floor, ceiling = found.low, found.high, -np.inf, np.inf
        if clip and not levels:
            low, high, floor, ceiling = _bounds(tally, low, high, unit)
        width, fill = _width(low, high), tally.quantile(0.5)
        if clip:
            fill += _nudge(fill, width) * (1 if fill < high else -1)
        if scale == "rank":
            knots, ranks = _ranks(tally)
            return cls(reading, fill, width, knots=knots, ranks=ranks, levels=levels)
        offset, spread = (0.0, 1.0) if scale == "none" or unit else (low, width)
        number = cls(reading, fill, width, offset, spread, floor, ceiling, (), (), unit, levels)
        if scale not in ("standard", "log"):
            return number
        scaled = number.scaled(tally.values) / reading.weight
        mean = scaled @ tally.counts / tally.total
        deviation = math.sqrt((scaled - mean) ** 2 @ tally.counts / tally.total) or 1.0
        return replace(number, offset=float(offset + mean * spread), spread=deviation * spread)


def doubles(values: pa.Array) -> Array:
    """NaN where they are NULL."""
    return np.asarray(values.to_numpy(zero_copy_only=False))


def read_only(values: Array, dtype: type) -> Array:
    """Arrow lends its memory read-only, and numba would compile a kernel for each form."""
    view: Array = np.ascontiguousarray(values, dtype).view()
    view.flags.writeable = False
    return view


def _width(low: float, high: float) -> float:
    return min(high - low, sys.float_info.max) or 1.0


def _nudge(value: float, width: float) -> float:
    return max(GAP_NUDGE * width, _NUDGE_ULPS * math.ulp(value))


def _bounds(
    tally: Tally, least: float, most: float, log_unit: float | None
) -> tuple[float, float, float, float]:
    """The range of the tame values, and the floor and ceiling to which wild ones are clipped."""
    if log_unit:
        logs = tally._replace(values=_signed_log(tally.values, log_unit))
        ends = _signed_log(np.array([least, most]), log_unit).tolist()
        bounds = np.array(_bounds(logs, ends[0], ends[1], None))
        low, high, floor, ceiling = _signed_exp(bounds, log_unit).tolist()
        return low, high, floor, ceiling
    low, high = tally.tame_range(least, most)
    margin = MARGIN * _width(low, high)
    floor = low - margin if low > least else -np.inf
    return low, high, floor, high + margin if high < most else np.inf


def _ranks(tally: Tally) -> tuple[tuple[float, ...], tuple[float, ...]]:
    ranks = (tally.running - tally.counts / 2 - 0.5) / max(tally.total - 1, 1)
    kept = np.arange(len(ranks))
    if len(ranks) > _MAX_KNOTS:
        kept = np.unique(np.searchsorted(ranks, np.linspace(ranks[0], ranks[-1], _MAX_KNOTS)))
    return tuple(tally.values[kept].tolist()), tuple(ranks[kept].tolist())


def _log_unit(reading: Reading, tally: Tally) -> float | None:
    """From the values, so that cents and euros agree. Dates and levels have no true 0."""
    is_nonzero = tally.values != 0
    if reading.kind not in ("number", "interval") or reading.origin or not is_nonzero.any():
        return None
    magnitudes = Tally.of(abs(tally.values[is_nonzero]), tally.counts[is_nonzero])
    negative = tally.counts[tally.values < 0].sum() / magnitudes.total
    # The rarer sign's share runs from 0 to a half.
    share = min(_LOG_QUANTILE + min(negative, 1 - negative), _SIGNED_LOG_QUANTILE)
    return magnitudes.quantile(share)


def _signed_log(values: Array, unit: float) -> Array:
    with np.errstate(over="ignore"):
        logs = np.log1p(abs(values) / unit)
    if (is_huge := np.isinf(logs)).any():
        logs[is_huge] = np.log(abs(values[is_huge])) - math.log(unit)
    return np.asarray(np.copysign(logs, values))


def _signed_exp(logs: Array, unit: float) -> Array:
    with np.errstate(over="ignore"):
        return np.asarray(np.copysign(np.expm1(abs(logs)) * unit, logs))
