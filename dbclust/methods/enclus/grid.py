"""ENCLUS's grid: every column cut into a few bins, and entropies over it from DuckDB."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import duckdb
import numpy as np
import pyarrow as pa

from ...core.query import template
from ...core.rows import Array, Rows, quantiles
from ...core.work import Work, ranges

ROWS_PER_CELL = 5  # the usual least expectation for a test on counts
_BITS_PER_BIN = 4
_MAX_LEVELS = 2**_BITS_PER_BIN
_MAX_BINS = 10
_TAIL = 0.01  # of the rows at each end, which do not stretch the bins
_VISITS_PER_QUERY = 2_000_000  # row x subspace; bounds the hash table and the wait for Ctrl-C
_PARTS_PER_COPY = 2**16  # a sample's counts are fractions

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
    return np.asarray(np.searchsorted(np.linspace(low, high, bins + 1)[1:-1], values))


class Grid:
    """Binned rows. Each subspace is measured once."""

    def __init__(self, bins: Array, counts: Array, work: Work) -> None:
        self.width = bins.shape[1]
        self.copies = float(counts.sum())
        self.work = work
        self._known: dict[Columns, Occupancy] = {}
        starts = np.arange(0, bins.size + 1, self.width, dtype=np.int32)
        parts = np.ceil(counts * _PARTS_PER_COPY).astype(np.int64)
        self._parts = int(parts.sum())
        self._rows = pa.table(
            {"bins": pa.ListArray.from_arrays(starts, bins.reshape(-1)), "copies": parts}
        )

    def __getitem__(self, columns: Columns) -> Occupancy:
        return self._known[columns]

    def measure(self, subspaces: Sequence[Columns]) -> None:
        new = sorted(set(subspaces) - self._known.keys(), key=len)
        size = max(1, _VISITS_PER_QUERY // len(self._rows))
        groups = [list(alike) for _, alike in groupby(new, len)]
        batches = [each[slice(*span)] for each in groups for span in ranges(len(each), size)]
        for batch, found in zip(batches, self.work.map(self._query, batches), strict=True):
            self._known.update(zip(batch, found, strict=True))

    def _query(self, subspaces: list[Columns]) -> list[Occupancy]:
        columns = {f"c{at}": positions for at, positions in enumerate(np.array(subspaces).T + 1)}
        cell = " + ".join(
            f"(bins[{name}]::BIGINT << {at * _BITS_PER_BIN})" for at, name in enumerate(columns)
        )
        # A fit has rows and no connection; `work` supplies the threads.
        with duckdb.connect(config={"threads": 1}) as con:
            con.register("grid", self._rows)
            con.register("candidates", pa.table({"id": np.arange(len(subspaces)), **columns}))
            found = con.execute(template("subspace_entropy", cell=cell, copies=self._parts))
            return list(map(Occupancy._make, found.fetchall()))
