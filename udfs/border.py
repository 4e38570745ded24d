"""Border densities, which decide the halo."""

import numpy as np

from .compiling import Array, kernel
from .density import Neighbourhood, is_within, strips_in_reach
from .distance import strip_keys
from .lanes import WIDTH, bits, first_bit, load


def border_densities(
    near: Neighbourhood, labels: Array, density: Array, span: tuple[int, int]
) -> Array:
    """Per cluster, the largest mean density of a pair within the cutoff that crosses its border.

    `labels` and `density` are indexed [strip, lane]. Only the strips in `span` begin a pair.
    """
    borders = np.full(labels.max() + 1, -np.inf)
    _raise_borders(near, labels, density, *span, borders)
    return borders


@kernel
def _raise_borders(
    near: Neighbourhood, labels: Array, density: Array, start: int, stop: int, borders: Array
) -> None:
    index = near.index
    for strip in range(start, stop):
        for group in range(strip // WIDTH, len(near.reach)):
            found = strips_in_reach(near, strip, group)
            while found:
                other = group * WIDTH + first_bit(found)
                found &= found - 1
                for row in range(WIDTH):
                    label, position = labels[strip, row], strip * WIDTH + row
                    crossing = bits(load(labels, (other,)) != label)
                    if crossing:
                        keys = strip_keys(index.strips, other, index.points, position)
                        crossing &= bits(keys <= near.reach[0, 0])
                    while crossing:
                        lane = first_bit(crossing)
                        crossing &= crossing - 1
                        mean = (density[strip, row] + density[other, lane]) / 2
                        across = labels[other, lane]
                        raises = mean > borders[label] or mean > borders[across]
                        if raises and is_within(near, position, other * WIDTH + lane):
                            borders[label] = max(borders[label], mean)
                            borders[across] = max(borders[across], mean)
