"""Greedy k-means++: of a few rows drawn by their cost, the one that lowers the total most."""

from typing import NamedTuple

import numpy as np

from .compiling import Array, inlined, kernel
from .distance import strip_parts
from .lanes import WIDTH, floats, load, multiply_add, smaller, store, to_floats, total
from .strips import Points, Strips


class Candidates(NamedTuple):
    strips: Strips
    points: Points  # the same rows
    counts: Array  # [strip, lane]


def seed_rows(rows: Candidates, draws: Array) -> Array:
    """A row for each line of `draws`, which holds uniform numbers, one per try.

    Two rows cost their squared distance plus the weights of the categories that differ.
    """
    strips, points, lanes = rows
    chosen = np.empty(len(draws), np.int64)
    nearest = np.full_like(lanes, 1e30)
    _choose(strips, points, lanes, draws, nearest, np.empty(len(lanes)), chosen)
    return chosen


@inlined
def _costs_with(strips: Strips, strip: int, points: Points, row: int, nearest: Array) -> Array:
    squared, mismatch = strip_parts(strips, strip, points, row)
    return smaller(multiply_add(to_floats(mismatch), strips.unit, squared), load(nearest, (strip,)))


@inlined
def _draw(counts: Array, nearest: Array, strip_totals: Array, draw: float, rows: int) -> int:
    left = 0.0
    for strip in range(len(strip_totals)):
        left += strip_totals[strip]
    left, strip = left * draw, 0
    while strip + 1 < len(strip_totals) and left >= strip_totals[strip]:
        left, strip = left - strip_totals[strip], strip + 1
    for lane in range(WIDTH):
        left -= np.float64(counts[strip, lane]) * nearest[strip, lane]
        if left < 0:
            return strip * WIDTH + lane
    return min(strip * WIDTH, rows - 1)


@kernel
def _choose(
    strips: Strips,
    points: Points,
    counts: Array,
    draws: Array,
    nearest: Array,
    strip_totals: Array,
    chosen: Array,
) -> None:
    for strip in range(len(counts)):
        strip_totals[strip] = np.float64(total(load(counts, (strip,)))) * nearest[0, 0]
    for cluster in range(len(chosen)):
        lowest = np.inf
        for attempt in range(draws.shape[1] if cluster else 1):
            row = _draw(counts, nearest, strip_totals, draws[cluster, attempt], len(points.numbers))
            costs = floats(0.0)
            for strip in range(len(counts)):
                own = _costs_with(strips, strip, points, row, nearest)
                costs = multiply_add(own, load(counts, (strip,)), costs)
            if attempt == 0 or total(costs) < lowest:
                lowest, chosen[cluster] = total(costs), row
        for strip in range(len(counts)):
            own = _costs_with(strips, strip, points, chosen[cluster], nearest)
            store(nearest, (strip,), own)
            strip_totals[strip] = total(own * load(counts, (strip,)))
