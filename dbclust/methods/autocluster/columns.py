"""How the table's columns are recoded and weighted, and the rows that result."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np

from ... import udfs
from ...core.rows import Array, Rows, Space
from ...core.work import Work
from .curves import MAX_KNOTS, Curve, fit_curve, fit_curve_off_pile

_MAX_LEVELS = 50
_RARE = 0.005  # levels with less than this share of the rows are pooled
MIN_VARIANCE = 0.01
_MIN_WEIGHT = 1e-12


@dataclass(frozen=True)
class Columns:
    curves: dict[int, Curve]  # by numeric column
    cell_counts: dict[int, int]  # by categorical column
    weights: Array  # per column, numbers first; the largest is 1

    @property
    def numeric_count(self) -> int:
        return len(self.curves)

    @cached_property
    def floors(self) -> Array:
        """Per numeric column, the variance that no split can remove."""
        return np.array([MIN_VARIANCE + curve.tie_variance for curve in self.curves.values()])

    @cached_property
    def has_pile(self) -> Array:
        return np.asarray(np.isfinite(self.recoding.piles))

    @cached_property
    def off_pile_cells(self) -> Array:
        return np.arange(1 + sum(self.cell_counts.values()), len(self.cell_weights), 2)

    @cached_property
    def cell_weights(self) -> Array:
        return self.per_cell(self.weights)

    @cached_property
    def recoding(self) -> "udfs.recoding.Recoding":
        curves = self.curves.values()
        knots, heights = np.zeros((2, len(curves), MAX_KNOTS))
        for at, curve in enumerate(curves):
            knots[at, : len(curve.knots)] = curve.knots
            heights[at, : len(curve.knots)] = curve.heights
        return udfs.recoding.Recoding(
            np.array(list(self.curves), np.int64),
            np.array([len(curve.knots) for curve in curves], np.int64),
            knots,
            heights,
            np.array([curve.pile for curve in curves], float),
            np.array(list(self.cell_counts), np.int64),
            np.array(list(self.cell_counts.values()), np.int64),
        )

    def per_cell(self, values: Array) -> Array:
        """Spread a value per column over the cells; the cell of unseen levels gets 0."""
        numeric, categorical = np.split(values, [self.numeric_count])
        levels = categorical.repeat(self.recoding.cell_counts)
        return np.concatenate([[0.0], levels, numeric[self.has_pile].repeat(2)])

    def keep(self, is_kept: Array) -> Self:
        return replace(
            self,
            curves=dict(compress(self.curves.items(), is_kept)),
            cell_counts=dict(compress(self.cell_counts.items(), is_kept[self.numeric_count :])),
            weights=_relative(self.weights[is_kept]),
        )

    def with_piles(self, rows: Rows, work: Work) -> Self:
        """Where a value piles up, being on it becomes a category, and the rest an amount."""

        def refit(column: int) -> Curve:
            return fit_curve_off_pile(rows.numbers[:, column], rows.counts) or self.curves[column]

        curves = zip(self.curves, work.map(refit, self.curves), strict=True)
        return replace(self, curves=dict(curves))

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

    @cached_property
    def present_shares(self) -> Array:
        """Per numeric column, the share of the rows that are on no pile."""
        shares = np.ones(self.columns.numeric_count)
        shares[self.columns.has_pile] = self.cell_shares[self.columns.off_pile_cells]
        return np.maximum(shares, 1e-9)


def learn_columns(rows: Rows, work: Work) -> Columns:
    curves = work.map(lambda column: fit_curve(column, rows.counts), rows.numbers.T)
    cell_counts = (_cell_count(codes, rows.counts) for codes in rows.codes.T)
    weights = _relative(np.r_[rows.space.number_weights, rows.space.category_weights])
    return Columns(dict(enumerate(curves)), dict(enumerate(cell_counts)), weights)


def numeric_space(count: int) -> Space:
    return Space(np.empty(0, np.int64), np.empty(0), np.empty(0), np.ones(count))


def _cell_count(codes: Array, counts: Array) -> int:
    """A cell for each common level, which come first, and one for the rest."""
    shares = np.bincount(codes, counts) / counts.sum()
    common = np.flatnonzero(shares[:_MAX_LEVELS] >= _RARE).max(initial=-1) + 1
    return int(min(common + 1, len(shares)))


def _relative(weights: Array) -> Array:
    return np.asarray(np.maximum(weights / weights.max(), _MIN_WEIGHT))
