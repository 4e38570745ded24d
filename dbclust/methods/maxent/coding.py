"""Rows in the form that the kernels take."""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from ...core.rows import Array, Rows, relative_counts
from ...udfs.coded import Coded

_MAX_CELLS = 4096  # a column; its rarer levels share the last
_WIDEST_COLUMN = 4.0  # the summed deviations of the dummies of 17 equally common levels


class Coding(NamedTuple):
    """Numbers are centred and of unit range, so that no `scale` overflows or loses a variance."""

    origin: Array
    unit: Array
    cell_counts: Array  # per categorical column

    @classmethod
    def of(cls, rows: Rows) -> Self:
        unit = np.ptp(rows.numbers, axis=0)
        origin = np.einsum("r,rc->c", rows.counts / rows.counts.sum(), rows.numbers)
        return cls(origin, np.where(unit > 0, unit, 1), np.minimum(rows.space.levels, _MAX_CELLS))

    def apply(self, numbers: Array, codes: Array) -> tuple[Array, Array]:
        first_cells = np.cumsum(self.cell_counts) - self.cell_counts
        cells = np.where(codes < 0, -1, np.minimum(codes, self.cell_counts - 1) + first_cells)
        with np.errstate(over="ignore"):
            scaled = (numbers - self.origin) / self.unit
        return np.ascontiguousarray(scaled), np.ascontiguousarray(cells, np.int32)


class CodedTable(NamedTuple):
    """Rows, their coding, and its result."""

    rows: Rows  # with the weights of many-valued columns damped
    coding: Coding
    coded: Coded

    @classmethod
    def of(cls, rows: Rows) -> Self:
        coding, shares = Coding.of(rows), rows.counts / rows.counts.sum()
        numbers, cells = coding.apply(rows.numbers, rows.codes)
        weights = rows.space.category_weights * [_damping(column, shares) for column in cells.T]
        coded = Coded(
            numbers,
            cells,
            np.array(relative_counts(rows.counts), np.float64),
            np.einsum("r,rc,rc->c", shares, numbers, numbers),
            coding.unit,
            np.repeat(weights, coding.cell_counts),
        )
        damped = replace(rows, space=replace(rows.space, category_weights=weights))
        return cls(damped, coding, coded)


def _damping(cells: Array, row_shares: Array) -> float:
    """A column's dummies spread as the root of its levels, so thousands would drown the table."""
    shares = np.bincount(cells, row_shares)
    spread = float(np.sqrt(shares * np.abs(1 - shares)).sum())
    return _WIDEST_COLUMN / max(_WIDEST_COLUMN, spread)
