"""Numbers through piecewise-linear curves, and levels and point masses to the cells of one table.

Cell 0 is for unseen levels. Then come each categorical column's cells. A numeric column with point
masses has a cell for the rows on none, and one for each; the amount of a row on one becomes 0.
"""

import math
from typing import NamedTuple

import numpy as np

from .compiling import Array, kernel

UNSEEN_CELL = 0


class Recoding(NamedTuple):
    numeric: Array  # the numeric columns that are used
    knot_counts: Array  # per used column: at least 2, or 0 if it has only point masses
    knots: Array  # [used column, knot], rising; a curve is flat beyond its ends
    heights: Array
    point_masses: Array  # [used column, place]: values that are levels, not amounts; then NaN
    categorical: Array  # the categorical columns that are used
    cell_counts: Array  # per used column; its last cell takes all the higher codes


def recode(recoding: Recoding, numbers: Array, codes: Array) -> tuple[Array, Array]:
    """Each row's amounts, in single precision, and its cells."""
    amounts = np.empty((len(numbers), np.count_nonzero(recoding.knot_counts)), np.float32)
    width = len(recoding.categorical) + np.isfinite(recoding.point_masses[:, 0]).sum()
    cells = np.empty((len(codes), width), np.uint32)
    slopes = np.empty(recoding.knots.shape[1])
    _recode(
        recoding,
        slopes,
        np.asarray(numbers, order="C"),
        np.asarray(codes, order="C"),
        amounts,
        cells,
    )
    return amounts, cells


@kernel
def _recode(
    recoding: Recoding, slopes: Array, numbers: Array, codes: Array, amounts: Array, cells: Array
) -> None:
    knots, heights, masses = recoding.knots, recoding.heights, recoding.point_masses
    first, place, amount = UNSEEN_CELL + 1, len(recoding.categorical), 0
    for row in range(len(cells)):
        first = UNSEEN_CELL + 1
        for at in range(place):
            code, count = codes[row, recoding.categorical[at]], recoding.cell_counts[at]
            cells[row, at] = first + min(code, count - 1) if code >= 0 else UNSEEN_CELL
            first += count
    for at in range(len(recoding.numeric)):
        column, last = recoding.numeric[at], recoding.knot_counts[at] - 1
        if last > 0:
            low, high = knots[at, 0], knots[at, last]
            for knot in range(1, last + 1):
                rise = heights[at, knot] - heights[at, knot - 1]
                slopes[knot] = rise / (knots[at, knot] - knots[at, knot - 1])
            for row in range(len(amounts)):
                value, right = min(max(numbers[row, column], low), high), 1
                for knot in range(1, last):
                    right += knots[at, knot] < value
                along = value - knots[at, right - 1]
                amounts[row, amount] = heights[at, right - 1] + along * slopes[right]
        count = 0
        while count < masses.shape[1] and not math.isnan(masses[at, count]):
            count += 1
        if count:
            for row in range(len(cells)):
                found = 0
                for mass in range(count):
                    found += (mass + 1) * (numbers[row, column] == masses[at, mass])
                cells[row, place] = first + found
                if last > 0 and found:
                    amounts[row, amount] = 0
            first, place = first + count + 1, place + 1
        amount += last > 0
