"""The default's density peaks: on prepared columns, against a sample, and ranked by mass."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ... import udfs
from ...core.caching import cached_property
from ...core.rows import Array, Rows, Space
from ...core.work import Work, ranges
from ..prototypes.problem import Problem
from ..prototypes.search import seed_rows
from ..structure.columns import Recoded
from ..structure.preparation import Prepared
from .cutoff import estimate_cutoff

_SPREAD = 0.25  # of an amount: about that of a min-max scaled column, which the paper has
_MAX_WIDTH = 8  # more amounts are scaled down together, or 1 - exp(-e) would be 1 for all pairs
_ROWS_PER_TASK = 4096
_ROWS_PER_BLOCK = 256
_PEAKS_PER_CLUSTER = 6
_DRAWS = 2


def peak_space(rows: Recoded) -> tuple[Array, Array]:
    """The scale of each amount, and the entropy weight of each column of cells."""
    columns, shares = rows.columns, rows.cell_shares
    weights = columns.weights[columns.amount_columns]
    scales = _SPREAD * np.sqrt(weights * min(_MAX_WIDTH / max(weights.sum(), 1e-9), 1))
    owners, count = columns.cell_owners[shares > 0], len(columns.weights)
    terms = -shares[shares > 0] * np.log(shares[shares > 0])
    entropies = np.bincount(owners, terms, count) / np.bincount(owners, minlength=count).clip(1)
    own = (entropies * columns.level_weights)[columns.cell_columns]
    # As in the paper the weights sum to 1, unless there are fewer categories than amounts.
    total = min(len(own) / max(len(scales), 1), 1)
    return scales, own * total / (own.sum() or 1.0)


def as_rows(amounts: Array, cells: Array, counts: Array, scales: Array, weights: Array) -> Rows:
    """Recoded rows, as the mixed distance reads them."""
    space = Space(np.zeros(len(weights), np.int64), weights, np.ones(len(weights)), scales)
    return Rows(amounts * scales, cells.view(np.int32), counts, space)


@dataclass(frozen=True)
class Peaks:
    rows: Rows  # every fitted row, prepared
    cutoff: float
    density: Array
    searched: Array  # the places of the rows among which peaks are ranked
    masses: Array  # their counts

    @classmethod
    def of(
        cls, prepared: Prepared, p: float, dc: float | None, gaussian: bool, seed: int, work: Work
    ) -> Self:
        whole, searched = prepared.rows, prepared.search_places
        rows = as_rows(whole.amounts, whole.cells, whole.counts, *peak_space(whole))
        unit = whole.total / prepared.search.total
        counts = prepared.search.counts * unit
        sample = Rows(rows.numbers[searched], rows.codes[searched], counts, rows.space)
        cutoff = dc or estimate_cutoff(sample, p, seed, work)
        points = udfs.strips.to_points(rows.numbers, rows.codes, np.zeros(rows.numbers.shape[1]))
        strips = udfs.strips.to_strips(points.take(searched), rows.space.mismatch_weights)
        lanes = udfs.strips.to_lanes(prepared.search.terms.counts, 0)

        def measure(span: tuple[int, int]) -> Array:
            part = points.take(slice(*span))
            return udfs.sampled_density.densities(strips, lanes, cutoff, gaussian, part)

        with work.stage("density"):
            density = unit * np.concatenate(
                list(work.map(measure, ranges(len(rows), _ROWS_PER_TASK)))
            )
        # A row counts itself once, and not as all the rows that it stands for in the sample.
        density[searched] -= counts
        return cls(rows, cutoff, density.clip(0) + whole.counts, searched, counts)

    @cached_property
    def _ranking(self) -> Array:
        """By delta times the root of the rows that flow to a peak; rho * delta favours outliers."""
        by_density = np.argsort(-self.density[self.searched], kind="stable")
        rows = self.rows.take(self.searched[by_density])
        points = udfs.strips.to_points(rows.numbers, rows.codes, np.zeros(rows.numbers.shape[1]))
        strips = udfs.strips.to_strips(points, rows.space.mismatch_weights)
        everyone, blocks = np.arange(len(rows)), ranges(len(rows), _ROWS_PER_BLOCK)
        found = (udfs.nearest.nearest_earlier(strips, points, everyone, at) for at in blocks)
        parent = np.concatenate(list(found))
        delta = udfs.distance.pair_distances(rows.exact, everyone, parent)
        flows = self.masses[by_density].tolist()
        for row, denser in reversed(list(enumerate(parent.tolist()))[1:]):
            flows[denser] += flows[row]
        prominence = np.r_[np.inf, (delta * np.sqrt(flows))[1:]]
        return np.asarray(by_density[np.argsort(-prominence, kind="stable")])

    def seeds(self, problem: Problem, k: int) -> list[Array]:
        """The k most prominent peaks; and of a few times as many, k that lie far apart."""
        ranked = self._ranking[: _PEAKS_PER_CLUSTER * k]
        random, among = np.random.default_rng(k), problem.take(ranked)
        return [ranked[:k], *(ranked[seed_rows(among, k, random)] for _ in range(_DRAWS))]

    def centres(self, labels: Array) -> Array:
        """The densest row of each cluster."""
        order = np.argsort(-self.density, kind="stable")
        return np.asarray(order[np.unique(labels[order], return_index=True)[1]])
