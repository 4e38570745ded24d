"""From a partition to its moments, and from costs to a partition."""

from collections.abc import Iterator

import numpy as np

from ... import udfs
from ...core.rows import Array
from ...core.work import Work, ranges
from ...udfs.coded import Coded, Costs, Moments

_TERMS_PER_CALL = 100_000_000  # so that a kernel returns in time to answer Ctrl-C
_TERMS_PER_VISIT = 8  # the fixed cost of pricing a row in a cluster


def pricing_terms(numbers: Array, cells: Array, k: int) -> int:
    """The work of pricing one row in every cluster."""
    return int(k * (numbers.shape[1] + cells.shape[1] + _TERMS_PER_VISIT))


def row_blocks(numbers: Array, cells: Array, k: int, work: Work | None) -> Iterator[slice]:
    size = max(1, _TERMS_PER_CALL // pricing_terms(numbers, cells, k))
    for start, stop in ranges(len(numbers), size):
        if work:
            work.check()
        yield slice(start, stop)


def empty_moments(coded: Coded, k: int) -> Moments:
    numeric, cells = (k, len(coded.number_scales)), (k, len(coded.cell_scales))
    return Moments(np.zeros(k), np.zeros(numeric), np.zeros(numeric), np.zeros(cells))


def moments_of(coded: Coded, labels: Array, k: int) -> Moments:
    moments = empty_moments(coded, k)
    udfs.moments.sum_rows(coded, labels, moments)
    return moments


def cheapest(
    numbers: Array, cells: Array, costs: Costs, work: Work | None = None
) -> tuple[Array, Array]:
    """Each row's cheapest cluster, and its cost there."""
    k = len(costs.base)
    labels, least = np.empty(len(numbers), np.int32), np.empty(len(numbers))
    for block in row_blocks(numbers, cells, k, work):
        udfs.pricing.cheapest_clusters(
            numbers[block], cells[block], costs, labels[block], least[block], np.empty(k)
        )
    return labels, least


def partition(coded: Coded, costs: Costs, work: Work) -> Array:
    """The rows' cheapest clusters, with none left empty."""
    return _filled(cheapest(coded.numbers, coded.cells, costs, work)[0], len(costs.base))


def equal_cuts(coded: Coded, key: Array, k: int) -> Array:
    """Cut the rows, in the order of `key`, into k clusters of equal size."""
    order = np.argsort(key, kind="stable")
    counts = coded.counts[order]
    labels = np.empty(len(order), np.int32)
    labels[order] = np.minimum((np.cumsum(counts) - counts / 2) * k / counts.sum(), k - 1)
    return _filled(labels, k)


def _filled(labels: Array, k: int) -> Array:
    udfs.moments.fill_empty(labels, np.empty(k, np.int64))
    return labels
