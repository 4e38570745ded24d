"""How the table's columns are recoded and weighted, and the rows that result."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from .. import udfs
from ..rows import Array, Rows, Space
from ..work import Work
from .curves import MOST_KNOTS, fit_curve

_MOST_LEVELS = 50
_RARE = 0.005  # levels with less than this share of the rows are pooled
LEAST_VARIANCE = 0.01
_LEAST_WEIGHT = 1e-12


@dataclass(frozen=True)
class Columns:
    recoding: "udfs.recoding.Recoding"
    floors: Array  # per numeric column, the variance that no split can remove
    weights: Array  # per column, numbers first; the largest is 1

    @property
    def numeric_count(self) -> int:
        return len(self.floors)

    @cached_property
    def cell_weights(self) -> Array:
        return self.per_cell(self.weights)

    def per_cell(self, values: Array) -> Array:
        """Spread a value per column over the cells; the cell of unseen levels gets 0."""
        repeated = np.repeat(values[self.numeric_count :], self.recoding.cell_counts)
        return np.concatenate([[0.0], repeated])

    def keep(self, is_kept: Array) -> Self:
        numeric, categorical = np.split(is_kept, [self.numeric_count])
        old = self.recoding
        recoding = udfs.recoding.Recoding(
            *(each[numeric] for each in (old.numeric, old.knot_counts, old.knots, old.heights)),
            *(each[categorical] for each in (old.categorical, old.cell_counts)),
        )
        weights = _relative(self.weights[is_kept])
        return replace(self, recoding=recoding, floors=self.floors[numeric], weights=weights)

    def recode(self, rows: Rows) -> "Recoded":
        numbers, cells = udfs.recoding.recode(self.recoding, rows.numbers, rows.codes)
        return Recoded(numbers, cells, rows.counts, self)


@dataclass(frozen=True)
class Recoded:
    numbers: Array
    cells: Array
    counts: Array
    columns: Columns

    @cached_property
    def total(self) -> float:
        return float(self.counts.sum())

    @cached_property
    def scatter(self) -> Array:
        return np.asarray((self.numbers.T * self.counts) @ self.numbers / self.total)

    @cached_property
    def cell_shares(self) -> Array:
        shares = np.zeros(len(self.columns.cell_weights))
        for cells in self.cells.T:
            shares += np.bincount(cells, self.counts, len(shares)) / self.total
        return shares


def learn_columns(rows: Rows, work: Work) -> Columns:
    curves = list(work.map(lambda column: fit_curve(column, rows.counts), rows.numbers.T))
    knots, heights = np.zeros((2, len(curves), MOST_KNOTS))
    for at, curve in enumerate(curves):
        knots[at, : len(curve.knots)], heights[at, : len(curve.knots)] = curve.knots, curve.heights
    recoding = udfs.recoding.Recoding(
        np.arange(len(curves)),
        np.array([len(curve.knots) for curve in curves], np.int64),
        knots,
        heights,
        np.arange(rows.codes.shape[1]),
        np.array([_cell_count(codes, rows.counts) for codes in rows.codes.T], np.int64),
    )
    floors = LEAST_VARIANCE + np.array([curve.tie_variance for curve in curves])
    weights = _relative(np.r_[rows.space.number_weights, rows.space.category_weights])
    return Columns(recoding, floors, weights)


def numeric_space(count: int) -> Space:
    return Space(np.empty(0, np.int64), np.empty(0), np.empty(0), np.ones(count))


def _cell_count(codes: Array, counts: Array) -> int:
    """A cell for each common level, which come first, and one for the rest."""
    shares = np.bincount(codes, counts) / counts.sum()
    common = np.flatnonzero(shares[:_MOST_LEVELS] >= _RARE).max(initial=-1) + 1
    return int(min(common + 1, len(shares)))


def _relative(weights: Array) -> Array:
    return np.asarray(np.maximum(weights / weights.max(), _LEAST_WEIGHT))
