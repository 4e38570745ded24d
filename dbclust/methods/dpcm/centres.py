"""From the decision graph to centres and labels. This is cheap, so a graph can be cut again."""

import numpy as np

from ...core.errors import DbclustError
from ...core.limits import MAX_CLUSTERS
from ...core.rows import Array
from ..structure.graph import roots
from .graph import DecisionGraph

_MAX_AUTOMATIC_CLUSTERS = 50
_SHARP_FALL = np.log(1.5)
_PARSIMONY = 0.2
_CLEAR_LEAD = 1.25  # enough to see in a plot


def by_gamma(graph: DecisionGraph, count: int) -> Array:
    """The top rows by gamma. The densest, which can follow no other row, always leads."""
    gamma = graph.density * graph.delta
    gamma[graph.parent == np.arange(len(gamma))] = np.inf
    count = min(count, len(gamma))
    leading = np.flatnonzero(gamma >= np.partition(gamma, -count)[-count])
    return leading[np.lexsort((-graph.delta[leading], -gamma[leading]))[:count]]


def knee(graph: DecisionGraph, counts: Array) -> int:
    """The k after which sorted gamma falls most.

    A small cluster has a low gamma but a large delta, so a sharp fall in delta counts too. Of
    nearly equal falls the earlier wins.
    """
    order = by_gamma(graph, _MAX_AUTOMATIC_CLUSTERS + 1)
    most = int(min(_MAX_AUTOMATIC_CLUSTERS, max(np.sqrt(counts.sum()), 2), len(order)))
    if most < 2:
        return 1
    delta, gamma = graph.delta[order], (graph.density * graph.delta)[order]
    # Where a few rows repeat throughout the table, each of them may be a cluster.
    delta, gamma = np.r_[delta, delta[-1]][: most + 1], np.r_[gamma, gamma[-1] / 3][: most + 1]
    log_delta, log_gamma = (
        np.log(np.maximum(each, 1e-4 * each[0] + 1e-300)) for each in (delta, gamma)
    )
    gamma_falls = log_gamma[1:-1] - log_gamma[2:]
    delta_falls = np.minimum.accumulate(log_delta)[1:-1] - log_delta[2:]
    ks = np.arange(2, most + 1)
    scores = gamma_falls + np.maximum(delta_falls - _SHARP_FALL, 0) - _PARSIMONY * np.log(ks)
    return int(ks[scores.argmax()])


def above_thresholds(graph: DecisionGraph, rho_min: float, delta_min: float) -> Array:
    order = by_gamma(graph, len(graph.delta))
    centres = order[(graph.density[order] >= rho_min) & (graph.delta[order] >= delta_min)]
    if not len(centres):
        raise DbclustError(
            f"No row has rho >= {rho_min:g} and delta >= {delta_min:g}: the greatest are "
            f"{graph.density.max():.4g} and {graph.delta.max():.4g}. Lower rho_min or delta_min."
        )
    if len(centres) > MAX_CLUSTERS:
        raise DbclustError(
            f"{len(centres):,} rows pass rho_min and delta_min, and the limit is "
            f"{MAX_CLUSTERS:,} clusters. Raise them."
        )
    return centres if centres[0] == order[0] else np.r_[order[0], centres]


def with_leading_centres(graph: DecisionGraph, centres: Array) -> DecisionGraph:
    """Each centre's delta raised as far as it must be to lead every other row in gamma and delta.

    Along a ring, or in a large cluster beside a small one, plain distances rank other rows higher.
    """
    density, delta = graph.density, graph.delta.copy()
    others = np.delete(np.arange(len(delta)), centres)
    rivals = others[density[others] >= density[centres].min()]
    gamma = (density * delta)[others].max(initial=0)
    needed = np.maximum(gamma / density[centres], delta[rivals].max(initial=0))
    delta[centres] = np.maximum(delta[centres], _CLEAR_LEAD * needed)
    return graph._replace(delta=delta)


def follow_parents(parent: Array, centres: Array) -> Array:
    """Each row takes the label of its nearest denser row."""
    stopped = parent.copy()
    stopped[centres] = centres
    label_of = np.zeros(len(parent), np.int32)
    label_of[centres] = np.arange(len(centres))
    return np.asarray(label_of[roots(stopped)])
