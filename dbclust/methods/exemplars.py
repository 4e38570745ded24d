"""Labelling by example, for models that are labelled points."""

from collections.abc import Callable
from functools import cache

import numpy as np

from .. import udfs
from ..core.rows import Array


def nearest_label(
    numbers: Array, codes: Array, weights: Array, labels: Array
) -> Callable[[Array, Array], Array]:
    """A row takes the label of the nearest example; of equally near ones, the first."""

    @cache
    def examples() -> "udfs.nearest.Searchable":
        index = udfs.strips.build_index(numbers, codes, weights)
        return udfs.nearest.searchable(index, np.arange(len(labels)), labels)

    def label(new_numbers: Array, new_codes: Array) -> Array:
        points = udfs.strips.to_points(new_numbers, new_codes, examples().index.origin)
        return np.asarray(labels[udfs.nearest.nearest_ranks(examples(), points)[0][:, 0]])

    return label
