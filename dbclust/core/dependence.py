"""How strongly each pair of binned columns depends on the other."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from .. import udfs
from .rows import Array
from .work import Work, ranges

_COLUMNS_PER_TASK = 16


class Dependence(NamedTuple):
    deviates: Array  # per pair, a standard normal deviate against independence
    information: Array  # per pair, the mutual information beyond what chance gives
    entropies: Array  # per column


def measure_dependence(columns: Iterable[Array], counts: Array, work: Work) -> Dependence:
    """Each column holds at most 256 distinct bins. The counts are taken as evidence."""
    bins = np.array([np.unique(each, return_inverse=True)[1] for each in columns], np.uint8)
    total = counts.sum()
    shares = counts / total
    margins = np.array([np.bincount(column, shares, int(bins.max()) + 1) for column in bins])
    statistics = np.zeros((2, len(bins), len(bins)))

    def compare(span: tuple[int, int]) -> None:
        for column in range(*span):
            found = udfs.dependence.with_earlier_columns(bins, shares, margins, column)
            statistics[:, column, :column] = statistics[:, :column, column] = found

    list(work.map(compare, ranges(len(bins), _COLUMNS_PER_TASK)))
    pearson, information = statistics
    spare_bins = (margins > 0).sum(axis=1) - 1
    freedom = np.maximum(np.outer(spare_bins, spare_bins), 1)
    # Each of the two tests overstates on sparse tables of its own kind.
    statistic = total * np.minimum(pearson, 2 * information)
    spread = 2 / (9 * freedom)  # Wilson and Hilferty's approximation
    return Dependence(
        (np.cbrt(statistic / freedom) - 1 + spread) / np.sqrt(spread),
        information - freedom / (2 * total),
        -(margins * np.log(np.where(margins > 0, margins, 1))).sum(axis=1),
    )
