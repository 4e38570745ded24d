"""All 32 x 32 keys between two strips.

The work is done in short passes over a tile that stays in the first-level cache. One long pass
would wait on its own square root and exponentials instead of overlapping them.
"""

from typing import NamedTuple

import numpy as np

from .compiling import Array, inlined
from .distance import NEARBY, column_mismatch, fill_squares, mismatch_weight, mixed, mixed_nearby
from .lanes import (
    WIDTH,
    Lanes,
    aligned_zeros,
    bits,
    first_bit,
    integers,
    load,
    store,
)
from .strips import Index


class Tile(NamedTuple):
    """Scratch space. Indices are unsigned, which spares numba's check for negative ones."""

    keys: Array  # [row of the strip, lane of the other]
    columns: Array  # the categorical ones: first those that vary within the strip
    patterns: Array  # rows that stand for the strip's distinct combinations of levels
    pattern_of: Array  # per row, its place in `patterns`
    mismatches: Array  # [pattern, lane]
    is_nearby: bool  # every pair of rows


def new_tile(index: Index) -> Tile:
    boxes = index.group_boxes
    widths = boxes.high.max(axis=(0, 2)).astype(np.float64) - boxes.low.min(axis=(0, 2))
    return Tile(
        aligned_zeros((WIDTH, WIDTH), np.float32),
        np.empty(len(index.strips.weights), np.uint32),
        np.empty(WIDTH, np.uint32),
        np.empty(WIDTH, np.uint32),
        aligned_zeros((WIDTH, WIDTH), np.float32),
        bool(np.linalg.norm(widths) <= NEARBY),
    )


@inlined
def prepare(index: Index, strip: int, tile: Tile) -> tuple[int, int]:
    """Count a strip's varying columns and patterns. Similar rows share most of their levels."""
    codes, columns = index.strips.codes, tile.columns
    varying, constant = 0, len(columns)
    for column in range(len(columns)):
        if bits(load(codes, (strip, column)) != codes[strip, column, 0]):
            columns[varying] = column
            varying += 1
        else:
            constant -= 1
            columns[constant] = column
    patterns = 0
    for row in range(WIDTH):
        alike = -1
        for at in range(varying):
            alike &= bits(load(codes, (strip, columns[at])) == codes[strip, columns[at], row])
        if first_bit(alike) < row:
            tile.pattern_of[row] = tile.pattern_of[first_bit(alike)]
        else:
            tile.patterns[patterns], tile.pattern_of[row] = strip * WIDTH + row, patterns
            patterns += 1
    return varying, patterns


@inlined
def _add_mismatches(
    index: Index, strip: int, row: int, tile: Tile, start: int, stop: int, mismatch: Lanes
) -> Lanes:
    for at in range(start, stop):
        column = tile.columns[np.uint64(at)]
        mismatch = mismatch + column_mismatch(index.strips, strip, index.points, row, column)
    return mismatch


@inlined
def fill(
    index: Index, strip: int, other: int, prepared: tuple[int, int], as_distances: bool, tile: Tile
) -> None:
    """Keys, or distances, from the prepared strip to another; infinite from a row to itself."""
    strips, (varying, patterns) = index.strips, prepared
    fill_squares(strips, other, index.points.numbers, strip * WIDTH, tile.keys)
    if as_distances or len(tile.columns):
        shared = _add_mismatches(
            index, other, tile.patterns[0], tile, varying, len(tile.columns), integers(0)
        )
        for pattern in range(patterns):
            steps = _add_mismatches(index, other, tile.patterns[pattern], tile, 0, varying, shared)
            store(tile.mismatches, (pattern,), mismatch_weight(strips, steps))
        for row in range(WIDTH):
            squared, mismatch = (
                load(tile.keys, (row,)),
                load(tile.mismatches, (tile.pattern_of[row],)),
            )
            distance = (
                mixed_nearby(squared, mismatch) if tile.is_nearby else mixed(squared, mismatch)
            )
            store(tile.keys, (row,), distance)
    if strip == other:
        for row in range(WIDTH):
            tile.keys[row, row] = np.inf
