"""Local density (rho) as a sample of the rows shows it, in time that is linear in the rows."""

import numpy as np

from .compiling import Array, kernel
from .distance import LOG2_E, mismatch_weight, mixed, power_of_a_half, strip_parts
from .lanes import floats, load, multiply_add, total, where
from .strips import Points, Strips


def densities(
    sample: Strips, counts: Array, cutoff: float, gaussian: bool, points: Points
) -> Array:
    """`counts` are the sample's, indexed [strip, lane]."""
    found = np.empty(len(points.numbers))
    _sum_closeness(sample, counts, cutoff, gaussian, points, found)
    return found


@kernel
def _sum_closeness(
    sample: Strips, counts: Array, cutoff: float, gaussian: bool, points: Points, found: Array
) -> None:
    sharpness = np.float32(min(max(LOG2_E / (cutoff * cutoff), 1e-30), 1e37))
    for row in range(len(found)):
        sums = floats(0.0)
        for strip in range(len(counts)):
            squared, mismatch = strip_parts(sample, strip, points, row)
            distance = mixed(squared, mismatch_weight(sample, mismatch))
            if gaussian:
                closeness = power_of_a_half(distance * distance * sharpness)
            else:
                closeness = where(distance < cutoff, floats(1.0), 0.0)
            sums = multiply_add(closeness, load(counts, (strip,)), sums)
        found[row] = total(sums)
