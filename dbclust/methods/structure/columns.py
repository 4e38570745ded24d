"""How the table's columns are recoded and weighted, and the rows that result."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, Self

import numpy as np

from ... import udfs
from ...core.caching import cached_property
from ...core.rows import Array, Rows
from .curves import Curve, fit_curve

_MAX_LEVELS = 50
_RARE = 0.005  # levels with less than this share of the rows are pooled
_MIN_VARIANCE = 1e-3  # of a cluster, as a share of its column's: room for ten in a row
_MIN_WEIGHT = 1e-6
_FEW_GAPS = 0.03  # with more rows on point masses, an amount is modelled apart from the others


@dataclass(frozen=True)
class Columns:
    """Whatever is per column lists the numeric ones first."""

    curves: dict[int, Curve]  # by column of `Rows.numbers`
    cell_counts: dict[int, int]  # by column of `Rows.codes`
    weights: Array
    blocks: Array  # the columns of a place or a vector share a number; the others have -1

    @cached_property
    def amount_columns(self) -> Array:
        return np.flatnonzero([len(curve.knots) for curve in self.curves.values()])

    @cached_property
    def cell_columns(self) -> Array:
        """The column behind each column of `Recoded.cells`."""
        with_masses = [at for at, curve in enumerate(self.curves.values()) if curve.point_masses]
        return np.array([*range(len(self.curves), len(self.weights)), *with_masses], np.int64)

    @cached_property
    def cell_owners(self) -> Array:
        """Per cell its column; -1 for the cell of unseen levels."""
        masses = [len(curve.point_masses) for curve in self.curves.values()]
        sizes = [*self.cell_counts.values(), *(count + 1 for count in masses if count)]
        return np.asarray(np.r_[-1, self.cell_columns.repeat(sizes)], np.int64)

    @cached_property
    def level_weights(self) -> Array:
        """Per column, the weight of its cells. A block's columns share one gap."""
        widths = np.where(self.blocks < 0, 1, (self.blocks[:, None] == self.blocks).sum(axis=1))
        return np.asarray(self.weights / widths)

    @property
    def term_count(self) -> int:
        return 1 + len(self.amount_columns) + len(self.cell_owners)

    @cached_property
    def tie_variances(self) -> Array:
        return np.array([curve.tie_variance for curve in self.curves.values()])[self.amount_columns]

    @cached_property
    def recoding(self) -> "udfs.recoding.Recoding":
        curves = self.curves.values()

        def padded(lists: list[Any], fill: float) -> Array:
            table = np.full((len(lists), max([1, *map(len, lists)])), fill)
            for row, values in zip(table, lists, strict=True):
                row[: len(values)] = values
            return table

        return udfs.recoding.Recoding(
            np.array(list(self.curves), np.int64),
            np.array([len(curve.knots) for curve in curves], np.int64),
            padded([curve.knots for curve in curves], 0.0),
            padded([curve.heights for curve in curves], 0.0),
            padded([curve.point_masses for curve in curves], np.nan),
            np.array(list(self.cell_counts), np.int64),
            np.array(list(self.cell_counts.values()), np.int64),
        )

    def keep(self, is_kept: Array) -> Self:
        return replace(
            self,
            curves=dict(compress(self.curves.items(), is_kept)),
            cell_counts=dict(compress(self.cell_counts.items(), is_kept[len(self.curves) :])),
            weights=self.weights[is_kept],
            blocks=self.blocks[is_kept],
        )

    def recode(self, rows: Rows) -> "Recoded":
        amounts, cells = udfs.recoding.recode(self.recoding, rows.numbers, rows.codes)
        return Recoded(amounts, cells, rows.counts, self)


@dataclass(frozen=True)
class Recoded:
    amounts: Array  # float32; 0 for a row on a point mass
    cells: Array
    counts: Array
    columns: Columns

    def __len__(self) -> int:
        return len(self.counts)

    def take(self, chosen: Array, counts: Array) -> Self:
        return replace(self, amounts=self.amounts[chosen], cells=self.cells[chosen], counts=counts)

    @cached_property
    def total(self) -> float:
        return float(self.counts.sum())

    @cached_property
    def observations(self) -> Array:
        """The counts, for tests of significance: a row that was seen is at least one."""
        return np.asarray(self.counts.clip(1))

    @cached_property
    def terms(self) -> "udfs.mixture.Terms":
        return udfs.mixture.Terms(self.amounts, self.cells, self.counts.astype(np.float32))

    def sums(self, labels: Array, k: int) -> Array:
        """Indexed [cluster, term]."""
        return udfs.mixture.sums_of_labels(self.terms, labels, k, self.columns.term_count)

    @cached_property
    def cell_shares(self) -> Array:
        whole = self.sums(np.zeros(len(self)), 1)[0]
        return np.asarray(whole[1 + self.amounts.shape[1] :] / whole[0])

    @cached_property
    def margins(self) -> "udfs.mixture.Margins":
        """With every covariance kept that can be."""
        columns, width = self.columns, self.amounts.shape[1]
        # A column's first cell is for its rows that are on no point mass; cell 0 stands for none.
        first_cells = (columns.cell_owners == columns.amount_columns[:, None]).argmax(axis=1)
        present = np.where(first_cells, self.cell_shares[first_cells], 1).clip(1e-9)
        weights = np.maximum(columns.weights, _MIN_WEIGHT)
        is_whole = present > 1 - _FEW_GAPS
        scatter = (self.amounts.T * self.counts) @ self.amounts / self.total
        return udfs.mixture.Margins(
            scatter,
            np.outer(is_whole, is_whole).astype(float),
            _MIN_VARIANCE + columns.tie_variances,
            weights[columns.amount_columns],
            np.where(first_cells, 1 + width + first_cells, 0),
            present,
            self.cell_shares,
            np.r_[columns.level_weights, 0][columns.cell_owners],
        )


def learn_columns(rows: Rows, reads_gaps: bool) -> Columns:
    space, width = rows.space, rows.numbers.shape[1]
    gap_marks = space.gap_marks if reads_gaps and space.gap_marks is not None else [np.nan] * width
    features = np.arange(width) if space.blocks is None else space.blocks
    blocks = np.where(np.bincount(features)[features] > 1, features, -1)
    curves = {
        at: fit_curve(rows.numbers[:, at], rows.counts, gap_marks[at])
        for at in np.flatnonzero(blocks < 0).tolist()
    }
    for block in np.unique(blocks[blocks >= 0]):
        members = np.flatnonzero(blocks == block)
        found = _block_curves(rows.numbers[:, members], rows.counts, np.take(gap_marks, members))
        curves.update(zip(members.tolist(), found, strict=True))
    weights = np.r_[space.number_weights, space.category_weights]
    return Columns(
        dict(sorted(curves.items())),
        {at: _cell_count(codes, rows.counts) for at, codes in enumerate(rows.codes.T)},
        weights / weights.max(),
        np.r_[blocks, np.full(rows.codes.shape[1], -1)].astype(np.int64),
    )


def _block_curves(numbers: Array, counts: Array, gap_marks: Array) -> list[Curve]:
    """Straight lines of one slope, which keep the distances within a place or a vector."""
    shares = counts / counts.sum()
    centred = numbers - shares @ numbers
    # A block varies as much as one column for each root of its width.
    deviation = np.sqrt((shares @ centred**2).sum() / np.sqrt(numbers.shape[1])) or 1.0
    ends = np.array([-1.0, 1.0]) * max(2 * np.abs(centred).max(), deviation)
    has_gaps = (numbers == gap_marks).all(axis=1).any()
    return [
        Curve(mean + ends, ends / deviation, (mark,) if has_gaps else ())
        for mean, mark in zip(shares @ numbers, gap_marks, strict=True)
    ]


def _cell_count(codes: Array, counts: Array) -> int:
    """A cell for each common level, which come first, and one for the rest."""
    shares = np.bincount(codes, counts) / counts.sum()
    common = np.flatnonzero(shares[:_MAX_LEVELS] >= _RARE).max(initial=-1) + 1
    return int(min(common + 1, len(shares)))
