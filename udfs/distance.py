"""The mixed distance: D = (1 - exp(-e)) + the weights of the categories that differ.

`e` is the Euclidean distance over the numbers. Searches compare *keys*, which rise with D: the
key is D itself, or e squared where there is no categorical column.
"""

import math
from typing import NamedTuple

import numpy as np

from .compiling import Array, inlined, kernel
from .lanes import (
    HAS_SPARE_REGISTERS,
    WIDTH,
    Lanes,
    aligned_zeros,
    floats,
    integers,
    larger,
    load,
    multiply_add,
    reinterpret,
    root,
    smaller,
    store,
    to_floats,
    where,
)
from .strips import Boxes, Index, Points, Strips

LOG2_E = math.log2(math.e)
_ROUNDER = 1.5 * 2**23  # adding it rounds to an integer, which lands in the lowest bits
_ONE_BITS, _GREATEST_EXPONENT_BITS = np.array([1, 100], np.float32).view(np.int32).tolist()
# libm's exp does not vectorise. These fit (2**f - 1) / f on [-0.5, 0.5], to 3e-6 of 2**f and to
# 5e-7 of itself.
_POWER = (0.69312419314, 0.24024098600, 0.05590642592, 0.00958285364)
_SERIES = (0.69314718056, 0.24022349038, 0.05550381014, 0.00966636852, 0.00133813025)
NEARBY = 4.0
# (1 - exp(-e)) / e from 0 to NEARBY, highest power first.
_NEARBY_SERIES = (
    5.016746516e-07,
    -1.273801558e-05,
    1.574499454e-04,
    -1.301663492e-03,
    8.219942235e-03,
    -4.158193744e-02,
    1.666344583e-01,
    -4.999952306e-01,
    9.999998825e-01,
)


class ExactRows(NamedTuple):
    """Rows in double precision, for the few pairs that single precision cannot settle."""

    numbers: Array
    codes: Array
    weights: Array


def to_key(strips: Strips, distance: Array | float) -> Array:
    if len(strips.weights):
        return np.asarray(distance, np.float32)
    with np.errstate(divide="ignore"):
        return np.asarray(np.log1p(-np.clip(distance, 0, 1)) ** 2, np.float32)


def rounding_error(index: Index, distance: float) -> float:
    """How far single precision can be off, at this distance."""
    extent = np.maximum(-index.group_boxes.low, index.group_boxes.high).max(axis=(0, 2))
    return float(2e-7 * np.linalg.norm(extent.astype(np.float64)) + 1e-5 * distance)


@inlined
def exact_parts(rows: ExactRows, row: int, others: ExactRows, other: int) -> tuple[float, float]:
    """The Euclidean distance over the numbers, and the weight of the differing categories."""
    squared = mismatch = 0.0
    for column in range(rows.numbers.shape[1]):
        gap = rows.numbers[row, column] - others.numbers[other, column]
        squared += gap * gap
    for column in range(rows.codes.shape[1]):
        mismatch += rows.weights[column] * (rows.codes[row, column] != others.codes[other, column])
    return math.sqrt(squared), mismatch


@inlined
def exact_distance(rows: ExactRows, row: int, other: int) -> float:
    euclidean, mismatch = exact_parts(rows, row, rows, other)
    return mismatch - math.expm1(-euclidean)


@kernel
def _fill_parts(
    rows: ExactRows, first: Array, others: ExactRows, second: Array, parts: Array
) -> None:
    for pair in range(len(first)):
        parts[0, pair], parts[1, pair] = exact_parts(rows, first[pair], others, second[pair])


def pair_parts(rows: ExactRows, first: Array, others: ExactRows, second: Array) -> Array:
    """`exact_parts` of the pairs (rows[first], others[second]), indexed [part, pair]."""
    parts = np.empty((2, len(first)))
    _fill_parts(rows, first.astype(np.int64), others, second.astype(np.int64), parts)
    return parts


def join_parts(parts: Array) -> Array:
    return np.asarray(parts[1] - np.expm1(-parts[0]))


def pair_distances(rows: ExactRows, first: Array, second: Array) -> Array:
    return join_parts(pair_parts(rows, first, rows, second))


@inlined
def _split(exponent: Lanes) -> tuple[Lanes, Lanes]:
    """-exponent as a whole number, placed in a float's exponent bits, and a fraction."""
    # Floats above 0 are ordered like their bits, and integer units are idle here.
    exponent = reinterpret(smaller(reinterpret(exponent), _GREATEST_EXPONENT_BITS))
    rounded = floats(_ROUNDER) - exponent
    return reinterpret(rounded) << 23, floats(_ROUNDER) - rounded - exponent


@inlined
def power_of_a_half(exponent: Lanes) -> Lanes:
    """2 ** -exponent, to 3e-6 of it, for exponents from 0 up; never below 2 ** -100."""
    whole, fraction = _split(exponent)
    series = multiply_add(fraction, _POWER[3], _POWER[2])
    series = multiply_add(series, fraction, _POWER[1])
    series = multiply_add(series, fraction, _POWER[0])
    return reinterpret(reinterpret(multiply_add(series, fraction, 1.0)) + whole)


@inlined
def mismatch_weight(strips: Strips, steps: Lanes) -> Lanes:
    return to_floats(steps) * strips.unit


@inlined
def mixed(squared: Lanes, mismatch: Lanes) -> Lanes:
    bits, fraction = _split(root(squared) * LOG2_E)
    whole = reinterpret(bits + _ONE_BITS)
    series = multiply_add(fraction, _SERIES[4], _SERIES[3])
    series = multiply_add(series, fraction, _SERIES[2])
    series = multiply_add(series, fraction, _SERIES[1])
    series = multiply_add(series, fraction, _SERIES[0])
    # Grouped so that 1 - exp(-e) keeps its precision when e is small.
    return multiply_add(whole * fraction * -1.0, series, floats(1.0) - whole + mismatch)


@inlined
def mixed_nearby(squared: Lanes, mismatch: Lanes) -> Lanes:
    """`mixed` in two thirds of the operations, for Euclidean distances up to NEARBY."""
    euclidean = root(squared)
    series = floats(_NEARBY_SERIES[0])
    for coefficient in _NEARBY_SERIES[1:]:
        series = multiply_add(series, euclidean, coefficient)
    return multiply_add(series, euclidean, mismatch)


@inlined
def key(strips: Strips, squared: Lanes, steps: Lanes) -> Lanes:
    return mixed(squared, mismatch_weight(strips, steps)) if len(strips.weights) else squared


@inlined
def column_mismatch(strips: Strips, strip: int, points: Points, row: int, column: int) -> Lanes:
    same = load(strips.codes, (strip, column)) == points.codes[row, column]
    return where(same, integers(0), strips.weights[column])


@inlined
def fill_squares(strips: Strips, strip: int, numbers: Array, first: int, squares: Array) -> None:
    """e squared from 32 rows of `numbers`, from `first` on, to a strip. Rows share each load."""
    for row in range(0, WIDTH, 4 if HAS_SPARE_REGISTERS else 2):
        at = np.uint64(first + row)  # unsigned, which spares numba's check for negative indices
        a = b = c = d = floats(0.0)
        for column in range(numbers.shape[1]):
            values = load(strips.numbers, (strip, column))
            a = _add_square(values - numbers[at, column], a)
            b = _add_square(values - numbers[at + np.uint64(1), column], b)
            if HAS_SPARE_REGISTERS:
                c = _add_square(values - numbers[at + np.uint64(2), column], c)
                d = _add_square(values - numbers[at + np.uint64(3), column], d)
        store(squares, (row,), a)
        store(squares, (row + 1,), b)
        if HAS_SPARE_REGISTERS:
            store(squares, (row + 2,), c)
            store(squares, (row + 3,), d)


@inlined
def _add_square(gap: Lanes, squared: Lanes) -> Lanes:
    return multiply_add(gap, gap, squared)


@inlined
def strip_mismatch(strips: Strips, strip: int, points: Points, row: int) -> Lanes:
    mismatch = integers(0)
    for column in range(len(strips.weights)):
        mismatch = mismatch + column_mismatch(strips, strip, points, row, column)
    return mismatch


@inlined
def strip_parts(strips: Strips, strip: int, points: Points, row: int) -> tuple[Lanes, Lanes]:
    """From one row to the 32 rows of a strip: e squared, and the steps of weight that differ."""
    squared = floats(0.0)
    for column in range(strips.numbers.shape[1]):
        squared = _add_square(
            load(strips.numbers, (strip, column)) - points.numbers[row, column], squared
        )
    return squared, strip_mismatch(strips, strip, points, row)


@inlined
def strip_keys(strips: Strips, strip: int, points: Points, row: int) -> Lanes:
    squared, mismatch = strip_parts(strips, strip, points, row)
    return key(strips, squared, mismatch)


@inlined
def box_keys(strips: Strips, boxes: Boxes, vector: int, own: Boxes, at: int, lane: int) -> Lanes:
    """Least keys from one box (`own`, at [at, :, lane]) to 32 others."""
    squared, mismatch = floats(0.0), integers(0)
    for column in range(boxes.low.shape[1]):
        above = load(boxes.low, (vector, column)) - own.high[at, column, lane]
        below = floats(own.low[at, column, lane]) - load(boxes.high, (vector, column))
        gap = larger(larger(above, below), 0.0)
        squared = multiply_add(gap, gap, squared)
    for column in range(len(strips.weights)):
        shared = load(boxes.levels, (vector, column)) & own.levels[at, column, lane]
        mismatch = mismatch + where(shared == 0, integers(strips.weights[column]), 0)
    return key(strips, squared, mismatch)


@kernel
def _fill_block(
    strips: Strips, points: Points, first_strip: int, squares: Array, keys: Array
) -> None:
    whole = len(keys) // WIDTH * WIDTH
    for strip in range(keys.shape[1]):
        other = first_strip + strip
        for first in range(0, whole, WIDTH):
            fill_squares(strips, other, points.numbers, first, squares)
            for row in range(WIDTH):
                mismatch = strip_mismatch(strips, other, points, first + row)
                store(keys, (first + row, strip), key(strips, load(squares, (row,)), mismatch))
        for row in range(whole, len(keys)):
            store(keys, (row, strip), strip_keys(strips, other, points, row))


def key_block(strips: Strips, points: Points, start: int = 0, stop: int | None = None) -> Array:
    """Keys from each point to the positions start..stop. `start` begins a strip."""
    stop = len(strips.numbers) * WIDTH if stop is None else stop
    keys = np.empty((len(points.numbers), -((start - stop) // WIDTH), WIDTH), np.float32)
    _fill_block(strips, points, start // WIDTH, aligned_zeros((WIDTH, WIDTH), np.float32), keys)
    return keys.reshape(len(keys), -1)[:, : stop - start]
