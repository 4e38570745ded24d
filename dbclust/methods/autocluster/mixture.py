"""Fitting a latent-class mixture by expectation and maximisation.

Numbers are Gaussian with one covariance for all clusters, and categories are independent within
a cluster. So is a number with a pile, on the rows that are off it. A column's weight tempers its
term in the likelihood.
"""

from typing import NamedTuple

import numpy as np

from ... import udfs
from ...core.rows import Array, cross_table
from ...core.work import Work, ranges
from .columns import Recoded

_SHRINKAGE = 0.2  # of covariances towards 0
_CONVERGED = 1e-4  # nats a row
_NO_ROWS = 1e-9
_TERMS_PER_CHECK = 20_000_000


class Estimate(NamedTuple):
    mixture: "udfs.mixture.Mixture"
    totals: "udfs.mixture.Totals"  # of the rows, under that mixture
    likelihood: float  # its log, per row, up to a constant

    @property
    def k(self) -> int:
        return len(self.totals.sizes)

    @property
    def is_full(self) -> bool:
        """Whether every cluster is the likeliest for some row."""
        return bool(self.totals.wins.all())

    @property
    def overlap(self) -> float:
        """The mean entropy of a row's chances."""
        return float(self.totals.logs[1] / self.totals.sizes.sum())

    def labels(self, rows: Recoded) -> Array:
        return udfs.mixture.classify(self.mixture, rows.numbers, rows.cells)[0]


def totals_of_labels(rows: Recoded, labels: Array, k: int) -> "udfs.mixture.Totals":
    totals = _empty_totals(rows, k)
    totals.sizes[:] = totals.wins[:] = np.bincount(labels, rows.counts, k)
    for column, values in enumerate(rows.numbers.T):
        totals.numbers[column] = np.bincount(labels, values * rows.counts, k)
    for cells in rows.cells.T:
        totals.cells[:] += cross_table(cells, labels, rows.counts, (len(totals.cells), k))
    return totals


def totals_of_mixture(
    rows: Recoded, mixture: "udfs.mixture.Mixture", work: Work
) -> "udfs.mixture.Totals":
    k = len(mixture.bias)
    totals = _empty_totals(rows, k)
    size = _TERMS_PER_CHECK // (k * (len(rows.columns.weights) + 10))
    for span in ranges(len(rows.counts), size):
        work.check()
        part = slice(*span)
        udfs.mixture.accumulate(
            mixture, rows.numbers[part], rows.cells[part], rows.counts[part], totals
        )
    return totals


def improve(
    rows: Recoded,
    totals: "udfs.mixture.Totals",
    work: Work,
    steps: int = 30,
    shrinkage: float = _SHRINKAGE,
) -> Estimate:
    likelihood = -np.inf
    for _ in range(steps):
        mixture, shared_term = _maximise(rows, totals, shrinkage)
        totals = totals_of_mixture(rows, mixture, work)
        before, likelihood = likelihood, totals.logs[0] / rows.total + shared_term
        if abs(likelihood - before) < _CONVERGED:
            break
    return Estimate(mixture, totals, likelihood)


def one_cluster(rows: Recoded, work: Work, shrinkage: float = _SHRINKAGE) -> Estimate:
    totals = totals_of_labels(rows, np.zeros(len(rows.counts), np.int64), 1)
    return improve(rows, totals, work, 1, shrinkage)


def merge_down(rows: Recoded, totals: "udfs.mixture.Totals", k: int) -> "udfs.mixture.Totals":
    """Join clusters until k are left, each time the two that lose least likelihood."""
    precision = np.linalg.inv(_within(rows, totals, _SHRINKAGE))
    cell_weights, split = rows.columns.cell_weights, 1 + rows.columns.numeric_count
    sums = np.vstack([totals.sizes + _NO_ROWS, totals.numbers, totals.cells])

    def as_totals(sums: Array) -> "udfs.mixture.Totals":
        return totals._replace(sizes=sums[0], numbers=sums[1:split], cells=sums[split:])

    def worth(sums: Array) -> Array:
        sizes, numbers, cells, *_ = joined = as_totals(sums)
        of_numbers = (numbers * (precision @ _means(rows, joined))).sum(axis=0) / 2
        of_cells = cell_weights @ (cells * np.log(cells / sizes + 1e-300))
        return np.asarray(of_numbers + of_cells + sizes * np.log(sizes))

    def losses_with(cluster: int) -> Array:
        losses = worths[cluster] + worths - worth(sums + sums[:, [cluster]])
        return np.where(is_left & (np.arange(len(losses)) != cluster), losses, np.inf)

    worths, is_left = worth(sums), np.ones(len(totals.sizes), bool)
    losses = np.array([losses_with(cluster) for cluster in range(len(worths))])
    while is_left.sum() > k:
        kept, gone = divmod(int(losses.argmin()), len(losses))
        sums[:, kept] += sums[:, gone]
        worths, is_left[gone] = worth(sums), False
        losses[gone] = losses[:, gone] = np.inf
        losses[kept] = losses[:, kept] = losses_with(kept)
    return as_totals(np.ascontiguousarray(sums[:, is_left]))


def _empty_totals(rows: Recoded, k: int) -> "udfs.mixture.Totals":
    return udfs.mixture.empty_totals(rows.columns.numeric_count, len(rows.cell_shares), k)


def _means(rows: Recoded, totals: "udfs.mixture.Totals") -> Array:
    present = np.tile(totals.sizes, (rows.columns.numeric_count, 1))
    present[rows.columns.has_pile] = totals.cells[rows.columns.off_pile_cells]
    return np.asarray(totals.numbers / (present + _NO_ROWS))


def _within(rows: Recoded, totals: "udfs.mixture.Totals", shrinkage: float) -> Array:
    """The covariance within clusters. A column of little weight gets a wide variance."""
    columns = rows.columns
    within = rows.scatter - totals.numbers @ _means(rows, totals).T / rows.total
    variances = within.diagonal() / rows.present_shares + columns.floors
    within *= (1 - shrinkage) * np.outer(~columns.has_pile, ~columns.has_pile)
    np.fill_diagonal(within, variances / columns.weights[: columns.numeric_count])
    return np.asarray(within)


def _maximise(
    rows: Recoded, totals: "udfs.mixture.Totals", shrinkage: float
) -> tuple["udfs.mixture.Mixture", float]:
    """The best mixture for these totals, and the mean log-likelihood that its scores leave out."""
    columns, sizes = rows.columns, totals.sizes + _NO_ROWS
    within, means = _within(rows, totals, shrinkage), _means(rows, totals)
    precision = np.linalg.inv(within)
    slopes = precision @ means
    offsets = slopes * means / 2
    bias = np.log(sizes / rows.total) - offsets[~columns.has_pile].sum(axis=0)

    # Each cluster gets one extra row, spread over the levels as the table is.
    shares = rows.cell_shares[:, None]
    lift = (totals.cells / np.where(shares > 0, shares, 1) + 1) / (sizes + 1)
    cell_scores = columns.cell_weights[:, None] * (shares > 0) * np.log(lift)
    cell_scores[columns.off_pile_cells] -= offsets[columns.has_pile]

    present, weights = rows.present_shares, columns.weights[: columns.numeric_count]
    squares = (precision * rows.scatter).sum() + precision.diagonal() @ (columns.floors * present)
    volume = np.linalg.slogdet(within)[1] - (1 - weights * present) @ np.log(within.diagonal())
    return udfs.mixture.Mixture(bias, slopes, cell_scores), float(-(squares + volume) / 2)
