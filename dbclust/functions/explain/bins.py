"""Every column as a few bins, so that all kinds are judged on one scale."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...core.binning import bins_with_ties, quantile_edges
from ...core.caching import cached_property
from ...core.rows import Array, cross_table
from .attributes import Attribute, Levels, Numbers, Vectors, heaviest, places_among

_NUMBER_BINS = (3, 20)  # between these, half the root of the number of rows
_MAX_LEVELS = 100  # rarer ones share a bin
_LONG_STRETCH = 0.25  # of its cluster: chance makes none so long
_COMMON = 0.5  # of a bin's usual weight
_MAX_CHANCE = 0.9  # even a cluster of a few rows can be told to differ


@dataclass(frozen=True)
class Members:
    """Rows as members of clusters."""

    labels: Array
    counts: Array
    evidence: Array  # per cluster, how many independent rows they are worth

    @property
    def k(self) -> int:
        return len(self.evidence)

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.labels, self.counts, self.k)

    @cached_property
    def balanced(self) -> Array:
        """Counts that make all clusters equally heavy, so that a small one is not overlooked."""
        return np.asarray(self.counts / self.sizes[self.labels])


@dataclass(frozen=True)
class Bins:
    """The last bin is for missing numbers, or for rare levels."""

    marks: Array  # the edges of numbers, the codes of levels, or the clusters' mean vectors
    rows: Array  # each row's bin
    table: Array  # the weight of each [cluster, bin]

    @classmethod
    def learn(cls, attribute: Attribute, members: Members) -> Self:
        if isinstance(attribute, Numbers):
            marks = _edges(attribute, members)
            rows, width = bins_by(marks, attribute), 2 * len(marks) + 2
        elif isinstance(attribute, Levels):
            marks = heaviest(attribute.codes, members.balanced, _MAX_LEVELS)
            rows, width = bins_by(marks, attribute), len(marks) + 1
        else:
            marks = _means(attribute.points, members, members.counts)
            rows, width = _held_out_bins(attribute, members), members.k
        return cls(
            marks, rows, cross_table(members.labels, rows, members.counts, (members.k, width))
        )

    @cached_property
    def inside(self) -> Array:
        """Per cluster, the shares of the bins among its rows."""
        return shares_of(self.table)

    @cached_property
    def outside(self) -> Array:
        """The same among all other rows."""
        return shares_of(np.maximum(self.table.sum(axis=0) - self.table, 0))

    def importance(self, evidence: Array) -> Array:
        """The total variation distance of a cluster from the other rows, less what chance gives."""
        if len(evidence) == 1:
            return np.zeros(1)
        shares = shares_of(self.table.sum(axis=0))
        error = np.sqrt(1 / evidence + 1 / (evidence.sum() - evidence))
        spread = np.sqrt(shares * abs(1 - shares)).sum()
        by_chance = np.minimum(spread * error / np.sqrt(2 * np.pi), _MAX_CHANCE)
        distance = abs(self.inside - self.outside).sum(axis=1) / 2
        return np.asarray(np.clip((distance - by_chance) / (1 - by_chance), 0, 1).round(12))


def shares_of(table: Array) -> Array:
    return np.asarray(table / np.maximum(table.sum(axis=-1, keepdims=True), 1e-300))


def bins_by(marks: Array, attribute: Attribute) -> Array:
    """Each row's bin, of the rows that `marks` were learnt on or of others."""
    if isinstance(attribute, Numbers):
        values = attribute.values
        return np.where(np.isnan(values), 2 * len(marks) + 1, bins_with_ties(marks, values))
    if isinstance(attribute, Levels):
        return places_among(attribute, marks, len(marks))
    return _nearest(marks, attribute.points)


def _edges(numbers: Numbers, members: Members) -> Array:
    """Quantiles, but a stretch that one cluster has to itself is a bin of its own."""
    order = numbers.order
    if not len(order):
        return np.empty(0)
    values, labels, counts = numbers.values[order], members.labels[order], members.counts[order]
    bins = int(np.clip(np.sqrt(members.evidence.sum()) / 2, *_NUMBER_BINS))
    edges, running = quantile_edges(values, counts, bins), np.r_[0, counts.cumsum()]
    starts = np.flatnonzero(np.diff(labels, prepend=-1))
    stops = np.r_[starts[1:], len(labels)]
    # Rows of one value come in any order, so a stretch holds whole values only.
    firsts = np.where(starts > 0, np.searchsorted(values, values[starts - 1], "right"), 0)
    ends = np.where(
        stops < len(values), np.searchsorted(values, values[stops % len(values)]), stops
    )
    is_long = running[ends] - running[firsts] >= _LONG_STRETCH * members.sizes[labels[starts]]
    for first, end in zip(firsts[is_long], ends[is_long], strict=True) if members.k > 1 else ():
        is_inside = (edges >= values[first]) & (edges <= values[end - 1])
        edges = np.union1d(edges[~is_inside], values[[first - 1, end - 1]])
    # Only a common value lies on its edge, and so gets a bin of its own.
    copies = (
        running[np.searchsorted(values, edges, "right")] - running[np.searchsorted(values, edges)]
    )
    is_common = copies >= _COMMON * running[-1] / bins
    return np.unique(np.where(is_common, edges, np.nextafter(edges, np.finfo(float).max)))


def _means(points: Array, members: Members, counts: Array) -> Array:
    sums = np.array([np.bincount(members.labels, each * counts, members.k) for each in points.T])
    return np.asarray((sums / np.maximum(np.bincount(members.labels, counts, members.k), 1e-300)).T)


def _nearest(means: Array, points: Array) -> Array:
    return np.asarray(((means**2).sum(axis=1) - 2 * points @ means.T).argmin(axis=1))


def _held_out_bins(vectors: Vectors, members: Members) -> Array:
    """The nearest mean among the other half of the rows: in many dimensions, its own is nearest."""
    is_first = np.random.default_rng(0).random(len(members.labels)) < 0.5
    bins = np.empty(len(is_first), int)
    for half in (is_first, ~is_first):
        bins[half] = _nearest(
            _means(vectors.points, members, members.counts * ~half), vectors.points[half]
        )
    return bins
