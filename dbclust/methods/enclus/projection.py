"""Rows as they look within a subspace."""

import math
from dataclasses import replace
from functools import cache

import numpy as np

from ...core.rows import Array, Rows, Space, collapse
from ...core.work import Work
from .grid import Columns


def project(numbers: Array, codes: Array, columns: Array) -> tuple[Array, Array]:
    """Split `columns` between the two arrays, and take them along the last axis."""
    numeric = numbers.shape[-1]
    return (
        numbers.take(columns[columns < numeric], axis=-1),
        codes.take(columns[columns >= numeric] - numeric, axis=-1),
    )


def first_with_k_rows(
    rows: Rows, subspaces: list[Columns], k: int, work: Work
) -> tuple[Columns, Rows]:
    """The first subspace in which k rows differ, or else all columns, and the rows within it."""
    by_column = [*rows.numbers.T, *rows.codes.T]
    distinct = cache(lambda column: len(np.unique(by_column[column])))
    for columns in subspaces:
        work.check()
        if math.prod(map(distinct, columns)) >= k:
            within = _within(rows, np.array(columns))
            if len(within) >= k:
                return columns, within
    return tuple(range(len(by_column))), rows


def _within(rows: Rows, columns: Array) -> Rows:
    """Rows that are equal within the subspace are merged, and so share a label."""
    space = rows.space
    number_weights, kept = project(space.number_weights, np.arange(len(space.levels)), columns)
    narrowed = Space(
        space.levels[kept],
        space.mismatch_weights[kept],
        space.category_weights[kept],
        number_weights,
    )
    merged = collapse(*project(rows.numbers, rows.codes, columns), rows.counts, narrowed)
    return replace(merged, is_sample=rows.is_sample)
