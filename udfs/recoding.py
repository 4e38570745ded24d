"""Numbers through piecewise-linear curves, and level codes to the cells of one table."""

from typing import NamedTuple

import numpy as np

from .compiling import Array, kernel

UNSEEN_CELL = 0


class Recoding(NamedTuple):
    numeric: Array  # the numeric columns that are used
    knot_counts: Array  # per used column; at least 2
    knots: Array  # [used column, knot], rising; a curve is flat beyond its ends
    heights: Array
    categorical: Array  # the categorical columns that are used
    cell_counts: Array  # per used column; its last cell takes all the higher codes


def recode(recoding: Recoding, numbers: Array, codes: Array) -> tuple[Array, Array]:
    bent = np.empty((len(numbers), len(recoding.numeric)))
    cells = np.empty((len(codes), len(recoding.categorical)), np.uint32)
    _recode(recoding, np.ascontiguousarray(numbers), np.ascontiguousarray(codes), bent, cells)
    return bent, cells


@kernel
def _recode(recoding: Recoding, numbers: Array, codes: Array, bent: Array, cells: Array) -> None:
    knots, heights = recoding.knots, recoding.heights
    for row in range(len(bent)):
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
        first = UNSEEN_CELL + 1
        for at in range(cells.shape[1]):
            code, count = codes[row, recoding.categorical[at]], recoding.cell_counts[at]
            cells[row, at] = first + min(code, count - 1) if code >= 0 else UNSEEN_CELL
            first += count
