"""Cutting a numeric column into a few bins."""

import numpy as np

from .rows import Array


def quantile_edges(values: Array, counts: Array, bins: int) -> Array:
    """Distinct values of the column that part it into about that many equally full bins."""
    order = np.argsort(values)
    running = np.cumsum(counts[order])
    places = np.searchsorted(running, running[-1] * np.arange(1, bins) / bins)
    return np.unique(values[order[places]])


def bins_of(edges: Array, values: Array) -> Array:
    """Each value's bin, from 0 to `len(edges)`. A bin ends with its edge."""
    return np.asarray(np.searchsorted(edges, values))


def bins_with_ties(edges: Array, values: Array) -> Array:
    """From 0 to `2 * len(edges)`: a value on an edge, as common values are, is a bin of its own."""
    return np.asarray(bins_of(edges, values) + np.searchsorted(edges, values, "right"))
