"""The entropy of the grid over a few binned columns."""

import math

import numpy as np

from .compiling import Array, kernel

BITS_PER_BIN = 4  # so that a cell of eight columns fits 32 bits
_MIXER = 0x61C88647  # 2**32 over the golden ratio squared; times a cell it fits 63 bits


def entropies(bins: Array, shares: Array, subspaces: Array) -> tuple[Array, Array]:
    """Per subspace, its entropy in bits and how many cells hold a row.

    `bins` is indexed [column, row], and `subspaces` [subspace, place]; `shares` sum to 1.
    """
    table = np.full(2 << len(shares).bit_length(), -1, np.int64)
    found, cell_counts = np.zeros(len(subspaces)), np.zeros(len(subspaces), np.int64)
    scratch = np.empty(len(shares), np.uint32), np.empty(len(shares), np.int64)
    _measure(bins, shares, subspaces, table, np.zeros(len(table)), *scratch, found, cell_counts)
    return found, cell_counts


@kernel
def _measure(
    bins: Array,
    shares: Array,
    subspaces: Array,
    table: Array,
    masses: Array,
    cells: Array,
    used: Array,
    found: Array,
    cell_counts: Array,
) -> None:
    last = len(table) - 1
    for subspace in range(len(subspaces)):
        for row in range(len(cells)):
            cells[row] = 0
        for place in range(subspaces.shape[1]):
            column = bins[subspaces[subspace, place]]
            for row in range(len(cells)):
                cells[row] = cells[row] << np.uint32(BITS_PER_BIN) | column[row]
        count = 0
        for row in range(len(cells)):
            cell = np.int64(cells[row])
            at = (cell * _MIXER >> 16) & last
            while table[at] != cell and table[at] >= 0:
                at = (at + 1) & last
            if table[at] < 0:
                table[at], used[count], count = cell, at, count + 1
            masses[at] += shares[row]
        for place in range(count):
            at = used[place]
            found[subspace] -= masses[at] * math.log2(masses[at])
            table[at], masses[at] = -1, 0.0
        cell_counts[subspace] = count
