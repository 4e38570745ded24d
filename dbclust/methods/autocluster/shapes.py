"""Clusters that flat borders cannot draw: a cut of the neighbour graph, if clearly cleaner."""

from typing import NamedTuple

import numpy as np

from ...core.rows import Array, Rows
from ...core.work import Work
from .columns import MIN_VARIANCE, Columns, Recoded
from .graph import NEIGHBOURS, Graph
from .mixture import improve, totals_of_labels
from .search import MAX_CHOSEN

_MAX_COLUMNS = 6  # in more, neighbours say little about density
_FEW_TIES = 1.5 * MIN_VARIANCE
_VALLEY = 1.05  # how much sparser than the inside a clean border is
_DEEP_VALLEY = 1.5  # uniform noise reaches 1.3
_CLEAR_LEAD = 2.0
_THIN = 1e-3  # the variance across a line, over that along it
_MIN_LEAK = 1e-3  # of one row's links; small, so that no link at all stands out from a few


class Shape(NamedTuple):
    columns: Columns
    points: Array
    labels: Array
    loyalty: Array
    is_beyond_chance: bool


def better_shape(
    rows: Rows,
    columns: Columns,
    piles: Array,
    has_signal: Array,
    rival: Array,
    k: int | None,
    work: Work,
) -> Shape | None:
    """`rival` is the mixture's label for each row, and `piles` are its piles."""
    is_smooth = np.zeros_like(has_signal)
    is_smooth[: columns.numeric_count] = columns.floors < _FEW_TIES
    is_used = has_signal if has_signal.sum() >= 2 else is_smooth
    if not 2 <= is_used.sum() <= _MAX_COLUMNS or (has_signal & ~is_smooth).any():
        return None
    columns = _stretched(columns.keep(is_used))
    # Filled gaps would string lines of rows from one cluster to the next.
    values = rows.numbers[:, columns.recoding.numeric]
    is_whole = (values != piles[is_used[: len(piles)]]).all(axis=1)
    points, first = np.unique(columns.recode(rows).numbers[is_whole], axis=0, return_index=True)
    if len(points) < 5 * NEIGHBOURS or _is_line(points):
        return None
    graph = Graph.of(points)
    rival = np.unique(rival[is_whole][first], return_inverse=True)[1]
    if k:
        labels = _cut_in_k(graph, rival, k, work)
    else:
        labels = _clearest_cut(graph, rival, work)
        if labels is not None and _has_flat_borders(points, labels, columns, work):
            return None
    if labels is None:
        return None
    is_beyond_chance = _is_clean(graph, labels, _VALLEY if has_signal.any() else _DEEP_VALLEY)
    return Shape(columns, points, labels, graph.loyalty(labels), is_beyond_chance)


def _is_line(points: Array) -> bool:
    """Chance gaps break a line, and flat borders can draw any real ones."""
    *others, widest = np.linalg.eigvalsh(np.cov(points.T))
    return bool(sum(others) < _THIN * widest)


def _stretched(columns: Columns) -> Columns:
    """With the weights in the curves, where distances see them."""
    curves = {
        column: curve._replace(heights=curve.heights * np.sqrt(weight))
        for (column, curve), weight in zip(columns.curves.items(), columns.weights, strict=True)
    }
    return Columns(curves, {}, np.ones(len(curves)))


def _cut_in_k(graph: Graph, rival: Array, k: int, work: Work) -> Array | None:
    labels = graph.cuts(k, work).get(k)
    if labels is None:
        return None
    lead = _CLEAR_LEAD if _is_clean(graph, labels) else _CLEAR_LEAD**2
    leak, rival_leak = (graph.leaks(each)[each].mean() for each in (labels, rival))
    return labels if lead * leak < rival_leak else None


def _clearest_cut(graph: Graph, rival: Array, work: Work) -> Array | None:
    """The clean cut after which the worst leak jumps most."""
    if np.median(graph.valleys(rival, 0.25)) > _DEEP_VALLEY:  # its clusters are peaks already
        return None
    cuts = graph.cuts(MAX_CHOSEN, work)
    worst = {k: graph.leaks(labels).max() + _MIN_LEAK / len(labels) for k, labels in cuts.items()}
    jumps = {k: worst[k + 1] / worst[k] for k in cuts if k + 1 in cuts}
    clear = [k for k in jumps if jumps[k] >= _CLEAR_LEAD and _is_clean(graph, cuts[k])]
    return cuts[max(clear, key=jumps.__getitem__)] if clear else None


def _is_clean(graph: Graph, labels: Array, depth: float = _VALLEY) -> bool:
    is_large = np.bincount(labels).min() > 2 * NEIGHBOURS
    return bool(is_large and graph.valleys(labels).min() > depth)


def _has_flat_borders(points: Array, labels: Array, columns: Columns, work: Work) -> bool:
    rows = Recoded(points, np.empty((len(points), 0), np.uint32), np.ones(len(points)), columns)
    flat = improve(rows, totals_of_labels(rows, labels, labels.max() + 1), work, steps=1)
    return bool((flat.labels(rows) == labels).mean() > 0.99)
