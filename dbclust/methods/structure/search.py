"""The clusters for a given k, the k itself, and whether the table has clusters at all."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import numpy as np

from ...core.caching import cached_property
from ...core.rows import Array
from .ellipses import better_ellipses
from .graph import roots
from .mixture import merge_down
from .mixtures import MIN_GAIN, MIN_ROWS, MOST, Mixture, Mixtures
from .shapes import Terrain
from .views import dummy_coded

_ALWAYS_TRIED = 8
_TRIES_PAST_THE_CUT = 3  # the graph lumps groups that only categories tell apart
_MAX_CHOSEN = 100
_GROWTH = 1.5  # of k, while ever more distinct groups turn up
_THRIFT = 0.25  # a mixture's worth is divided by k to this power
_HANDFUL = (5, 4, 6, 3)  # in order of preference
_GAP = 0.5  # deeper than a valley need be, since chance gets many tries at one
_DIP = 0.9  # a valley shallower than this is chance
_FAR = 3.0  # times the next longest link
_NEARLY = 0.9  # of another mixture's gain
_FEW = 3
_WIDE_GAP = 0.3  # the valley between normal clusters 4.5 deviations apart
_MAX_ELLIPSE_COLUMNS, _MAX_ELLIPSES = 3, 20  # beyond these, summary points draw them badly
_NO_OVERLAP = 0.02  # nats a row; then no border can gain from moving
_LEAKIER = 3.0  # a cut is made to leak least, so even on blobs a mixture leaks twice as much
_SAME_LABELS = 0.99  # the share of a cut's labels that flat borders must give to stand for it


class Verdict(Enum):
    GROUPS = "distinct groups"
    OVERLAP = "some gaps, and otherwise a continuum"
    CLOUD = "one cloud"


class Clusters(NamedTuple):
    """A mixture, or else labels of the graph's rows that no flat borders can draw."""

    k: int
    mixture: Mixture | None
    cut: Array | None = None


@dataclass(frozen=True)
class Search:
    mixtures: Mixtures
    terrain: Terrain | None

    def at(self, k: int) -> Clusters:
        mixture = self.mixtures.at(k)
        cut = self._better_cut(mixture)
        if cut is None:
            labels = self._better_ellipses(mixture)
            return Clusters(k, mixture if labels is None else None, labels)
        start = self.mixtures.starts.from_graph(k)
        assert self.terrain
        assert start is not None
        flat = self.mixtures.fit(start, 1.0, steps=1)
        is_flat = (flat.labels_of(self.terrain.rows) == cut).mean() >= _SAME_LABELS
        return Clusters(k, flat) if is_flat else Clusters(k, None, cut)

    @cached_property
    def natural_k(self) -> int | None:
        """How many groups the table has; None if it has no clear number."""
        terrain, mixtures = self.terrain, self.mixtures
        if self._is_few_repeated_rows:
            return _far_apart(dummy_coded(mixtures.rows)[0])
        cut_k = terrain.graph.clearest_k(_MAX_CHOSEN) if terrain else None
        shape_k = cut_k if terrain and cut_k and terrain.may_cut(cut_k) else None
        first = shape_k or 2
        ks = {*range(first, max(_ALWAYS_TRIED, first + _TRIES_PAST_THE_CUT) + 1), cut_k or first}
        tried = self._path(sorted(k for k in ks if k <= len(mixtures.rows)), cut_k or first)
        ceiling = max((each.gain for each in tried), default=0.0)
        natural = [
            each
            for each in tried
            if each.gain > MOST * ceiling
            and mixtures.is_natural(each)
            # Without valleys, only the path beyond a k shows that it is the end.
            and (each.is_distinct or (each.gain > _NEARLY * ceiling and each is not tried[-1]))
        ]
        best = _most_telling(natural) if natural else None
        if shape_k and not (best and best.is_distinct and self._better_cut(best) is None):
            return shape_k
        return best.k if best and _is_an_answer(best, ceiling) else None

    def convenient_k(self) -> int:
        """A handful of segments, none tiny or giant: as many as a mixture pays for, or five."""
        mixtures = self.mixtures
        handful = [k for k in _HANDFUL if 2 * k <= len(mixtures.rows)]
        if not handful:
            return min(2, len(mixtures.rows))
        ks = range(2, min(_ALWAYS_TRIED, len(mixtures.rows)) + 1)
        best = max(map(mixtures.groups, ks), key=lambda each: each.gain / each.k**_THRIFT)
        if best.gain > MIN_GAIN and best.k in handful:
            handful.insert(0, best.k)
        return next((k for k in handful if mixtures.division(k).is_balanced), handful[0])

    def verdict(self, k: int) -> Verdict:
        mixtures, terrain = self.mixtures, self.terrain
        if self._is_few_repeated_rows:
            return Verdict.GROUPS
        is_shapely = terrain is not None and terrain.may_hold_shapes
        if terrain and is_shapely and terrain.graph.is_clear(k):
            return Verdict.GROUPS
        groups = mixtures.groups(k)
        is_natural = mixtures.is_natural(groups)
        if (is_natural or mixtures.division(k).is_distinct) and self._beats_one_cloud(groups):
            return Verdict.GROUPS
        # A k that suits the table badly is no sign that it has no clusters.
        cut_k = terrain.graph.clearest_k(_MAX_CHOSEN) if terrain else None
        if terrain and cut_k and terrain.graph.is_clear(cut_k):
            return Verdict.OVERLAP
        others = (each for each in dict.fromkeys((k, 2, 3, 5, 8)) if each <= len(mixtures.rows))
        for found in map(mixtures.groups, others):
            if _has_gap(found) and self._beats_one_cloud(found):
                return Verdict.OVERLAP
        return Verdict.CLOUD

    @property
    def _is_few_repeated_rows(self) -> bool:
        """Then each is a group, though a mixture sees only ties."""
        rows = self.mixtures.rows
        return len(rows) <= _ALWAYS_TRIED and rows.counts.min() >= MIN_ROWS

    def _path(self, ks: list[int], least: int) -> list[Mixture]:
        """The mixtures of these ks, up to where two in a row beyond `least` gain nothing more."""
        tried: list[Mixture] = []
        for k in ks:
            tried.append(self.mixtures.groups(k))
            best = max(tried, key=lambda each: each.gain)
            if k >= max(best.k + 2, least) and best.is_distinct and self.mixtures.is_natural(best):
                return tried
        return tried + self._many_groups(tried[-1]) if tried else []

    def _many_groups(self, found: Mixture) -> list[Mixture]:
        """Look further while groups stay distinct and more gain more; then merge the spare."""
        mixtures, start = self.mixtures, found
        while found.is_distinct and found.k < min(_MAX_CHOSEN, len(mixtures.rows) // 10):
            finer = mixtures.groups(min(int(_GROWTH * found.k), _MAX_CHOSEN))
            if finer.gain <= found.gain:
                break
            found = finer
        if found is start:
            return []
        merged = merge_down(mixtures.rows, found.outcome.sums, found.coupling)
        fits = (mixtures.fit(sums, found.coupling, 1) for sums in merged if len(sums) > start.k)
        return [mixtures.groups(max(fits, key=_thrifty_worth).k)]

    def _better_cut(self, mixture: Mixture) -> Array | None:
        terrain = self.terrain
        if not (terrain and terrain.may_cut(mixture.k)):
            return None
        graph = terrain.graph
        cut = graph.cut(mixture.k)
        assert cut is not None
        return (
            cut
            if graph.leak(mixture.labels_of(terrain.rows)) > _LEAKIER * graph.leak(cut)
            else None
        )

    def _better_ellipses(self, mixture: Mixture) -> Array | None:
        terrain, k = self.terrain, mixture.k
        if not (
            terrain and terrain.has_all_columns and terrain.is_smooth.sum() <= _MAX_ELLIPSE_COLUMNS
        ):
            return None
        if k > _MAX_ELLIPSES or mixture.outcome.overlap < _NO_OVERLAP:
            return None
        cut, points = terrain.graph.cut(k), terrain.rows.amounts.astype(float)
        flat = mixture.labels_of(terrain.rows)
        return (
            better_ellipses(points, flat, [] if cut is None else [cut])
            if flat.max() + 1 == k
            else None
        )

    def _beats_one_cloud(self, found: Mixture) -> bool:
        """Both keep all their covariances here, so that correlation earns nothing."""
        rows, fit = self.mixtures.rows, self.mixtures.fit
        cloud = fit(rows.sums(np.zeros(len(rows)), 1), 1.0, 1)
        return fit(found.outcome.sums, 1.0, 5).gain - cloud.gain > MIN_GAIN


def _far_apart(points: Array) -> int:
    """How many groups a few points make: each its own, unless some are far nearer than the rest."""
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    # The lengths of a minimum spanning tree's links are the distances of single linkage.
    is_joined, links = np.arange(len(points)) == 0, []
    while not is_joined.all():
        reach = np.where(is_joined, np.inf, distances[is_joined].min(axis=0))
        is_joined[reach.argmin()] = True
        links.append(reach.min())
    longest = np.sort(links)[::-1]
    is_fall = longest[:-1] > _FAR * longest[1:]
    return int(is_fall.argmax()) + 2 if is_fall.any() else len(points)


def _most_telling(natural: list[Mixture]) -> Mixture:
    """Distinct clusters, if they gain nearly as much: chance alone pays a little for a split."""
    # With one covariance for all, slices of a loose group pay too, though they part nothing new.
    most_distinct = max((each.k for each in natural if each.is_distinct), default=0)
    natural = [each for each in natural if each.is_distinct or _parts(each, _DIP) > most_distinct]
    best = max(natural, key=_thrifty_worth)
    nearly = (each for each in natural if each.gain >= _NEARLY * best.gain and each.is_distinct)
    return max(nearly, key=_thrifty_worth, default=best)


def _is_an_answer(found: Mixture, ceiling: float) -> bool:
    """Two or three groups that leave a continuum undivided are real, but not enough."""
    if found.k > _FEW:
        return True
    is_weak = found.k == 2 and found.gain < _NEARLY * ceiling and found.valleys.max() > _WIDE_GAP
    return not (is_weak or found.sets_a_value_apart)


def _thrifty_worth(found: Mixture) -> float:
    return float(found.worth / (found.k**_THRIFT if found.worth > 0 else 1))


def _has_gap(found: Mixture) -> bool:
    """Whether deep valleys part some clusters from all the others."""
    return _parts(found, _GAP) > 1


def _parts(found: Mixture, depth: float) -> int:
    """How many groups remain when clusters with no such valley between them are joined."""
    is_joined = (found.valleys >= depth) | np.eye(found.k, dtype=bool)
    parts = np.arange(found.k)
    while not np.array_equal(
        joined := roots(np.where(is_joined, parts, found.k).min(axis=1)), parts
    ):
        parts = joined
    return len(np.unique(parts))
