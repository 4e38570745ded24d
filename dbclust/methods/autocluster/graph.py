"""The graph of nearest neighbours, its cuts, and how cleanly a cut parts the rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ... import udfs
from ...core.rows import Array, cross_table
from ...core.work import Work

NEIGHBOURS = 10
_SCALE_NEIGHBOUR = 6  # the distance to it is a row's unit of length
_CLIMBING_NEIGHBOURS = 3
_ONE_WAY = 0.1  # such links reach from the sparse end of one cluster into another


@dataclass(frozen=True)
class Graph:
    neighbours: Array  # [row, rank]
    distances: Array
    strengths: Array
    spacing: Array  # per row, the mean distance to its neighbours: the inverse of density

    @classmethod
    def of(cls, points: Array) -> Self:
        """`points` are distinct."""
        own = np.arange(len(points))
        no_codes = np.empty((len(points), 0), np.int32)
        index = udfs.strips.build_index(points, no_codes, np.empty(0))
        found, _ = udfs.nearest.nearest_ranks(
            udfs.nearest.searchable(index, own),
            udfs.strips.to_points(points, no_codes, index.origin),
            count=NEIGHBOURS + 1,
        )
        # In single precision a row can tie with others, so it need not come first.
        order = np.argsort(found == own[:, None], axis=1, kind="stable")[:, :NEIGHBOURS]
        neighbours = np.take_along_axis(found, order, axis=1)
        distances = np.linalg.norm(points[:, None] - points[neighbours], axis=2) + 1e-100
        unit = distances[:, _SCALE_NEIGHBOUR]
        strengths = np.exp(-(distances**2) / (unit[:, None] * unit[neighbours])) + 1e-100
        is_mutual = (neighbours[neighbours] == own[:, None, None]).any(axis=2)
        strengths *= np.where(is_mutual, 1, _ONE_WAY)
        return cls(neighbours, distances, strengths, distances.mean(axis=1))

    def cuts(self, most: int, work: Work) -> dict[int, Array]:
        """Labels for each k up to `most`: basins of density, merged by their pull on each other."""
        labels = self._basins()
        links = self._links(labels)
        volumes, cuts = links.sum(axis=1), {}
        for k in range(len(volumes), 1, -1):
            work.check()
            if k <= most:
                cuts[k] = labels
            pull = (links + 1e-9) / np.outer(volumes, volumes)
            np.fill_diagonal(pull, 0)
            kept, gone = sorted(divmod(int(pull.argmax()), k))
            links[kept] += links[gone]
            links[:, kept] += links[:, gone]
            volumes[kept] += volumes[gone]
            links = np.delete(np.delete(links, gone, axis=0), gone, axis=1)
            volumes = np.delete(volumes, gone)
            labels = np.where(labels == gone, kept, labels - (labels > gone))
        return cuts

    def leaks(self, labels: Array) -> Array:
        """Per cluster, the share of its link strength that leaves it."""
        links = self._links(labels)
        return np.asarray(1 - links.diagonal() / links.sum(axis=1))

    def valleys(self, labels: Array, quantile: float = 0.5) -> Array:
        """Per cluster, the spacing at its densest link outward, over that quantile inside."""
        clusters = range(labels.max() + 1)
        inside = np.array([np.quantile(self.spacing[labels == at], quantile) for at in clusters])
        row, rank = np.nonzero(labels[:, None] != labels[self.neighbours])
        other = self.neighbours[row, rank]
        gap = np.max([self.distances[row, rank], self.spacing[row], self.spacing[other]], axis=0)
        ratio = gap / np.maximum(inside[labels[row]], inside[labels[other]])
        depths = np.full(len(inside), np.inf)
        np.minimum.at(depths, labels[row], ratio)
        np.minimum.at(depths, labels[other], ratio)
        return depths

    def loyalty(self, labels: Array) -> Array:
        """Per row, the share of its link strength that stays in its cluster."""
        stays = labels[:, None] == labels[self.neighbours]
        return np.asarray((self.strengths * stays).sum(axis=1) / self.strengths.sum(axis=1))

    def _basins(self) -> Array:
        parent = np.arange(len(self.spacing))
        for other in self.neighbours.T[:_CLIMBING_NEIGHBOURS][::-1]:
            parent = np.where(self.spacing[other] < self.spacing, other, parent)
        while (parent != parent[parent]).any():
            parent = parent[parent]
        return np.unique(parent, return_inverse=True)[1]

    def _links(self, labels: Array) -> Array:
        k, others = labels.max() + 1, labels[self.neighbours].ravel()
        links = cross_table(labels.repeat(NEIGHBOURS), others, self.strengths.ravel(), (k, k))
        return np.asarray(links + links.T)
