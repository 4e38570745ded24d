"""The layout that pair kernels read: similar rows together, in column-major strips of 32.

A box bounds a strip, or a group of 32 strips. Boxes are laid out like rows, so one vector
operation bounds the distance to 32 of them.
"""

from typing import NamedTuple

import numpy as np

from .compiling import Array, inlined, kernel
from .lanes import WIDTH, aligned_zeros

# Categorical weights are fixed-point integers, whose sum does not depend on the order of terms.
_WEIGHT_STEPS = 2**30
_LARGEST = 1e30
_ROWS_PER_SPLIT_CHOICE = 64


class Points(NamedTuple):
    """Rows in single precision, row-major."""

    numbers: Array
    codes: Array

    def take(self, rows: Array | slice) -> "Points":
        return Points(self.numbers[rows], self.codes[rows])


class Boxes(NamedTuple):
    """Ranges of numbers, and sets of codes (modulo 32, as bits), indexed [vector, column, lane]."""

    low: Array
    high: Array
    levels: Array


class Strips(NamedTuple):
    numbers: Array  # [strip, column, lane]
    codes: Array
    weights: Array  # per categorical column, in multiples of `unit`
    unit: np.float32


class Index(NamedTuple):
    order: Array  # the row at each position; the last strip is filled with its last row
    origin: Array  # subtracted before rounding to single precision
    points: Points  # by position
    strips: Strips
    strip_boxes: Boxes
    group_boxes: Boxes


def central_values(numbers: Array) -> Array:
    """An origin near most rows, around which single precision loses least."""
    some = np.sort(numbers[:: len(numbers) // 256 + 1], axis=0)
    return np.array(some[len(some) // 2])


def to_points(numbers: Array, codes: Array, origin: Array) -> Points:
    centred = np.clip(numbers - origin, -_LARGEST, _LARGEST)
    return Points(np.ascontiguousarray(centred, np.float32), np.ascontiguousarray(codes, np.int32))


def to_lanes(values: Array, fill: float | None = None) -> Array:
    """Reshape [item, ...] to [vector, ..., lane], padded with `fill` or else the last item."""
    full, rest = divmod(len(values), WIDTH)
    inner = values.shape[1:]
    lanes = aligned_zeros((full + (rest > 0), *inner, WIDTH), values.dtype)
    by_item = lanes.transpose(0, -1, *range(1, values.ndim))
    by_item[:full] = values[: full * WIDTH].reshape(full, WIDTH, *inner)
    if rest:
        by_item[full, :rest] = values[full * WIDTH :]
        by_item[full, rest:] = values[-1] if fill is None else fill
    return lanes


def by_position(index: Index, values: Array, fill: float) -> Array:
    """Lay a value per row out as [strip, lane]."""
    return to_lanes(values[index.order[: len(values)]], fill)


def by_row(index: Index, values: Array, row_count: int) -> Array:
    """Put values per position back in row order."""
    result = np.empty_like(values[:row_count])
    result[index.order[:row_count]] = values[:row_count]
    return result


def to_strips(points: Points, weights: Array) -> Strips:
    unit = weights.sum() / _WEIGHT_STEPS or 1.0
    steps = np.round(weights / unit).astype(np.int32)
    return Strips(to_lanes(points.numbers), to_lanes(points.codes), steps, np.float32(unit))


def build_index(numbers: Array, codes: Array, weights: Array) -> Index:
    origin = central_values(numbers)
    points = to_points(numbers, codes, origin)
    order = np.arange(len(numbers))
    pending = np.empty((len(order) + 1, 2), np.int64)
    keys, tally = np.empty(len(order), np.float32), np.empty(WIDTH, np.int64)
    _gather_similar_rows(points, weights, order, pending, keys, tally)
    order = to_lanes(order).ravel()
    points = points.take(order)
    strips = to_strips(points, weights)
    level_bits = np.int32(1) << (strips.codes & np.int32(WIDTH - 1))
    strip_boxes = _enclose(Boxes(strips.numbers, strips.numbers, level_bits))
    return Index(order, origin, points, strips, strip_boxes, _enclose(strip_boxes))


def _enclose(parts: Boxes) -> Boxes:
    return Boxes(
        to_lanes(parts.low.min(axis=2)),
        to_lanes(parts.high.max(axis=2)),
        to_lanes(np.bitwise_or.reduce(parts.levels, axis=2)),
    )


@kernel
def _gather_similar_rows(
    points: Points, weights: Array, order: Array, pending: Array, keys: Array, tally: Array
) -> None:
    """Permute `order` as a k-d tree would, splitting on whichever column spreads rows most."""
    pending[0, 0], pending[0, 1] = 0, len(order)
    waiting = 1
    while waiting:
        waiting -= 1
        start, stop = pending[waiting, 0], pending[waiting, 1]
        if start // WIDTH >= (stop - 1) // WIDTH:
            continue
        column, last_level = _choose_split(points, weights, order, start, stop, tally)
        if column < 0:
            continue
        if last_level >= 0:
            cut = start
            for position in range(start, stop):
                if points.codes[order[position], column] & (WIDTH - 1) <= last_level:
                    order[position], order[cut] = order[cut], order[position]
                    cut += 1
        else:
            for position in range(start, stop):
                keys[position] = points.numbers[order[position], column]
            cut = _aligned_middle(start, stop)
            _select(keys, order, start, stop - 1, cut)
        pending[waiting, 1] = cut
        pending[waiting + 1, 0], pending[waiting + 1, 1] = cut, stop
        waiting += 2


@inlined
def _choose_split(
    points: Points, weights: Array, order: Array, start: int, stop: int, tally: Array
) -> tuple[int, int]:
    """The column of largest variance, and for a categorical one its last level on the left."""
    step = (stop - start) // _ROWS_PER_SPLIT_CHOICE + 1
    seen = (stop - start + step - 1) // step
    best, best_column, best_level = -1.0, -1, -1
    for column in range(points.numbers.shape[1]):
        first = second = 0.0
        for position in range(start, stop, step):
            value = np.float64(points.numbers[order[position], column])
            first += value
            second += value * value
        variance = abs(second / seen - (first / seen) ** 2)
        if variance > best:
            best, best_column = variance, column
    for column in range(points.codes.shape[1]):
        for level in range(WIDTH):
            tally[level] = 0
        for position in range(start, stop, step):
            tally[points.codes[order[position], column] & (WIDTH - 1)] += 1
        left = 0
        # A cut between levels opens a gap of the whole weight, a cut between numbers none.
        gap = 2 * weights[column] / seen
        for level in range(WIDTH):
            left += tally[level]
            variance = gap * gap * left * (seen - left)
            if variance > best and 0 < left < seen:
                best, best_column, best_level = variance, column, level
    return best_column, best_level


@inlined
def _aligned_middle(start: int, stop: int) -> int:
    """A cut near the middle that falls between groups if it can, or else between strips."""
    size = WIDTH * WIDTH if stop - start > WIDTH * WIDTH * 3 // 2 else WIDTH
    return ((start + stop) // 2 + size // 2) // size * size


@inlined
def _select(keys: Array, order: Array, first: int, last: int, cut: int) -> None:
    """Quickselect: no key before `cut` exceeds one from `cut` on."""
    while first < last:
        pivot, left, right = keys[(first + last) // 2], first, last
        while left <= right:
            while keys[left] < pivot:
                left += 1
            while keys[right] > pivot:
                right -= 1
            if left <= right:
                keys[left], keys[right] = keys[right], keys[left]
                order[left], order[right] = order[right], order[left]
                left += 1
                right -= 1
        if cut <= right:
            last = right
        elif cut >= left:
            first = left
        else:
            return
