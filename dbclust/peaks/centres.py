"""From the decision graph to centres and labels. This is cheap, so a graph can be cut again."""

import numpy as np

from ..errors import DbclustError
from ..limits import MOST_CLUSTERS
from ..rows import Array
from .graph import DecisionGraph

_MOST_AUTOMATIC_CLUSTERS = 50


def by_gamma(graph: DecisionGraph, count: int) -> Array:
    """The top rows by gamma. The densest, which can follow no other row, always leads."""
    gamma = graph.density * graph.delta
    gamma[graph.parent == np.arange(len(gamma))] = np.inf
    count = min(count, len(gamma))
    leading = np.flatnonzero(gamma >= np.partition(gamma, -count)[-count])
    return leading[np.lexsort((-graph.delta[leading], -gamma[leading]))[:count]]


def knee(graph: DecisionGraph, counts: Array) -> int:
    order = by_gamma(graph, _MOST_AUTOMATIC_CLUSTERS + 1)
    most = int(min(_MOST_AUTOMATIC_CLUSTERS, max(np.sqrt(counts.sum()), 2), len(order) - 1))
    if most < 2:
        return len(order)
    gamma = np.maximum((graph.density * graph.delta)[order[1 : most + 1]], 1e-300)
    return int(np.argmax(gamma[:-1] / gamma[1:])) + 2


def above_thresholds(graph: DecisionGraph, rho_min: float, delta_min: float) -> Array:
    order = by_gamma(graph, len(graph.delta))
    centres = order[(graph.density[order] >= rho_min) & (graph.delta[order] >= delta_min)]
    if not len(centres):
        raise DbclustError(
            f"No row has rho >= {rho_min:g} and delta >= {delta_min:g}: the greatest are "
            f"{graph.density.max():.4g} and {graph.delta.max():.4g}. Lower rho_min or delta_min."
        )
    if len(centres) > MOST_CLUSTERS:
        raise DbclustError(
            f"{len(centres):,} rows pass rho_min and delta_min, and the limit is "
            f"{MOST_CLUSTERS:,} clusters. Raise them."
        )
    return centres if centres[0] == order[0] else np.r_[order[0], centres]


def follow_parents(parent: Array, centres: Array) -> Array:
    """Each row takes the label of its nearest denser row."""
    ancestor = parent.copy()
    ancestor[centres] = centres
    while not np.array_equal(further := ancestor[ancestor], ancestor):
        ancestor = further
    label_of = np.zeros(len(parent), np.int32)
    label_of[centres] = np.arange(len(centres))
    return np.asarray(label_of[ancestor])
