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
NEAR_TIE = 4e-6  # single precision cannot tell which of two distances this close is the lesser


class Neighbourhood(NamedTuple):
    index: Index  # type: ignore[assignment]
    exact: ExactRows
    counts: Array  # copies of each row, [strip, lane]; 0 for padding
    reach: Array  # the largest key that matters to each strip, [group, lane]; -1 for padding
    cutoff: float
    surely_within: float = 0.0  # keys below this are within the cutoff, whatever the rounding
    finds_nearest: bool = False  # whether the Gaussian pass notes each row's nearest other row


class _Scratch(NamedTuple):
    tile: tiles.Tile
    row_sums: Array  # [row of the strip, lane]
    lane_sums: Array  # [0, lane]


class Share(NamedTuple):
    """What a range of strips and their pairs with later ones give, by position from its start."""

    sums: Array
    least: Array  # the distance to the nearest other row; empty unless `finds_nearest`
    nearest: Array  # its position; -1 if another is about as near


def density_share(near: Neighbourhood, gaussian: bool, span: tuple[int, int]) -> Share:
    start, stop = span
    row_sums, lane_sums = (aligned_zeros((rows, WIDTH), np.float32) for rows in (WIDTH, 1))
    scratch = _Scratch(tiles.new_tile(near.index), row_sums, lane_sums)
    sums = np.zeros((len(near.counts) - start, WIDTH))
    noted = (len(sums) * near.finds_nearest, WIDTH)
    share = Share(sums, np.full(noted, np.inf, np.float32), np.full(noted, -1, np.int32))
    if gaussian:
        _add_gaussians(near, start, stop, scratch, share)
    else:
        _add_counts(near, start, stop, scratch, sums)
    return Share(*(each.ravel() for each in share))


@inlined
def _offer(share: Share, strip: int, lane: int, distance: np.float32, position: int) -> None:
    least = share.least[strip, lane]
    if distance < least + NEAR_TIE:
        share.nearest[strip, lane] = position if distance < least - NEAR_TIE else -1
        share.least[strip, lane] = min(least, distance)


@inlined
def _note_nearest(
    near: Neighbourhood, tile: tiles.Tile, strip: int, other: int, start: int, share: Share
) -> None:
    is_row = bits(load(near.counts, (other,)) != 0.0)
    for row in range(WIDTH):
        limits = larger(load(share.least, (other - start,)), share.least[strip - start, row])
        found = bits(load(tile.keys, (row,)) < limits + NEAR_TIE) & is_row
        while found:
            lane = first_bit(found)
            found &= found - 1
            _offer(share, strip - start, row, tile.keys[row, lane], other * WIDTH + lane)
            if other != strip:
                _offer(share, other - start, lane, tile.keys[row, lane], strip * WIDTH + row)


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
    near: Neighbourhood, start: int, stop: int, scratch: _Scratch, share: Share
) -> None:
    counts, tile, sums = near.counts, scratch.tile, share.sums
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
                if near.finds_nearest:
                    _note_nearest(near, tile, strip, other, start, share)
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
