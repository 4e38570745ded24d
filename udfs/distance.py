"""The mixed distance: D = (1 - exp(-e)) + the weights of the categories that differ.

`e` is the Euclidean distance over the numbers. Searches compare *keys*, which rise with D: the
key is D itself, or e squared where there is no categorical column.
"""

import math
from typing import NamedTuple

import numpy as np

from .compiling import Array, inlined, kernel
from .lanes import (
    WIDTH,
    Lanes,
    Scalar,
    floats,
    integers,
    larger,
    load,
    multiply_add,
    reinterpret,
    root,
    store,
    to_floats,
    where,
)
from .strips import Boxes, Index, Points, Strips

LOG2_E = math.log2(math.e)
_ROUNDER = 1.5 * 2**23 + 127  # adding it rounds to an integer, and leaves an exponent's bits
_LEAST_EXPONENT = -100.0
# Chebyshev interpolant of (2**f - 1) / f on [-0.5, 0.5]; libm's exp does not vectorise.
_SERIES = (0.69314718056, 0.24022349038, 0.05550381014, 0.00966636852, 0.00133813025)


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
def power_of_two(exponent: Lanes, factor: Scalar) -> tuple[Lanes, Lanes]:
    """(whole, rest) with 2 ** (exponent * factor) = whole * (1 + rest), to 5e-7 of `rest`."""
    product = larger(exponent * factor, _LEAST_EXPONENT)
    rounded = product + _ROUNDER
    fraction = product - (rounded - _ROUNDER)
    series = multiply_add(fraction, _SERIES[4], _SERIES[3])
    series = multiply_add(series, fraction, _SERIES[2])
    series = multiply_add(series, fraction, _SERIES[1])
    series = multiply_add(series, fraction, _SERIES[0])
    return reinterpret(reinterpret(rounded) << 23), series * fraction


@inlined
def mismatch_weight(strips: Strips, steps: Lanes) -> Lanes:
    return to_floats(steps) * strips.unit


@inlined
def mixed(squared: Lanes, mismatch: Lanes) -> Lanes:
    whole, rest = power_of_two(root(squared), -LOG2_E)
    # Grouped so that 1 - exp(-e) keeps its precision when e is small.
    return multiply_add(whole * -1.0, rest, floats(1.0) - whole) + mismatch


@inlined
def key(strips: Strips, squared: Lanes, steps: Lanes) -> Lanes:
    return mixed(squared, mismatch_weight(strips, steps)) if len(strips.weights) else squared


@inlined
def column_mismatch(strips: Strips, strip: int, points: Points, row: int, column: int) -> Lanes:
    same = load(strips.codes, (strip, column)) == points.codes[row, column]
    return where(same, integers(0), strips.weights[column])


@inlined
def strip_keys(strips: Strips, strip: int, points: Points, row: int) -> Lanes:
    """Keys from one row to the 32 rows of a strip."""
    squared, mismatch = floats(0.0), integers(0)
    for column in range(strips.numbers.shape[1]):
        gap = load(strips.numbers, (strip, column)) - points.numbers[row, column]
        squared = multiply_add(gap, gap, squared)
    for column in range(len(strips.weights)):
        mismatch = mismatch + column_mismatch(strips, strip, points, row, column)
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
def _fill_block(strips: Strips, points: Points, first_strip: int, keys: Array) -> None:
    for strip in range(keys.shape[1]):
        for row in range(keys.shape[0]):
            store(keys, (row, strip), strip_keys(strips, first_strip + strip, points, row))


def key_block(strips: Strips, points: Points, start: int = 0, stop: int | None = None) -> Array:
    """Keys from each point to the positions start..stop. `start` begins a strip."""
    stop = len(strips.numbers) * WIDTH if stop is None else stop
    keys = np.empty((len(points.numbers), -((start - stop) // WIDTH), WIDTH), np.float32)
    _fill_block(strips, points, start // WIDTH, keys)
    return keys.reshape(len(keys), -1)[:, : stop - start]
