"""Labelling by example, for methods whose model is labelled rows."""

from functools import cache

import numpy as np

from .. import udfs
from ..core.rows import Array, Space
from .method import Assigner, Assignment

# Where no cluster stands apart, boxes prune nothing; a search then settles after 2,048 rows.
_MAX_STRIPS = 64


def nearest_label(numbers: Array, codes: Array, labels: Array, space: Space) -> Assigner:
    """A row takes the label of the nearest example. `example` is the one it equals, or -1."""
    table = udfs.lookup.row_table(numbers, codes)

    @cache
    def examples() -> "udfs.nearest.Searchable":
        index = udfs.strips.build_index(numbers, codes, space.mismatch_weights)
        return udfs.nearest.searchable(index, np.arange(len(labels)), labels)

    def assign(new_numbers: Array, new_codes: Array) -> Assignment:
        equal = udfs.lookup.find_rows(table, new_numbers, new_codes)
        nearest = equal
        if (equal < 0).any():
            points = udfs.strips.to_points(new_numbers, new_codes, examples().index.origin)
            limits = np.where(equal < 0, udfs.nearest.NO_RANK, 0)
            found, _ = udfs.nearest.nearest_ranks(examples(), points, limits, 1, _MAX_STRIPS)
            nearest = np.where(equal < 0, found[:, 0], equal)
        return Assignment(labels[nearest], {"example": equal})

    return assign
