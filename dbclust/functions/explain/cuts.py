"""Where exactly to cut a number: at the roundest value among the best."""

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ...core.rows import Array
from .attributes import Numbers
from .conditions import Within
from .goals import TIE, Goal, Split, both_sides

_TURNS = 8  # places at which a cycle is cut open; the ends of a range are then settled exactly
_SECOND_END_COST = 5e-4  # in score: a range that starts where its cycle does is shorter to write
_ROUNDING_COST = 0.002  # the most score that a rounder limit may cost
_FLOAT_STEP = 1.2e-7  # SQL compares a FLOAT column with a limit in single precision


class Line(NamedTuple):
    """Numbers in an order that can be cut. A cycle is cut open at `origin`."""

    on: Numbers
    origin: float = -math.inf

    def values(self, rows: Array | slice) -> Array:
        values = self.on.values[rows]
        return values + self.on.period * (values < self.origin) if self.on.period else values


def lines_of(numbers: Numbers) -> list[Line]:
    if not numbers.period:
        return [Line(numbers)]
    origins = numbers.start + numbers.period * np.arange(1, _TURNS) / _TURNS
    return [Line(numbers), *(Line(numbers, float(origin)) for origin in origins)]


def cut_scores(goal: Goal, below: Array, missing: Array, total: Array) -> Array:
    """[whether missing values go below, side, ...]."""
    scores = both_sides(goal, below, total)[None]
    if missing.any():
        scores = np.concatenate([scores, both_sides(goal, below + missing, total)[None]])
        scores[[0, 1], [1, 0]] -= TIE
    return scores


def by_presence(goal: Goal, on: Numbers, missing: Array, total: Array) -> list[Split]:
    scores, is_missing = both_sides(goal, missing, total)[:, 0], Within(on, (), True)
    conditions = (is_missing, ~is_missing)
    return [Split(*each) for each in zip(scores.tolist(), conditions, strict=True) if each[0] >= 0]


def settle(
    goal: Goal, line: Line, near: Array, before: Array, missing: Array, total: Array
) -> Split | None:
    """The best cut among the rows `near`, at the roundest number that is nearly as good."""
    values = line.values(goal.rows[near])
    distinct, which = np.unique(values, return_inverse=True)
    if len(distinct) < 2:
        return None
    cells = goal.classes[near] * len(distinct) + which
    table = np.bincount(cells, goal.weights[near], len(total) * len(distinct))
    below = before[:, None] + table.reshape(len(total), -1).cumsum(axis=1)[:, :-1]
    scores = cut_scores(goal, below, missing, total)
    with_missing, side, best = np.unravel_index(scores.argmax(), scores.shape)
    scores = scores[with_missing, side]
    # A clean cut stays clean: only one that already tears the classes apart may be moved.
    inside = below[:, best] + missing[:, 0] * with_missing
    torn = (np.minimum(inside, total - inside) / np.maximum(total, 1e-300))[total > 0].min()
    worse = np.flatnonzero(scores < scores[best] - min(_ROUNDING_COST, torn / 20) - 1e-12)
    first, last = (
        worse[worse < best].max(initial=-1) + 1,
        worse[worse > best].min(initial=len(scores)),
    )
    limit = round_limit(line.on, distinct[first], distinct[last])
    lower = _up_to(line, limit, bool(with_missing))
    if not missing.any():  # then the condition that is returned need not mention them
        lower = Within(lower.on, lower.spans, bool(side))
    return Split(float(scores[best]) - TIE, ~lower if side else lower)


def _up_to(line: Line, limit: float, with_missing: bool) -> Within:
    on = line.on
    if not on.period or limit < on.start + on.period:
        return Within(on, ((line.origin, limit),), with_missing)
    wrapped = ((-math.inf, round(limit - on.period, 12)),) * (limit > on.start + on.period)
    return Within(on, (*wrapped, (line.origin, math.inf)), with_missing)


def settle_arc(goal: Goal, line: Line, split: Split, missing: Array, total: Array) -> Split:
    """A range on a cycle has two ends. Open the cycle at the settled one, and settle the other."""
    on, condition = line.on, split.condition
    assert isinstance(condition, Within)
    ends = {end for span in condition.spans for end in span} - {line.origin, math.inf, -math.inf}
    if not on.period or not ends:
        return split
    present = np.flatnonzero(~np.isnan(on.values[goal.rows]))
    found = settle(goal, Line(on, ends.pop()), present, np.zeros(len(total)), missing, total)
    is_plain = line.origin == -math.inf and found and found.score < split.score + _SECOND_END_COST
    return split if is_plain or not found else found


def round_limit(on: Numbers, above: float, up_to: float) -> float:
    if on.period and above >= on.start + on.period:  # as it will be written: in the first turn
        return round_limit(on, above - on.period, up_to - on.period) + on.period
    for unit in on.units:
        whole = _roundest(above / unit, up_to / unit)
        if whole.is_integer() or unit == 1:
            return whole * unit
    return float(up_to)


def _roundest(above: float, up_to: float) -> float:
    """The number of fewest digits in (above, up_to], nearest the middle."""
    if (clear := above + abs(above) * _FLOAT_STEP) < up_to:
        above = clear
    middle = float(above / 2 + up_to / 2)
    coarsest = -math.floor(math.log10(max(abs(above), abs(up_to))))
    for places in range(coarsest, coarsest + 17):
        for value in (middle, float(up_to)):
            with suppress(OverflowError):  # 1.7e308 rounds up to no number
                if above < (candidate := round(value, places)) <= up_to:
                    return candidate + 0.0
    return float(up_to)
