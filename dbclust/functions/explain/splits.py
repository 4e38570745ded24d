"""The best single condition for some rows: found on histograms, then settled on exact values."""

from collections.abc import Callable

import numpy as np

from ... import udfs
from ...core.binning import bins_of, quantile_edges
from ...core.caching import cached_property
from ...core.rows import Array, cross_table
from .attributes import Levels, Numbers, Places, Tags, heaviest, places_among
from .conditions import Among, Holds
from .cuts import by_presence, cut_scores, lines_of, settle, settle_arc
from .goals import TIE, Goal, Split, both_sides
from .labelled import LabelledRows

_BINS = 128  # the last is for missing numbers, and for the levels too rare to have a bin
_SETTLED = 3  # columns whose bins promise most, and whose exact values are then tried
_WINDOW = 3  # bins on each side of the best, whose values are tried
_LEADING_CLASSES = 8  # levels are ranked by their share of each of this many classes
_PRIOR = 1e-3  # of the rows, so that a pure level of one row does not outrank a large one
_MAX_TAGS = 256  # the commonest among the rows at hand: a rarer one selects too few


class Splitter:
    def __init__(self, labelled: LabelledRows) -> None:
        self._labelled = labelled
        attributes = labelled.attributes
        numbers = [each for each in attributes if isinstance(each, Numbers)]
        for each in attributes:
            numbers += each.degrees if isinstance(each, Places) else ()
        self._lines = [line for each in numbers for line in lines_of(each)]
        self._sets = [each for each in attributes if isinstance(each, Levels)]
        self._binned = [
            heaviest(each.codes, labelled.members.balanced, _BINS - 1) for each in self._sets
        ]
        self._tags = [each for each in attributes if isinstance(each, Tags)]
        self._names = [each.on.name for each in self._lines] + [each.name for each in self._sets]

    @cached_property
    def _bins(self) -> Array:
        weights = self._labelled.members.balanced
        bins = np.full((len(self._names), len(weights)), _BINS - 1, np.uint8)
        for at, line in enumerate(self._lines):
            values = line.values(slice(None))
            if len(present := np.flatnonzero(~np.isnan(values))):
                edges = quantile_edges(values[present], weights[present], _BINS - 1)
                bins[at, present] = bins_of(edges, values[present])
        for at, (each, binned) in enumerate(zip(self._sets, self._binned, strict=True)):
            bins[len(self._lines) + at] = places_among(each, binned, _BINS - 1)
        return np.ascontiguousarray(bins.T)

    def best(self, goal: Goal, may_use: Callable[[str], bool] = lambda name: True) -> Split | None:
        """None if no column that it may use parts the rows."""
        total = np.bincount(goal.classes, goal.weights, 2)
        if not total.any():
            return None
        table = udfs.histograms.histograms(
            self._bins, goal.rows, goal.classes, goal.weights, len(total), _BINS
        )
        allowed = np.array(list(map(may_use, self._names)), bool)
        lines, sets = np.split(np.flatnonzero(allowed), [allowed[: len(self._lines)].sum()])
        found = self._best_levels(goal, table[:, sets], total, sets)
        found += self._best_limits(goal, table[:, lines], total, lines)
        for tags in self._tags:
            found += _best_tags(goal, tags, total) if may_use(tags.name) else []
        return max(found, key=lambda each: each.score, default=None)

    def _best_levels(self, goal: Goal, table: Array, total: Array, places: Array) -> list[Split]:
        """The best sets are the levels that hold most, or least, of some class (Breiman, 1984)."""
        used = np.flatnonzero(table[:, :, :-1].any(axis=(0, 1)))
        if not len(used):
            return []
        table = table[:, :, : used[-1] + 1]
        rows, prior = table.sum(axis=0), _PRIOR * total.sum()
        leading = np.argsort(-total, kind="stable")[: _LEADING_CLASSES if len(total) > 2 else 1]
        usual = (total / total.sum())[leading, None, None]
        shares = (table[leading] + prior * usual) / (rows + prior)
        ranks = np.where(rows > 0, np.concatenate([-shares, shares]), np.inf)
        orders = np.argsort(ranks, axis=2, kind="stable")[:, :, : goal.most_levels]
        taken = table[:, np.arange(len(places))[:, None], orders]
        scores = both_sides(goal, taken.cumsum(axis=3), total)
        scores -= goal.level_cost * np.arange(orders.shape[2])
        scores[1] -= TIE / 2
        side, order, at, last = np.unravel_index(scores.argmax(), scores.shape)
        if not np.isfinite(scores.max()):
            return []
        which = places[at] - len(self._lines)
        codes = self._binned[which][orders[order, at, : last + 1]]
        condition = Among(self._sets[which], frozenset(codes.tolist()), bool(side))
        return [Split(float(scores.max()), condition)]

    def _best_limits(self, goal: Goal, table: Array, total: Array, places: Array) -> list[Split]:
        if not len(places):
            return []
        below, missing = table[:, :, :-1].cumsum(axis=2), table[:, :, -1:]
        scores = cut_scores(goal, below, missing, total).max(axis=(0, 1))
        found = []
        for at in np.argsort(-scores.max(axis=1), kind="stable")[:_SETTLED]:
            filled = np.flatnonzero(table[:, at, :-1].any(axis=0))
            if not len(filled):
                continue
            middle = int(scores[at, filled].argmax())
            window = filled[max(middle - _WINDOW, 0) : middle + _WINDOW + 1]
            bins = self._bins[goal.rows, places[at]]
            near = np.flatnonzero((bins >= window[0]) & (bins <= window[-1]))
            before = table[:, at, : window[0]].sum(axis=1)
            line = self._lines[places[at]]
            split = settle(goal, line, near, before, missing[:, at], total)
            found += [settle_arc(goal, line, split, missing[:, at], total)] if split else []
            if split is None or missing[:, at].any():
                found += by_presence(goal, line.on, missing[:, at], total)
        return found


def _best_tags(goal: Goal, tags: Tags, total: Array) -> list[Split]:
    """For rows that hold some of the tags, and for rows that hold none: add tags greedily."""
    place = np.full(len(tags.points), -1)
    place[goal.rows] = np.arange(len(goal.rows))
    pairs = np.flatnonzero(place[tags.rows] >= 0)
    if not len(pairs):
        return []
    common = heaviest(tags.codes[pairs], goal.weights[place[tags.rows[pairs]]], _MAX_TAGS)
    pairs = pairs[np.isin(tags.codes[pairs], common)]
    found = []
    for side in (0, 1):
        rows, codes = place[tags.rows[pairs]], np.searchsorted(common, tags.codes[pairs])
        inside, best = np.zeros((len(total), 1)), -np.inf
        chosen: list[int] = []
        while len(rows) and len(chosen) < goal.most_levels:
            shape = (len(total), len(common))
            more = inside + cross_table(goal.classes[rows], codes, goal.weights[rows], shape)
            scores = (
                both_sides(goal, more, total)[side] - goal.level_cost * len(chosen) - TIE * side
            )
            if scores[at := int(scores.argmax())] <= best:
                break
            inside, best = more[:, [at]], float(scores[at])
            chosen.append(int(common[at]))
            is_left = ~np.isin(rows, rows[codes == at])
            rows, codes = rows[is_left], codes[is_left]
        found += [Split(best, Holds(tags, frozenset(chosen), bool(side)))] if chosen else []
    return found
