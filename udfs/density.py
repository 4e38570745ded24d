"""Local density (rho). Each pair of strips is visited once and adds to both."""

from typing import NamedTuple

import numpy as np

from .compiling import Array, inlined, kernel
from .distance import (
    LOG2_E,
    ExactRows,
    box_keys,
    column_mismatch,
    exact_distance,
    key,
    mixed,
    power_of_two,
    squared_gaps,
)
from .lanes import (
    WIDTH,
    Lanes,
    bits,
    first_bit,
    floats,
    integers,
    larger,
    load,
    multiply_add,
    store,
    total,
    where,
)
from .strips import Index, Strips

# Distances this close to the cutoff, relatively, are ties with it, and so not within it.
TIE = 1e-12
_NOT_SELF = 1 - np.eye(WIDTH, dtype=np.float32)


class Neighbourhood(NamedTuple):
    index: Index
    exact: ExactRows
    counts: Array  # copies of each row, [strip, lane]; 0 for padding
    reach: Array  # the largest key that matters to each strip, [group, lane]; -1 for padding
    cutoff: float
    surely_within: float = 0.0  # keys below this are within the cutoff, whatever the rounding


class _Scratch(NamedTuple):
    columns: Array  # the categorical columns: first those that vary within the strip
    row_sums: Array  # [row of the strip, lane]
    lane_sums: Array  # [0, lane]
    not_self: Array


def density_share(near: Neighbourhood, gaussian: bool, span: tuple[int, int]) -> Array:
    """What a range of strips and their pairs with later ones add, by position from its start."""
    start, stop = span
    scratch = _Scratch(
        np.empty(len(near.exact.weights), np.int64),
        np.zeros((WIDTH, WIDTH), np.float32),
        np.zeros((1, WIDTH), np.float32),
        _NOT_SELF,
    )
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
def _sort_columns(strips: Strips, strip: int, columns: Array) -> int:
    """Most columns hold one level throughout a strip, and are compared once for its 32 rows."""
    varying, constant = 0, len(columns)
    for column in range(len(columns)):
        if bits(load(strips.codes, (strip, column)) != strips.codes[strip, column, 0]):
            columns[varying] = column
            varying += 1
        else:
            constant -= 1
            columns[constant] = column
    return varying


@inlined
def _add_mismatches(
    index: Index, strip: int, row: int, columns: Array, start: int, stop: int, mismatch: Lanes
) -> Lanes:
    for at in range(start, stop):
        column = columns[np.uint64(at)]
        mismatch = mismatch + column_mismatch(index.strips, strip, index.points, row, column)
    return mismatch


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
def _tally(scratch: _Scratch, row: int, closeness: Lanes, counts: Lanes, own: bool) -> None:
    if own:
        closeness = closeness * load(scratch.not_self, (row,))
    store(scratch.row_sums, (row,), multiply_add(closeness, counts, load(scratch.row_sums, (row,))))


@kernel
def _add_gaussians(
    near: Neighbourhood, start: int, stop: int, scratch: _Scratch, sums: Array
) -> None:
    index, columns = near.index, scratch.columns
    sharpness = np.float32(-min(LOG2_E / (near.cutoff * near.cutoff), 1e37))
    for strip in range(start, stop):
        varying = _sort_columns(index.strips, strip, columns)
        first = strip * WIDTH
        for group in range(strip // WIDTH, len(near.reach)):
            found = strips_in_reach(near, strip, group)
            if not found:
                continue
            while found:
                other = group * WIDTH + first_bit(found)
                found &= found - 1
                shared = _add_mismatches(
                    index, other, first, columns, varying, len(columns), integers(0)
                )
                lane_sums = floats(0.0)
                for row in range(WIDTH):
                    squared = squared_gaps(index.strips, other, index.points, first + row)
                    differ = _add_mismatches(index, other, first + row, columns, 0, varying, shared)
                    distance = mixed(index.strips, squared, differ)
                    whole, rest = power_of_two(distance * distance, sharpness)
                    closeness = multiply_add(whole, rest, whole)
                    _tally(scratch, row, closeness, load(near.counts, (other,)), other == strip)
                    lane_sums = multiply_add(closeness, near.counts[strip, row], lane_sums)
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
    index, columns, counts = near.index, scratch.columns, near.counts
    for strip in range(start, stop):
        varying = _sort_columns(index.strips, strip, columns)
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
                shared = _add_mismatches(
                    index, other, first, columns, varying, len(columns), integers(0)
                )
                lane_sums = floats(0.0)
                for row in range(WIDTH):
                    squared = squared_gaps(index.strips, other, index.points, first + row)
                    differ = _add_mismatches(index, other, first + row, columns, 0, varying, shared)
                    keys = key(index.strips, squared, differ)
                    closeness = where(keys < near.surely_within, floats(1.0), 0.0)
                    _tally(scratch, row, closeness, load(counts, (other,)), other == strip)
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
