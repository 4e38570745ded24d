"""The partitions that a mixture of k clusters starts from, each as its sums."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ...core.caching import cached_property
from ...core.rows import Array
from ..prototypes.problem import Problem
from ..prototypes.search import lloyd
from .columns import Recoded
from .mixture import merge_down, run_em
from .shapes import Terrain
from .views import View, principal_view

# Given the points and a number of clusters, one or more sets of rows to grow them from.
Seeds = Callable[[Problem, int], list[Array]]

_PIECES = 18  # merged down to any k up to 8
_STEPS_BEFORE_MERGING = 6
_LLOYD_STEPS = 20
_PIECE_COUPLING = 0.8


@dataclass(frozen=True)
class Starts:
    rows: Recoded
    seeds: Seeds
    terrain: Terrain | None
    _shared: dict[int, Array] = field(default_factory=dict)
    _merged: dict[int, dict[int, Array]] = field(default_factory=dict)

    @cached_property
    def _view(self) -> View:
        return principal_view(self.rows)

    def all(self, k: int) -> list[Array]:
        starts = (
            self.along_shared_directions(k),
            self.across_all_directions(k),
            self.from_pieces(k, self.piece_count(k)),
            self.from_graph(k),
        )
        return [sums for sums in starts if sums is not None]

    def from_graph(self, k: int) -> Array | None:
        if not self.terrain or (labels := self.terrain.graph.cut(k)) is None:
            return None
        return self.terrain.rows.sums(labels, k) * (self.rows.total / self.terrain.rows.total)

    def along_shared_directions(self, k: int) -> Array:
        """k-means with the directions that many columns share made wider still."""
        if k not in self._shared:
            self._shared[k] = self._grown(self._view.stressed(k, 0.5), k)
        return self._shared[k]

    def across_all_directions(self, k: int) -> Array:
        """With the first directions equally wide, a common factor such as size hides nothing."""
        return self._grown(self._view.stressed(k, -1.0)[:, :k], k)

    def piece_count(self, k: int) -> int:
        return min(max(_PIECES, 2 * k + 2), len(self.rows))

    def from_pieces(self, k: int, count: int) -> Array | None:
        """k-means splits large clusters and lumps small ones; merging finer ones does neither."""
        if count not in self._merged:
            pieces = self._grown(self._view.stressed(count, 0.0), count)
            sums = run_em(self.rows, pieces, _PIECE_COUPLING, _STEPS_BEFORE_MERGING).sums
            sums = sums[sums[:, 0] > 0]
            self._merged[count] = {
                len(each): each for each in merge_down(self.rows, sums, _PIECE_COUPLING)
            }
        return self._merged[count].get(k)

    def _grown(self, points: Array, k: int) -> Array:
        problem = Problem.of_points(points, self.rows.counts)
        found = (lloyd(problem, rows, _LLOYD_STEPS) for rows in self.seeds(problem, k))
        return self.rows.sums(min(found, key=lambda each: each[0])[1], k)
