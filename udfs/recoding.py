"""Numbers through piecewise-linear curves, and level codes to the cells of one table.

Cell 0 is for unseen levels. Then come each categorical column's cells, and two for each pile: one
for the rows off it, and one for the rows on it, whose number becomes 0.
"""

import math
from typing import NamedTuple

import numpy as np

from .compiling import Array, kernel

UNSEEN_CELL = 0


class Recoding(NamedTuple):
    numeric: Array  # the numeric columns that are used
    knot_counts: Array  # per used column; at least 2
    knots: Array  # [used column, knot], rising; a curve is flat beyond its ends
    heights: Array
    piles: Array  # per used column, a value that is more a level than an amount; or NaN
    categorical: Array  # the categorical columns that are used
    cell_counts: Array  # per used column; its last cell takes all the higher codes


def recode(recoding: Recoding, numbers: Array, codes: Array) -> tuple[Array, Array]:
    bent = np.empty((len(numbers), len(recoding.numeric)))
    width = len(recoding.categorical) + np.isfinite(recoding.piles).sum()
    cells = np.empty((len(codes), width), np.uint32)
    _recode(recoding, np.ascontiguousarray(numbers), np.ascontiguousarray(codes), bent, cells)
    return bent, cells


@kernel
def _recode(recoding: Recoding, numbers: Array, codes: Array, bent: Array, cells: Array) -> None:
    knots, heights = recoding.knots, recoding.heights
    for row in range(len(bent)):
        first, place = UNSEEN_CELL + 1, len(recoding.categorical)
        for at in range(place):
            code, count = codes[row, recoding.categorical[at]], recoding.cell_counts[at]
            cells[row, at] = first + min(code, count - 1) if code >= 0 else UNSEEN_CELL
            first += count
        for at in range(bent.shape[1]):
            value = numbers[row, recoding.numeric[at]]
            left, spans = 0, recoding.knot_counts[at] - 1
            while spans > 1:
                half = spans >> 1
                left += half * (knots[at, left + half] <= value)
                spans -= half
            along = (value - knots[at, left]) / (knots[at, left + 1] - knots[at, left])
            rise = heights[at, left + 1] - heights[at, left]
            bent[row, at] = heights[at, left] + min(max(along, 0.0), 1.0) * rise
            if not math.isnan(recoding.piles[at]):
                is_on_pile = value == recoding.piles[at]
                bent[row, at] *= not is_on_pile
                cells[row, place] = first + is_on_pile
                first, place = first + 2, place + 1
