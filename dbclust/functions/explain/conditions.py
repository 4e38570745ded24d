"""Tests of one column. They can be negated and joined, so a tree's path becomes a short rule."""

from dataclasses import dataclass
from itertools import pairwise
from math import inf

import numpy as np

from ...core.rows import Array
from .attributes import Levels, Numbers, Tags


@dataclass(frozen=True)
class Within:
    """The value lies in one of the spans, each from its start up to but not including its end."""

    on: Numbers
    spans: tuple[tuple[float, float], ...]  # rising and apart
    with_missing: bool = False

    def holds(self) -> Array:
        values = self.on.values
        found = np.isnan(values) if self.with_missing else np.zeros(len(values), bool)
        for start, end in self.spans:
            found |= (values >= start) & (values < end)
        return found

    def __invert__(self) -> "Within":
        limits = [-inf, *(limit for span in self.spans for limit in span), inf]
        gaps = tuple((start, end) for start, end in list(pairwise(limits))[::2] if start < end)
        return Within(self.on, gaps, not self.with_missing)

    def __and__(self, other: "Condition") -> "Within":
        assert isinstance(other, Within)
        shared = ((max(a, c), min(b, d)) for a, b in self.spans for c, d in other.spans)
        spans = tuple((start, end) for start, end in shared if start < end)
        return Within(self.on, spans, self.with_missing and other.with_missing)

    @property
    def places(self) -> list[int]:
        """The levels of an ordinal that it takes."""
        places = range(len(self.on.levels))
        return [at for at in places if any(start <= at < end for start, end in self.spans)]

    @property
    def arcs(self) -> list[tuple[float, float]]:
        """The spans, with the two that meet where a cycle wraps as one."""
        spans = list(self.spans)
        if self.on.period and len(spans) > 1 and (spans[0][0], spans[-1][1]) == (-inf, inf):
            return [*spans[1:-1], (spans[-1][0], spans[0][1])]
        return spans


@dataclass(frozen=True)
class Among:
    """The level is one of these, or is not. A level that was never seen is none of them."""

    on: Levels
    codes: frozenset[int]
    is_negated: bool = False

    def holds(self) -> Array:
        is_chosen = np.zeros(self.on.level_count + 1, bool)  # the last stands for unseen levels
        is_chosen[list(self.codes)] = True
        return np.asarray(is_chosen[self.on.codes] != self.is_negated)

    def __invert__(self) -> "Among":
        return Among(self.on, self.codes, not self.is_negated)

    def __and__(self, other: "Condition") -> "Among":
        assert isinstance(other, Among)
        if self.is_negated and other.is_negated:
            return Among(self.on, self.codes | other.codes, True)
        if self.is_negated:
            return other & self
        return Among(
            self.on, self.codes - other.codes if other.is_negated else self.codes & other.codes
        )


@dataclass(frozen=True)
class Holds:
    """The row holds some of these tags, or none of them."""

    on: Tags
    codes: frozenset[int]
    is_negated: bool = False

    def holds(self) -> Array:
        found = np.full(len(self.on.points), self.is_negated)
        found[self.on.rows[np.isin(self.on.codes, list(self.codes))]] = not self.is_negated
        return found

    def __invert__(self) -> "Holds":
        return Holds(self.on, self.codes, not self.is_negated)

    def __and__(self, other: "Condition") -> "Holds":
        assert isinstance(other, Holds)
        assert self.is_negated == other.is_negated
        return Holds(self.on, self.codes | other.codes, self.is_negated)


Condition = Within | Among | Holds


def joined(conditions: list[Condition]) -> list[Condition]:
    """The same test in fewer conditions, its columns in the order that they first come."""
    found: dict[object, Condition] = {}
    for each in conditions:
        # Holding one tag and holding another cannot be said in one list.
        key = each if isinstance(each, Holds) and not each.is_negated else each.on
        found[key] = found[key] & each if key in found else each
    for held in found:
        if isinstance(held, Holds) and isinstance(lacked := found.get(held.on), Holds):
            found[held] = Holds(held.on, held.codes - lacked.codes)
    names = list(dict.fromkeys(each.on.name for each in conditions))
    return sorted(found.values(), key=lambda each: names.index(each.on.name))
