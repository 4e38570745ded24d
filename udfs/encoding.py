"""From a feature's values to its columns of `numbers`."""

import numpy as np

from .compiling import Array, kernel

_LARGEST = 1e150  # squared distances stay finite


@kernel
def scale_numbers(
    values: Array,
    fill: float,
    floor: float,
    ceiling: float,
    offset: float,
    spread: float,
    weight: float,
    out: Array,
    column: int,
) -> None:
    for row in range(len(values)):
        value = fill if np.isnan(values[row]) else values[row]
        value = min(max(value, floor), ceiling)
        # Halved so that the difference cannot overflow; adding 0 turns -0.0 into 0.0.
        scaled = (value / 2 - offset / 2) / spread * (2 * weight)
        out[row, column] = min(max(scaled, -_LARGEST), _LARGEST) + 0.0


@kernel
def project_directions(points: Array, axes: Array, out: Array) -> None:
    """Each point at unit length, times `axes`: unlike BLAS, to the same bits in any batch.

    A point of length 0 stays at 0, and one that is not finite gives NaN.
    """
    for row in range(len(points)):
        projected, square = out[row], 0.0
        for axis in range(len(projected)):
            projected[axis] = 0.0
        for element in range(points.shape[1]):
            value, along = np.float64(points[row, element]), axes[element]
            square += value * value
            for axis in range(len(projected)):
                projected[axis] += value * along[axis]
        length = np.sqrt(square) if square != 0 else 1.0
        for axis in range(len(projected)):
            projected[axis] = projected[axis] / length if np.isfinite(length) else np.nan


@kernel
def add_rows(targets: Array, sources: Array, table: Array, out: Array) -> None:
    """out[targets] += table[sources], pair by pair: a sparse matrix of ones times `table`."""
    for pair in range(len(targets)):
        total, term = out[targets[pair]], table[sources[pair]]
        for column in range(len(total)):
            total[column] += term[column]
