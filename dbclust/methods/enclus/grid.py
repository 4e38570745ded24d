"""ENCLUS's grid: every column cut into a few bins, and entropies over it."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ... import udfs
from ...core.binning import bins_of
from ...core.rows import Array, Rows, quantiles
from ...core.work import Work, ranges

ROWS_PER_CELL = 5  # the usual least expectation for a test on counts
_MAX_LEVELS = 16  # what `udfs.grid` has room for
_MAX_BINS = 10
_TAIL = 0.01  # of the rows at each end, which do not stretch the bins
_VISITS_PER_TASK = 2_000_000  # row x subspace; bounds the wait for Ctrl-C

Columns = tuple[int, ...]  # numeric columns are numbered first


class Occupancy(NamedTuple):
    entropy: float  # bits
    cells: int  # those that hold a row


def bin_columns(rows: Rows) -> Array:
    """As many bins as three columns together can fill. The rarest levels share one."""
    bins = int(np.clip(np.cbrt(rows.counts.sum() / ROWS_PER_CELL).round(), 3, _MAX_BINS))
    numeric = [_equal_width_bins(column, rows.counts, bins) for column in rows.numbers.T]
    return np.column_stack([*numeric, np.minimum(rows.codes, _MAX_LEVELS - 1)]).astype(np.uint8)


def _equal_width_bins(values: Array, counts: Array, bins: int) -> Array:
    low, high = quantiles(values, counts, np.array([_TAIL, 1 - _TAIL]))
    return bins_of(np.linspace(low, high, bins + 1)[1:-1], values)


class Grid:
    """Binned rows. Each subspace is measured once."""

    def __init__(self, bins: Array, counts: Array, work: Work) -> None:
        self.width = bins.shape[1]
        self.copies = float(counts.sum())
        self.work = work
        self._known: dict[Columns, Occupancy] = {}
        self._bins, self._shares = np.ascontiguousarray(bins.T), counts / counts.sum()

    def __getitem__(self, columns: Columns) -> Occupancy:
        return self._known[columns]

    def measure(self, subspaces: Sequence[Columns]) -> None:
        new = sorted(set(subspaces) - self._known.keys(), key=len)
        size = max(1, _VISITS_PER_TASK // len(self._shares))
        groups = [list(alike) for _, alike in groupby(new, len)]
        batches = [each[slice(*span)] for each in groups for span in ranges(len(each), size)]
        for batch, found in zip(batches, self.work.map(self._occupancies, batches), strict=True):
            self._known.update(zip(batch, found, strict=True))

    def _occupancies(self, subspaces: list[Columns]) -> list[Occupancy]:
        found = udfs.grid.entropies(self._bins, self._shares, np.array(subspaces))
        return [Occupancy(*each) for each in zip(*(part.tolist() for part in found), strict=True)]
