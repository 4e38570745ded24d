"""Fitting a latent-class mixture by expectation and maximisation.

Numbers are Gaussian with one covariance for all clusters, and categories are independent within
a cluster. A column's weight tempers its term in the likelihood.
"""

from typing import NamedTuple

import numpy as np

from .. import udfs
from ..rows import Array, cross_table
from ..work import Work, ranges
from .columns import Recoded

_SHRINKAGE = 0.2  # of covariances towards 0
_CONVERGED = 1e-4  # nats a row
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


def _empty_totals(rows: Recoded, k: int) -> "udfs.mixture.Totals":
    return udfs.mixture.empty_totals(rows.columns.numeric_count, len(rows.cell_shares), k)


def _maximise(
    rows: Recoded, totals: "udfs.mixture.Totals", shrinkage: float
) -> tuple["udfs.mixture.Mixture", float]:
    """The best mixture for these totals, and the mean log-likelihood that its scores leave out."""
    columns = rows.columns
    weights = columns.weights[: columns.numeric_count]
    sizes = totals.sizes + 1e-9
    means = totals.numbers / sizes
    within = rows.scatter - totals.numbers @ means.T / rows.total
    variances = within.diagonal() + columns.floors
    within *= 1 - shrinkage
    np.fill_diagonal(within, variances / weights)
    precision = np.linalg.inv(within)
    slopes = precision @ means
    bias = np.log(sizes / rows.total) - (slopes * means).sum(axis=0) / 2

    # Each cluster gets one extra row, spread over the levels as the table is.
    shares = rows.cell_shares[:, None]
    lift = (totals.cells / np.where(shares > 0, shares, 1) + 1) / (sizes + 1)
    cell_scores = columns.cell_weights[:, None] * (shares > 0) * np.log(lift)

    squares = (precision * rows.scatter).sum() + precision.diagonal() @ columns.floors
    volume = np.linalg.slogdet(within)[1] - (1 - weights) @ np.log(variances)
    return udfs.mixture.Mixture(bias, slopes, cell_scores), float(-(squares + volume) / 2)
