"""Sums of rows that are shared among clusters. Lanes hold clusters.

A *term* is the constant (0), a number (1 to d) or a cell (after those). The last few rows are
summed in single precision, as [vector, term, lane], and moved to [cluster, term] in double.
"""

from .compiling import Array, inlined
from .lanes import WIDTH, Lanes, load, multiply_add, store

_ROWS_PER_FLUSH = 256  # few enough that single precision loses no digit that matters


@inlined
def add_shares(
    recent: Array, vector: int, mass: Lanes, numbers: Array, cells: Array, row: int
) -> None:
    width = numbers.shape[1]
    store(recent, (vector, 0), load(recent, (vector, 0)) + mass)
    for column in range(width):
        at = (vector, 1 + column)
        store(recent, at, multiply_add(mass, numbers[row, column], load(recent, at)))
    for column in range(cells.shape[1]):
        cell = (vector, 1 + width + cells[row, column])
        store(recent, cell, load(recent, cell) + mass)


@inlined
def flush_if_due(recent: Array, sums: Array, row: int, rows: int) -> None:
    """The first flush replaces what `sums` held."""
    if (row + 1) % _ROWS_PER_FLUSH and row + 1 < rows:
        return
    for cluster in range(len(sums)):
        for term in range(sums.shape[1]):
            earlier = sums[cluster, term] if row >= _ROWS_PER_FLUSH else 0.0
            sums[cluster, term] = earlier + recent[cluster // WIDTH, term, cluster % WIDTH]
            recent[cluster // WIDTH, term, cluster % WIDTH] = 0
