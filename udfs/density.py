"""Local density (rho). Each pair of strips is visited once and adds to both."""

from typing import NamedTuple

import numpy as np

from . import tiles
from .compiling import Array, inlined, kernel
from .distance import (
    LOG2_E,
    ExactRows,
    box_keys,
    exact_distance,
    power_of_a_half,
)
from .lanes import (
    WIDTH,
    Lanes,
    aligned_zeros,
    bits,
    first_bit,
    floats,
    larger,
    load,
    multiply_add,
    store,
    total,
    where,
)
from .strips import Index

# Distances this close to the cutoff, relatively, are ties with it, and so not within it.
TIE = 1e-12


class Neighbourhood(NamedTuple):
    index: Index  # type: ignore[assignment]
    exact: ExactRows
    counts: Array  # copies of each row, [strip, lane]; 0 for padding
    reach: Array  # the largest key that matters to each strip, [group, lane]; -1 for padding
    cutoff: float
    surely_within: float = 0.0  # keys below this are within the cutoff, whatever the rounding


class _Scratch(NamedTuple):
    tile: tiles.Tile
    row_sums: Array  # [row of the strip, lane]
    lane_sums: Array  # [0, lane]


def density_share(near: Neighbourhood, gaussian: bool, span: tuple[int, int]) -> Array:
    """What a range of strips and their pairs with later ones add, by position from its start."""
    start, stop = span
    row_sums, lane_sums = (aligned_zeros((rows, WIDTH), np.float32) for rows in (WIDTH, 1))
    scratch = _Scratch(tiles.new_tile(near.index), row_sums, lane_sums)
    sums = np.zeros((len(near.counts) - start, WIDTH))
    (_add_gaussians if gaussian else _add_counts)(near, start, stop, scratch, sums)
    return sums.ravel()


@inlined
def strips_in_reach(near: Neighbourhood, strip: int, group: int) -> int:
    """Bits for the strips of a group, from `strip` on, that may hold rows in reach of it."""
    own_group, lane = strip // WIDTH, strip % WIDTH
    boxes = near.index.strip_boxes
    nearest = box_keys(near.index.strips, boxes, group, boxes, own_group, lane)
    reach = load(near.reach, (group,))
    found = bits(nearest <= larger(reach, near.reach[own_group, lane])) & ~bits(reach < 0.0)
    return found if group > own_group else (found >> lane | 1) << lane


@inlined
def _flush_lanes(scratch: _Scratch, lane_sums: Lanes, sums: Array, strip: int) -> None:
    store(scratch.lane_sums, (0,), lane_sums)
    for lane in range(WIDTH):
        sums[strip, lane] += scratch.lane_sums[0, lane]


@inlined
def _flush_rows(scratch: _Scratch, sums: Array, strip: int) -> None:
    for row in range(WIDTH):
        sums[strip, row] += total(load(scratch.row_sums, (row,)))
        store(scratch.row_sums, (row,), floats(0.0))


@inlined
def _tally(scratch: _Scratch, row: int, closeness: Lanes, counts: Lanes) -> None:
    store(scratch.row_sums, (row,), multiply_add(closeness, counts, load(scratch.row_sums, (row,))))


@kernel
def _add_gaussians(
    near: Neighbourhood, start: int, stop: int, scratch: _Scratch, sums: Array
) -> None:
    counts, tile = near.counts, scratch.tile
    sharpness = np.float32(min(max(LOG2_E / (near.cutoff * near.cutoff), 1e-30), 1e37))
    for strip in range(start, stop):
        prepared = tiles.prepare(near.index, strip, tile)
        for group in range(strip // WIDTH, len(near.reach)):
            found = strips_in_reach(near, strip, group)
            if not found:
                continue
            while found:
                other = group * WIDTH + first_bit(found)
                found &= found - 1
                tiles.fill(near.index, strip, other, prepared, True, tile)
                lane_sums = floats(0.0)
                for row in range(WIDTH):
                    distance = load(tile.keys, (row,))
                    closeness = power_of_a_half(distance * distance * sharpness)
                    _tally(scratch, row, closeness, load(counts, (other,)))
                    lane_sums = multiply_add(closeness, counts[strip, row], lane_sums)
                if other != strip:
                    _flush_lanes(scratch, lane_sums, sums, other - start)
            _flush_rows(scratch, sums, strip - start)


@inlined
def _strips_within(near: Neighbourhood, strip: int, group: int) -> int:
    """Bits for the strips whose every row is within the cutoff of every row of `strip`."""
    if len(near.exact.weights):
        return 0
    boxes, own_group, lane = near.index.strip_boxes, strip // WIDTH, strip % WIDTH
    squared = floats(0.0)
    for column in range(boxes.low.shape[1]):
        above = load(boxes.high, (group, column)) - boxes.low[own_group, column, lane]
        below = floats(boxes.high[own_group, column, lane]) - load(boxes.low, (group, column))
        gap = larger(above, below)
        squared = multiply_add(gap, gap, squared)
    return bits(squared < near.surely_within)


@inlined
def is_within(near: Neighbourhood, position: int, other: int) -> bool:
    order = near.index.order
    return exact_distance(near.exact, order[position], order[other]) < near.cutoff * (1 - TIE)


@kernel
def _add_counts(near: Neighbourhood, start: int, stop: int, scratch: _Scratch, sums: Array) -> None:
    counts, tile = near.counts, scratch.tile
    for strip in range(start, stop):
        prepared = tiles.prepare(near.index, strip, tile)
        first, reach = strip * WIDTH, near.reach[0, 0]
        for group in range(strip // WIDTH, len(near.reach)):
            found = strips_in_reach(near, strip, group)
            if not found:
                continue
            whole, whole_count = _strips_within(near, strip, group), 0.0
            while found:
                bit = first_bit(found)
                other = group * WIDTH + bit
                found &= found - 1
                if whole >> bit & 1 and other != strip:
                    whole_count += total(load(counts, (other,)))
                    own_count = total(load(counts, (strip,)))
                    _flush_lanes(scratch, floats(own_count), sums, other - start)
                    continue
                tiles.fill(near.index, strip, other, prepared, False, tile)
                lane_sums = floats(0.0)
                for row in range(WIDTH):
                    keys = load(tile.keys, (row,))
                    closeness = where(keys < near.surely_within, floats(1.0), 0.0)
                    _tally(scratch, row, closeness, load(counts, (other,)))
                    lane_sums = multiply_add(closeness, counts[strip, row], lane_sums)
                    unsure = bits((keys <= reach) & (closeness == 0.0))
                    while unsure:
                        lane = first_bit(unsure)
                        unsure &= unsure - 1
                        position = other * WIDTH + lane
                        if position > first + row and is_within(near, first + row, position):
                            sums[strip - start, row] += counts[other, lane]
                            sums[other - start, lane] += counts[strip, row]
                if other != strip:
                    _flush_lanes(scratch, lane_sums, sums, other - start)
            _flush_rows(scratch, sums, strip - start)
            _flush_lanes(scratch, floats(whole_count), sums, strip - start)
