"""Finding a short conjunction of conditions that selects one cluster."""

from typing import NamedTuple

import numpy as np

from ...core.rows import Array
from .conditions import Condition, Within, joined
from .goals import Goal
from .labelled import LabelledRows
from .splits import Splitter
from .wording import rule_wording

MOST_COLUMNS = 3  # what a reader takes in at a glance
_MIN_GAIN = 0.01  # in F1, for one more condition or level
_MAX_LEVELS = 6  # a longer list is no longer a short rule


class Rule(NamedTuple):
    """Precision and recall are those among the rows that were searched."""

    conditions: list[Condition]
    precision: float
    recall: float

    @property
    def wording(self) -> str:
        return rule_wording(self.conditions)

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)


def find_rules(labelled: LabelledRows, most_columns: int = MOST_COLUMNS) -> list[Rule]:
    """A rule per cluster."""
    splitter = Splitter(labelled)
    return [
        _Search(splitter, labelled.labels == at, labelled.rows.counts, most_columns).run()
        for at in range(len(labelled.ids))
    ]


class _Search:
    def __init__(self, splitter: Splitter, is_own: Array, counts: Array, most_columns: int) -> None:
        self._splitter, self._most_columns = splitter, most_columns
        self._is_own, self._counts = is_own, counts
        self._size = float(counts @ is_own)

    def run(self) -> Rule:
        """Greedy: add the condition that raises F1 most, then choose the earlier ones again."""
        conditions: list[Condition] = []
        rule = self._scored(conditions)
        while rule.f1 < 1 - _MIN_GAIN * bool(conditions) and (added := self._best(conditions)):
            longer = [*conditions, added]
            for at in range(len(conditions)):
                longer[at] = self._best(longer[:at] + longer[at + 1 :]) or longer[at]
            found = self._scored(longer)
            if found.f1 < rule.f1 + (_MIN_GAIN if conditions else 1e-9):
                break
            conditions, rule = longer, found
        return rule

    def _best(self, conditions: list[Condition]) -> Condition | None:
        rows, names = self._selected(conditions), {each.on.name for each in conditions}
        listed = {each.on.name for each in conditions if not isinstance(each, Within)}

        def may_use(name: str) -> bool:
            return name not in listed if name in names else len(names) < self._most_columns

        classes, weights = self._is_own[rows].astype(int), self._counts[rows]
        split = self._splitter.best(
            Goal(rows, classes, weights, self._f1, _MAX_LEVELS, _MIN_GAIN), may_use
        )
        return split.condition if split else None

    def _f1(self, inside: Array, total: Array) -> Array:
        return np.asarray(2 * inside[1] / (inside[0] + inside[1] + self._size))

    def _scored(self, conditions: list[Condition]) -> Rule:
        rows = self._selected(conditions)
        counts = self._counts[rows]
        hits = float(counts @ self._is_own[rows])
        return Rule(joined(conditions), hits / (counts.sum() or 1), hits / self._size)

    def _selected(self, conditions: list[Condition]) -> Array:
        selected = np.ones(len(self._counts), bool)
        for condition in conditions:
            selected &= condition.holds()
        return np.flatnonzero(selected)
