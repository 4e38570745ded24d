"""Rows and prototypes in the form that the kernel reads."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from ... import udfs
from ...core.caching import cached_property
from ...core.rows import Array, Rows, Space

_NO_SUMS = np.zeros((0, 0))


class Prototypes(NamedTuple):
    means: Array  # [vector, column, lane]; lanes beyond k cost infinitely much
    table: Array  # [vector, cell, lane]


def cell_edges(space: Space) -> Array:
    return np.asarray(np.r_[0, np.cumsum(space.levels + 1)], np.int64)


@dataclass(frozen=True)
class Problem:
    numbers: Array  # float32, less the origin
    cells: Array
    counts: Array
    origin: Array
    edges: Array
    weights: Array  # per categorical column
    use_modes: bool = False
    fuzziness: float = 1.0

    @classmethod
    def of(cls, rows: Rows, weights: Array | None = None, origin: Array | None = None) -> Self:
        """By default the problem of k-means, on dummy-coded categories."""
        origin = udfs.strips.central_values(rows.numbers) if origin is None else origin
        numbers = udfs.strips.to_points(rows.numbers, rows.codes, origin).numbers
        edges = cell_edges(rows.space)
        cells = (rows.codes + (edges[:-1] + 1).astype(np.int32)).view(np.uint32)
        weights = rows.space.category_weights**2 if weights is None else weights
        return cls(numbers, cells, rows.counts, origin, edges, weights)

    @classmethod
    def of_points(cls, points: Array, counts: Array) -> Self:
        """The problem of k-means on numbers that are centred already."""
        no_cells, origin = np.empty((len(points), 0), np.uint32), np.zeros(points.shape[1])
        numbers = np.ascontiguousarray(points, np.float32)
        return cls(numbers, no_cells, counts, origin, np.zeros(1, np.int64), np.empty(0))

    @cached_property
    def seeding_rows(self) -> "udfs.seeding.Candidates":
        points = udfs.strips.Points(self.numbers, self.cells.view(np.int32))
        # Two dummies differ where a category does.
        strips = udfs.strips.to_strips(points, self.weights * (1 if self.use_modes else 2))
        counts = udfs.strips.to_lanes((self.counts / self.counts.max()).astype(np.float32), 0)
        return udfs.seeding.Candidates(strips, points, counts)

    def __len__(self) -> int:
        return len(self.counts)

    def take(self, rows: Array | slice) -> Self:
        return replace(
            self, numbers=self.numbers[rows], cells=self.cells[rows], counts=self.counts[rows]
        )

    def new_sums(self, k: int) -> Array:
        return np.zeros((k, 1 + self.numbers.shape[1] + self.edges[-1]))

    def sums_of_rows(self, rows: Array) -> Array:
        """Clusters of one row each."""
        sums, numeric = self.new_sums(len(rows)), self.numbers.shape[1]
        sums[:, 0], sums[:, 1 : 1 + numeric] = 1, self.numbers[rows]
        sums[np.arange(len(rows))[:, None], 1 + numeric + self.cells[rows]] = 1
        return sums

    def prototypes(self, sums: Array) -> Prototypes:
        width = udfs.lanes.WIDTH
        vectors = -(-len(sums) // width)
        prototypes = Prototypes(
            np.full((vectors, self.numbers.shape[1], width), np.inf, np.float32),
            np.full((vectors, self.edges[-1], width), np.inf, np.float32),
        )
        self.update(prototypes, sums)
        return prototypes

    def update(self, prototypes: Prototypes, sums: Array) -> None:
        udfs.prototypes.update(sums, self.edges, self.weights, self.use_modes, *prototypes)

    def sweep(
        self,
        prototypes: Prototypes,
        labels: Array,
        sums: Array = _NO_SUMS,
        costs: Array | None = None,
    ) -> tuple[float, int]:
        rows, lanes = (self.numbers, self.cells, self.counts), udfs.lanes.WIDTH
        means, table = prototypes
        if costs is None:
            costs = np.empty((1, len(means), lanes), np.float32)
        if self.fuzziness == 1 or not len(sums):
            return udfs.prototypes.sweep(*rows, means, table, labels, costs, sums)
        recent = udfs.lanes.aligned_zeros((len(means), sums.shape[1], lanes), np.float32)
        unit = self.counts.max()  # weights in any unit must fit single precision
        rows = self.numbers, self.cells, self.counts / unit
        cost = udfs.prototypes.fuzzy_sweep(
            *rows, means, table, self.fuzziness, labels, costs[0], recent, sums
        )
        sums *= unit
        return cost * unit, len(labels)

    def labels(self, prototypes: Prototypes) -> Array:
        labels = np.zeros(len(self), np.int32)
        self.sweep(prototypes, labels)
        return labels

    def costs(self, prototypes: Prototypes, k: int) -> Array:
        """Indexed [row, cluster]."""
        costs = np.empty((len(self), len(prototypes.means), udfs.lanes.WIDTH), np.float32)
        self.sweep(prototypes, np.zeros(len(self), np.int32), costs=costs)
        return costs.reshape(len(self), costs.shape[1] * costs.shape[2])[:, :k]
