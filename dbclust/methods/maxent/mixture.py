"""The maximum-entropy model of a partition, and the length of the code that it gives the rows.

Given only a cluster's means, deviations and level shares, the distribution of most entropy is
a product of Gaussians and categoricals. A mixture of those judges a partition without labels.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ... import udfs
from ...core.errors import DbclustError
from ...core.rows import Array, Rows
from ...core.work import Work
from ...udfs.coded import Coded, Costs, Moments
from ..prototypes.search import kmeans
from .coding import CodedTable
from .partitions import cheapest, empty_moments, equal_cuts, moments_of, row_blocks

_SAMPLE_ROWS = 3000
_EM_STEPS = 30
_EM_TOLERANCE = 1e-4  # nats a row
_MAX_AUTOMATIC_CLUSTERS = 20
_STARTS_PER_K = 2
_TRIES_PAST_THE_BEST_K = 4
# Real clusters are skewed or correlated, and plain ICL tiles each with several Gaussians.
_LABEL_SURCHARGE = 0.5


class Code(NamedTuple):
    """A mixture as a way to write the rows down."""

    length: float  # of the sample's code, in nats, without the parameters
    costs: Costs


@dataclass(frozen=True)
class Coder:
    """A sample of the rows, with the priors that keep every code length finite."""

    rows: Rows
    sample: Coded  # the same rows
    rounding: Array  # no cluster is tighter than the grid that a column's values lie on
    cell_shares: Array
    number_powers: Array  # the user's weights act as powers of the columns' densities
    cell_powers: Array
    work: Work

    @classmethod
    def of(cls, table: CodedTable, random: np.random.Generator, work: Work) -> Self:
        rows, coding, coded = table
        some, space = rows.evidence_sample(_SAMPLE_ROWS, random), rows.space
        numbers, cells = coding.apply(some.numbers, some.codes)
        gaps = [np.diff(np.unique(column)) for column in numbers.T]
        steps = np.array([np.median(gap) if len(gap) else 1.0 for gap in gaps], np.float64)
        whole = moments_of(coded, np.zeros(len(rows), np.int32), 1)
        largest = np.r_[space.number_weights, space.category_weights].max()
        return cls(
            some,
            coded._replace(numbers=numbers, cells=cells, counts=some.counts),
            steps**2 / 12,
            (whole.cell_sums[0] + 0.5) / (whole.sizes[0] + 1),
            space.number_weights / largest,
            coded.cell_scales / largest,
            work,
        )

    @property
    def size(self) -> float:
        return float(self.sample.counts.sum())

    @property
    def cluster_parameters(self) -> float:
        """One cluster's share, means, deviations and level shares, each counted by its power."""
        cells = self.sample.cells
        # A column's last level is implied by the others.
        levels = self.cell_powers[np.unique(cells)].sum() - self.cell_powers[cells[0]].sum()
        return float(1 + 2 * self.number_powers.sum() + levels)

    def parameter_length(self, parameters: float) -> float:
        """Nats needed to state that many parameters (the penalty of BIC)."""
        return parameters * float(np.log(self.size)) / 2

    def costs(self, moments: Moments) -> Costs:
        """-log of each cluster's share times its density."""
        # Each cluster imagines a row, with the table's level shares and a k-th of its deviation.
        sizes = moments.sizes[:, None] + 1
        means = moments.sums / np.maximum(sizes - 1, 1e-9)
        scatter = np.maximum(moments.squares - means * moments.sums, 0)
        variances = (scatter + self.sample.variance / len(sizes) ** 2) / sizes + self.rounding
        widths = (self.number_powers * np.log(variances)).sum(axis=1) / 2
        return Costs(
            widths - np.log(sizes[:, 0] / sizes.sum()),
            means,
            self.number_powers / (2 * variances),
            -self.cell_powers * np.log((moments.cell_sums + self.cell_shares) / sizes),
        )

    def share(self, costs: Costs) -> tuple[float, Moments]:
        """The sample's code length under a mixture, and the moments of its soft clusters."""
        k, (numbers, cells, counts, *_) = len(costs.base), self.sample
        length, moments = 0.0, empty_moments(self.sample, k)
        for at in row_blocks(numbers, cells, k, self.work):
            block = self.sample._replace(numbers=numbers[at], cells=cells[at], counts=counts[at])
            length += udfs.pricing.share_rows(block, costs, moments, np.empty(k))
        return length, moments

    def refine(
        self,
        labels: Array,
        k: int,
        model: Callable[[Moments], Costs],
        tolerance: float = _EM_TOLERANCE,
    ) -> Code:
        """Expectation-maximisation from a partition of the sample."""
        moments, previous = moments_of(self.sample, labels, k), np.inf
        for _ in range(_EM_STEPS):
            costs = model(moments)
            length, moments = self.share(costs)
            if abs(previous - length) < tolerance * self.size:
                break
            previous = length
        return Code(length, costs)


def kmeans_start(
    rows: Rows, coded: Coded, k: int, random: np.random.Generator, work: Work
) -> Array:
    try:
        return kmeans(rows, k, random, work, starts=1).labels
    except DbclustError:  # fewer than k rows differ in single precision
        return equal_cuts(coded, np.arange(len(rows)), k)


def fit_mixtures(coder: Coder, k: int, starts: int, random: np.random.Generator) -> list[Code]:
    """Mixtures from independent k-means starts, shortest code first."""
    seeds = (kmeans_start(coder.rows, coder.sample, k, random, coder.work) for _ in range(starts))
    fits = coder.work.map(lambda labels: coder.refine(labels, k, coder.costs), list(seeds))
    return sorted(fits, key=lambda fit: fit.length)


def settle_k(coder: Coder, given: int | None, random: np.random.Generator) -> tuple[int, list[str]]:
    """The number of clusters, and a note if it had to be chosen."""
    if given:
        return given, []
    with coder.work.stage("choose k"):
        k = _shortest_k(coder, random)
    return k, [f"chose k = {k} by the shortest code"]


def _shortest_k(coder: Coder, random: np.random.Generator) -> int:
    """The k, from 2 up, whose model codes rows and labels most briefly (ICL, with a surcharge)."""
    numbers, cells, counts, *_ = coder.sample
    per_cluster = coder.parameter_length(coder.cluster_parameters)
    best_k, best_length = 1, np.inf
    for k in range(2, min(_MAX_AUTOMATIC_CLUSTERS, len(counts)) + 1):
        costs = fit_mixtures(coder, k, _STARTS_PER_K, random)[0].costs
        labels, least = cheapest(numbers, cells, costs, coder.work)
        shares = np.bincount(labels, counts) / coder.size
        row_lengths = least - _LABEL_SURCHARGE * np.log(shares[labels])
        length = (counts * row_lengths).sum() + k * per_cluster
        if length < best_length:
            best_k, best_length = k, length
        elif k - best_k >= _TRIES_PAST_THE_BEST_K:
            break
    return best_k
