"""The SELECT while it is built: columns in named steps, with constants that may vary by group."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ...core.query import quote
from ...core.rows import Array
from .dialect import Dialect
from .layouts import PREFIX, SOURCE, Constants, Step

_SEARCH_STEPS = 8  # at ten ways a step, more than any curve needs
# In order. A step's columns are made from those of earlier steps.
_STEPS = {
    "inputs": "each value as the fit read it",
    "group_values": "the number of each group column's value",
    "grouped": "the row's group; NULL if the fit never saw it",
    "coded": "levels as numbers (1 is unseen), logarithms, and directions",
    "checked": "whether the row has no gap",
    "summed": "each list as a point",
    "measured": "the length of each point",
    "projected": "each point on its principal axes",
    "shrunk": "how far a wild point is pulled in",
    "placed": "the coordinates of each point",
    **{f"search_{at + 1}": "the piece of each curve" for at in range(_SEARCH_STEPS)},
    "scaled": "numbers filled, clipped and scaled",
    "scores": "a score for each candidate",
    "best": "the highest score",
    "chosen": "the cluster",
}
_NAME_LENGTH = 30  # with our prefix and suffix, within the 63 bytes of PostgreSQL
_TERMS_PER_SUM = 40  # engines refuse expressions that are 1,000 deep


class Query:
    def __init__(self, dialect: Dialect, group_count: int) -> None:
        self.dialect, self.group_count = dialect, group_count
        self.group: str | None = None  # the column of group numbers, from 1
        self.constants: list[Constants] = []
        self._steps: dict[str, dict[str, str]] = {name: {} for name in _STEPS}
        self._known: dict[tuple[str, str], str] = {}
        self._taken: set[str] = set()

    @property
    def steps(self) -> list[Step]:
        return [Step(name, _STEPS[name], own) for name, own in self._steps.items() if own]

    def add(self, step: str, subject: str, role: str, sql: str) -> str:
        """The name of a column that holds `sql`. Nothing is computed twice."""
        if (step, sql) not in self._known:
            name = self._known[step, sql] = self.new_name(subject, role)
            self._steps[step][name] = sql
        return self._known[step, sql]

    def new_name(self, subject: str, role: str) -> str:
        """One that needs no quotes in any dialect."""
        words = re.findall(r"[a-z0-9]+", f"{subject.lower()[:_NAME_LENGTH]} {role}")
        name = wanted = PREFIX + "_".join(words)
        if name in self._taken:
            name = f"{wanted}__{len(self._taken)}"
        self._taken.add(name)
        return name

    def column(self, name: str) -> str:
        """Qualified, as SQLite reads a bare quoted name that it does not know as text."""
        return f"{SOURCE}.{quote(name)}"

    def constant(self, by_group: Sequence[float] | Array) -> str:
        return self.pick(self.group or "", by_group)

    def constant_of(self, by_group: Mapping[int, float]) -> str:
        """For a constant that matters only in some groups."""
        other = next(iter(by_group.values()))
        return self.constant([by_group.get(at, other) for at in range(self.group_count)])

    def pick(self, index: str, values: Sequence[float] | Array) -> str:
        """The value at an index from 1."""
        numbers = np.asarray(values, np.float64)
        if (numbers == numbers[0]).all():
            return self.dialect.number(numbers[0])
        return self.dialect.pick(index, list(map(self.dialect.number, numbers.tolist())))

    def times(self, by_group: Sequence[float] | Array, term: str) -> str:
        factor = self.constant(by_group)
        return {"0": "0", "1": term}.get(factor, f"{factor} * {term}")


def total(terms: Iterable[str], gap: str = " ") -> str:
    """A sum, with `gap` before each sign."""
    kept = [each for each in terms if each != "0"] or ["0"]
    if len(kept) > _TERMS_PER_SUM:
        starts = range(0, len(kept), _TERMS_PER_SUM)
        return total((f"({total(kept[at : at + _TERMS_PER_SUM], gap)})" for at in starts), gap)
    signed = (f"- {each[1:]}" if each[0] == "-" else f"+ {each}" for each in kept[1:])
    return gap.join([kept[0], *signed])


def every(conditions: Sequence[str]) -> str:
    if len(conditions) <= _TERMS_PER_SUM:
        return "\nAND ".join(conditions)
    starts = range(0, len(conditions), _TERMS_PER_SUM)
    return every([f"({every(conditions[at : at + _TERMS_PER_SUM])})" for at in starts])
