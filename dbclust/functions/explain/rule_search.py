"""Finding a short conjunction of conditions that selects one cluster."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...core.rows import Array
from .labelled import LabelledRows

_MIN_GAIN = 0.01  # in F1, for one more condition
_NEARLY_BEST = 0.002  # F1 that may be given up for a rounder number
_MAX_LEVELS = 4


class Bound(NamedTuple):
    column: int
    is_lower: bool  # value >= limit, or else value < limit
    limit: float


class Among(NamedTuple):
    column: int
    is_negated: bool
    codes: tuple[int, ...]


Condition = Bound | Among


class RuleSearch:
    def __init__(self, labelled: LabelledRows) -> None:
        self._labelled = labelled
        self._orders = [
            np.argsort(values)[: (~np.isnan(values)).sum()] for values in labelled.values.T
        ]

    def find(self, cluster: int, most_columns: int) -> list[Condition]:
        """Greedy: add the condition that raises F1 most, then choose the earlier ones again."""
        wanted = self._labelled.rows.counts * (self._labelled.labels == cluster)
        rule: list[Condition] = []
        score = self._score(wanted, rule)
        while added := self._best_addition(wanted, rule, most_columns):
            longer = [*rule, added]
            for at in range(len(longer) if rule else 0):
                others = longer[:at] + longer[at + 1 :]
                longer[at] = self._best_addition(wanted, others, most_columns) or longer[at]
            longer_score = self._score(wanted, longer)
            if longer_score < score + (_MIN_GAIN if rule else 1e-9):
                break
            rule, score = longer, longer_score
            if score > 1 - _MIN_GAIN:
                break
        return rule

    def _best_addition(
        self, wanted: Array, rule: list[Condition], most_columns: int
    ) -> Condition | None:
        used = {(type(each), each.column) for each in rule}
        candidates = (
            (score, condition)
            for score, condition in self._candidates(wanted, self._selected(rule))
            if (len(used) < most_columns or (type(condition), condition.column) in used)
            and not any(_repeats(condition, each) for each in rule)
        )
        return max(candidates, key=lambda each: each[0], default=(0, None))[1]

    def _score(self, wanted: Array, rule: list[Condition]) -> float:
        selected = self._selected(rule)
        rows = self._labelled.rows.counts[selected].sum()
        return float(_f1(wanted[selected].sum(), rows, wanted.sum()))

    def _selected(self, rule: list[Condition]) -> Array:
        selected = np.ones(len(self._labelled.labels), bool)
        for condition in rule:
            selected &= self._holds(condition)
        return selected

    def _holds(self, condition: Condition) -> Array:
        if isinstance(condition, Among):
            codes = self._labelled.rows.codes[:, condition.column]
            return np.isin(codes, condition.codes, invert=condition.is_negated)
        values = self._labelled.values[:, condition.column]
        return values >= condition.limit if condition.is_lower else values < condition.limit

    def _candidates(self, wanted: Array, selected: Array) -> Iterator[tuple[float, Condition]]:
        labelled, size = self._labelled, wanted.sum()
        counts = labelled.rows.counts
        for column, codes in enumerate(labelled.rows.codes[selected].T):
            hits, rows = (np.bincount(codes, each[selected]) for each in (wanted, counts))
            yield from _level_sets(column, hits, rows, size)
        for column, order in enumerate(self._orders):
            order = order[selected[order]]
            values = labelled.values[order, column]
            unit = (
                86_400
                if labelled.encoding.numbers[column].reading.kind in ("date", "timestamp")
                else 1
            )
            yield from _bounds(
                column, values, np.cumsum(wanted[order]), np.cumsum(counts[order]), size, unit
            )


def _repeats(first: Condition, second: Condition) -> bool:
    is_same_column = type(first) is type(second) and first.column == second.column
    return is_same_column and (isinstance(first, Among) or first[1] == second[1])


def _f1(hits: Array, rows: Array, size: float) -> Array:
    return 2 * hits / (rows + size)


def _level_sets(
    column: int, hits: Array, rows: Array, size: float
) -> Iterator[tuple[float, Among]]:
    present = np.flatnonzero(rows)
    # Smoothed, so that a pure level of one row does not come before a nearly pure large one.
    by_precision = present[np.argsort(-hits[present] / (rows[present] + 1), kind="stable")]
    by_waste = present[np.argsort(2 * hits[present] - rows[present], kind="stable")]
    for is_negated, order in ((False, by_precision), (True, by_waste)):
        for count in range(1, min(_MAX_LEVELS + 1, len(present))):
            codes = order[:count]
            taken_hits, taken_rows = (
                each.sum() - each[codes].sum() if is_negated else each[codes].sum()
                for each in (hits, rows)
            )
            score = float(_f1(taken_hits, taken_rows, size)) - _NEARLY_BEST * (
                count - 1 + is_negated / 2
            )
            yield score, Among(column, is_negated, tuple(codes.tolist()))


def _bounds(
    column: int, values: Array, hits: Array, rows: Array, size: float, unit: float
) -> Iterator[tuple[float, Bound]]:
    """`values` are sorted; `hits` and `rows` are running sums."""
    cuts = np.flatnonzero(values[1:] > values[:-1])
    if not len(cuts):
        return
    for is_lower in (False, True):
        taken_hits, taken_rows = (
            each[-1] - each[cuts] if is_lower else each[cuts] for each in (hits, rows)
        )
        scores = _f1(taken_hits, taken_rows, size)
        best = int(scores.argmax())
        worse = np.flatnonzero(scores < scores[best] - _NEARLY_BEST)
        first = worse[worse < best].max(initial=-1) + 1
        last = worse[worse > best].min(initial=len(cuts)) - 1
        limit = _roundest(values[cuts[first]] / unit, values[cuts[last] + 1] / unit) * unit
        yield float(scores[best]) - _NEARLY_BEST, Bound(column, is_lower, limit)


def _roundest(above: float, up_to: float) -> float:
    """The number of fewest digits in (above, up_to], nearest the middle."""
    middle = float(above / 2 + up_to / 2)
    coarsest = -math.ceil(math.log10(max(abs(above), abs(up_to))))
    for places in range(coarsest, coarsest + 17):
        for candidate in (round(middle, places), round(float(up_to), places)):
            if above < candidate <= up_to:
                return candidate
    return float(up_to)
