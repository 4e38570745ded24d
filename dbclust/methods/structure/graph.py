"""The graph of nearest neighbours: its basins of density, merged from the strongest link down."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ... import udfs
from ...core.caching import cached_property
from ...core.rows import Array, cross_table
from ...core.work import Work, ranges

NEIGHBOURS = 15
_SCALE_NEIGHBOUR = 6  # the distance to it is a row's unit of length
_ONE_WAY = 0.1  # such links reach from the sparse end of one cluster into another
_DENSITY_POWER = 3  # a link counts by its spacing to minus this, so that valleys are cheap to cut
_ROWS_FOR_LONG_CLIMBS = 1_500  # with fewer, a row climbs to one of 3 neighbours; else of 6
_NO_LINK = 2e-4  # cuts below this are all as good as none
# In one cloud of two or more columns, the best cuts leak over 0.5%, cross over a row's worth of
# links a cluster, and lead the next cut by less than 3 times.
_SMALL_LEAK, _FEW_CROSSINGS, _CLEAR_LEAD = 0.004, 0.6, 3.0
_NECK = 0.015
_SEARCHES_PER_TASK = 1024


@dataclass(frozen=True)
class Graph:
    neighbours: Array  # [row, rank]
    strengths: Array
    spacing: Array  # per row, the mean distance to its neighbours: the inverse of density
    _cuts: dict[int, tuple[Array, Array]] = field(default_factory=dict)  # with their leaks

    @classmethod
    def of(cls, points: Array, work: Work) -> Self:
        """`points` are distinct."""
        own = np.arange(len(points))
        index = udfs.strips.build_index(points, np.empty((len(points), 0), np.int32), np.empty(0))
        searchable = udfs.nearest.searchable(index, own)
        parts = work.map(
            lambda span: udfs.nearest.nearest_to_own_rows(searchable, False, NEIGHBOURS + 1, span),
            ranges(len(points), _SEARCHES_PER_TASK),
        )
        neighbours = udfs.strips.by_row(index, np.concatenate(list(parts)), len(points))[:, 1:]
        steps = points[:, None] - points[neighbours]
        distances = np.sqrt(np.einsum("rnc,rnc->rn", steps, steps), dtype=float) + 1e-12
        unit, spacing = distances[:, _SCALE_NEIGHBOUR], distances.mean(axis=1)
        strengths = np.exp(-(distances**2) / (unit[:, None] * unit[neighbours]))
        strengths *= np.where(distances <= distances[:, -1][neighbours], 1, _ONE_WAY)
        density = np.median(spacing) / np.maximum(spacing[:, None], spacing[neighbours])
        return cls(neighbours, strengths * density**_DENSITY_POWER + 1e-100, spacing)

    @cached_property
    def basins(self) -> Array:
        """Each row climbs to a denser near neighbour, up to a peak."""
        parent = np.arange(len(self.spacing))
        climbs = 3 if len(parent) < _ROWS_FOR_LONG_CLIMBS else 6
        for other in self.neighbours.T[:climbs][::-1]:
            parent = np.where(self.spacing[other] < self.spacing, other, parent)
        return np.unique(roots(parent), return_inverse=True)[1]

    @cached_property
    def _merges(self) -> tuple[Array, Array]:
        links = self._links(self.basins)
        return udfs.merging.merge_parts(links, 1e-9 * links.sum(axis=1) / np.bincount(self.basins))

    def cut(self, k: int) -> Array | None:
        """Labels of k clusters; None if there are fewer basins."""
        pairs, _ = self._merges
        if k > len(pairs) + 1:
            return None
        if k not in self._cuts:
            parent = np.arange(len(pairs) + 1)
            kept, gone = pairs[: len(parent) - k].T
            parent[gone] = kept
            labels = np.unique(roots(parent), return_inverse=True)[1][self.basins]
            self._cuts[k] = labels, self._leaks(labels)
        return self._cuts[k][0]

    def clearest_k(self, most: int) -> int | None:
        """The k after which cutting grows dearest, if its cut is likely to be real."""
        k = int(self._leads[: most + 1].argmax())
        return k if k > 1 and self.is_likely(k) else None

    def is_clear(self, k: int) -> bool:
        """Whether the cut in k runs through valleys that chance does not make."""
        if (cut := self.cut(k)) is None:
            return False
        leaks = self._cuts[k][1]
        leak = leaks[cut].mean()
        is_thin = np.median(leaks * np.bincount(cut)) < _FEW_CROSSINGS and leak < _SMALL_LEAK
        return bool(is_thin or (self._leads[k] > _CLEAR_LEAD and leak < _SMALL_LEAK / 2))

    def is_likely(self, k: int) -> bool:
        """Clear, or a narrow neck: one cloud seldom has one."""
        if (cut := self.cut(k)) is None:
            return False
        return self.is_clear(k) or bool(self._leads[k] > _CLEAR_LEAD and self.leak(cut) < _NECK)

    def leak(self, labels: Array) -> float:
        """The share of its link strength that leaves a cluster, on average over the rows."""
        return float(self._leaks(labels)[labels].mean()) + _NO_LINK

    @cached_property
    def _leads(self) -> Array:
        """By k, how many times more the next cut costs than the dearest of those so far."""
        costs = np.maximum.accumulate(self._merges[1][::-1]) + _NO_LINK
        return np.asarray(np.r_[0, 0, costs[1:] / costs[:-1], 0])

    def _leaks(self, labels: Array) -> Array:
        links = self._links(labels)
        return np.asarray(1 - links.diagonal() / (links.sum(axis=1) + 1e-300))

    def loyalty(self, labels: Array) -> Array:
        """Per row, the share of its link strength that stays in its cluster."""
        stays = labels[:, None] == labels[self.neighbours]
        return np.asarray((self.strengths * stays).sum(axis=1) / self.strengths.sum(axis=1))

    def _links(self, labels: Array) -> Array:
        k, others = labels.max() + 1, labels[self.neighbours].ravel()
        links = cross_table(labels.repeat(NEIGHBOURS), others, self.strengths.ravel(), (k, k))
        return np.asarray(links + links.T)


def roots(parent: Array) -> Array:
    """Where following the parents ends, at a row that is its own."""
    while not np.array_equal(further := parent[parent], parent):
        parent = further
    return parent
