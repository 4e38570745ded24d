"""Categorical columns that would split a table although they are related to no other column."""

import numpy as np

from .. import udfs
from ..core.binning import bins_with_ties, quantile_edges
from ..core.dependence import measure_dependence
from ..core.rows import Array, Rows
from ..core.work import Work

_MAX_ROWS = 5_000
_MAX_COMPARISONS = 400_000_000
_ROWS_IF_WIDE = 600
_MIN_ROWS = 40  # fewer cannot show that a column is unrelated
_NUMBER_BINS = 8
_MAX_LEVELS = 24
_SIGNIFICANT = 3.5  # standard normal deviates, for one comparison
_PAIRS = 10_000
_NEAR = 0.015  # the share of pairs that are near neighbours
_SPLITTING = 0.8
_NEGLIGIBLE = 0.01  # mutual information


def unrelated_categories(rows: Rows, random: np.random.Generator, work: Work) -> Array:
    """A flag per categorical column. None is set if no column would be left."""
    categories, numbers = rows.codes.shape[1], rows.numbers.shape[1]
    if not categories or rows.evidence.sum() < _MIN_ROWS:
        return np.zeros(categories, bool)
    affordable = max(_MAX_COMPARISONS // (categories + numbers) ** 2, _ROWS_IF_WIDE)
    rows = rows.evidence_sample(min(affordable, _MAX_ROWS), random)
    counts = rows.counts
    binned = [
        *np.minimum(rows.codes.T, _MAX_LEVELS - 1),
        *(_bins(each, counts) for each in rows.numbers.T),
    ]
    threshold = np.sqrt(_SIGNIFICANT**2 + 2 * np.log(len(binned)))
    deviates, information, _ = measure_dependence(binned, counts, work)
    unrelated = ~((deviates > threshold) & (information > _NEGLIGIBLE))[:categories].any(axis=1)
    if not unrelated.any() or (unrelated.all() and not numbers):
        return np.zeros(categories, bool)
    # Columns that weigh less than the distance between near neighbours cannot part them.
    weight = rows.space.mismatch_weights[unrelated].sum()
    return np.asarray(unrelated & (weight > _SPLITTING * _neighbour_distance(rows, random)))


def _neighbour_distance(rows: Rows, random: np.random.Generator) -> float:
    first, second = random.integers(len(rows), size=(2, _PAIRS))
    distances = udfs.distance.pair_distances(rows.exact, first, second)[first != second]
    return float(np.quantile(distances, _NEAR)) if len(distances) else 0.0


def _bins(values: Array, counts: Array) -> Array:
    return bins_with_ties(quantile_edges(values, counts, _NUMBER_BINS), values)
