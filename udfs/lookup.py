"""A hash table of rows, to find the fitted row that a row equals."""

from typing import NamedTuple

import numpy as np

from .compiling import Array, inlined, kernel

_MIXER = np.uint64(0x9E3779B97F4A7C15)


class RowTable(NamedTuple):
    number_bits: Array
    codes: Array
    buckets: Array


def row_table(numbers: Array, codes: Array) -> RowTable:
    buckets = np.full(4 << len(numbers).bit_length(), -1, np.int32)
    table = RowTable(numbers.view(np.uint64), codes, buckets)
    _probe(table, table.number_bits, codes, True, np.empty(len(numbers), np.int32))
    return table


def find_rows(table: RowTable, numbers: Array, codes: Array) -> Array:
    """Each row's place among the table's rows, or -1."""
    found = np.empty(len(numbers), np.int32)
    _probe(table, numbers.view(np.uint64), codes, False, found)
    return found


@inlined
def _mix(state: np.uint64, value: np.uint64) -> np.uint64:
    product = (state ^ value ^ (value >> np.uint64(32))) * _MIXER
    return product ^ (product >> np.uint64(29))


@kernel
def _probe(table: RowTable, number_bits: Array, codes: Array, add: bool, found: Array) -> None:
    last_bucket = len(table.buckets) - 1
    for row in range(len(found)):
        state = np.uint64(0)
        for column in range(number_bits.shape[1]):
            state = _mix(state, number_bits[row, column])
        for column in range(codes.shape[1]):
            state = _mix(state, np.uint64(codes[row, column] + 1))
        bucket = np.int64(state >> np.uint64(20)) & last_bucket
        while table.buckets[bucket] >= 0:
            other, differences = table.buckets[bucket], 0
            for column in range(number_bits.shape[1]):
                differences += number_bits[row, column] != table.number_bits[other, column]
            for column in range(codes.shape[1]):
                differences += codes[row, column] != table.codes[other, column]
            if not differences:
                break
            bucket = (bucket + 1) & last_bucket
        found[row] = table.buckets[bucket]
        if add and found[row] < 0:
            table.buckets[bucket] = row
