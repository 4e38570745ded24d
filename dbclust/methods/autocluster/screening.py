"""Which columns carry a sign of clusters, and which only repeat another."""

from typing import NamedTuple

import numpy as np

from ...core.dependence import measure_dependence
from ...core.rows import Array, quantiles
from ...core.work import Work
from .columns import Recoded

_MAX_BINS = 8
_COPIED = 0.9  # the share of a copy's entropy that another column explains
# The fit is cubic in both.
_MAX_NUMBERS = 150
_MAX_CELLS = 800


class Screen(NamedTuple):
    """Flags per column, numbers first."""

    has_signal: Array  # it is related to another column, or its histogram has a valley
    is_copy: Array
    is_surplus: Array  # there is no room for it

    @property
    def is_used(self) -> Array:
        return np.asarray(~(self.is_copy | self.is_surplus))


def screen_columns(rows: Recoded, work: Work) -> Screen:
    bins = _binned(rows)
    deviates, information, entropies = measure_dependence(bins, rows.counts, work)
    is_related = deviates > np.sqrt(2 * np.log(25 * len(bins) ** 2))
    is_copy = _copies(rows, is_related, information > _COPIED * entropies[:, None], entropies)
    has_signal = is_related.any(axis=1)
    for at, column in enumerate(rows.numbers.T):
        has_signal[at] |= has_valley(column, rows.counts)
    strength = (has_signal + (deviates.clip(0) ** 2).mean(axis=1)) * rows.columns.weights
    return Screen(has_signal, is_copy, _surplus(rows, strength, is_copy))


def has_valley(column: Array, counts: Array) -> bool:
    values, which = np.unique(column, return_inverse=True)
    # Clipping and zeros pile rows up at the ends, and filled gaps at one value between.
    values, mass = values[1:-1], np.bincount(which, counts)[1:-1]
    for bins in (6, 12, 24):
        if len(values) < 2 * bins:
            break
        places = ((values - values[0]) / np.ptp(values) * bins).astype(int).clip(0, bins - 1)
        height = np.bincount(places, np.minimum(mass, np.sort(mass)[-2]), bins)
        rim = np.minimum(np.maximum.accumulate(height), np.maximum.accumulate(height[::-1])[::-1])
        if ((height < 0.4 * rim) & (rim - height > 4 * np.sqrt(rim + height))).any():
            return True
    return False


def _binned(rows: Recoded) -> list[Array]:
    count = int(np.clip(np.sqrt(rows.total / 10), 2, _MAX_BINS))
    cuts = np.arange(1, count) / count
    numbers = [np.searchsorted(quantiles(each, rows.counts, cuts), each) for each in rows.numbers.T]
    return [*numbers, *rows.cells.T]


def _copies(rows: Recoded, is_related: Array, is_explained: Array, entropies: Array) -> Array:
    """One fact stored twice would capture the mixture, which takes categories as independent."""
    weights = rows.columns.weights
    is_copy = np.zeros(len(entropies), bool)
    for column in np.argsort(entropies, kind="stable"):
        if column >= rows.columns.numeric_count:
            originals = ~is_copy & (weights >= weights[column])
            is_copy[column] = (is_related[column] & is_explained[column] & originals).any()
    # When many columns agree that closely, their agreement is the cluster structure.
    return np.asarray(is_copy & (3 * is_copy.sum() <= is_related.any(axis=1).sum()))


def _surplus(rows: Recoded, strength: Array, is_copy: Array) -> Array:
    split = rows.columns.numeric_count
    costs = np.r_[np.ones(split), rows.columns.recoding.cell_counts] * ~is_copy
    is_surplus = np.zeros(len(costs), bool)
    for part, room in (slice(split), _MAX_NUMBERS), (slice(split, None), _MAX_CELLS):
        order = np.argsort(-strength[part], kind="stable")
        is_surplus[part][order] = np.cumsum(costs[part][order]) > room
    return np.asarray(is_surplus & ~is_copy)
