"""Cycles, places, tags and vectors as coordinates: `features.projection` in SQL."""

import math
from collections.abc import Callable, Mapping
from typing import cast

import numpy as np

from ...core.rows import Array
from ...features.blocks import Block, Cycle, Place, Vector
from ...features.projection import Projection
from ...features.readings import Reading
from ...features.tags import Tags
from .dialect import ListDialect, at_most, case
from .levels import UNSEEN_CELL, Vocabulary, cells_sql
from .query import Query, total


def value_column(query: Query, reading: Reading, may_be_truth: bool = False) -> str:
    sql = query.dialect.value(reading, query.column(reading.name), may_be_truth)
    return query.add("inputs", reading.name, "value", sql)


def has_block_sql(query: Query, block: Block) -> str:
    if isinstance(block, Vector):
        return f"{_vector_column(query, block)} IS NOT NULL"
    if isinstance(block, Tags):
        return f"{_tags_column(query, block)} IS NOT NULL"
    return " AND ".join(f"{value_column(query, each)} IS NOT NULL" for each in block.readings)


def coordinates(query: Query, blocks: Mapping[int, Block]) -> Callable[[int], str]:
    """Gives the column of each coordinate of one feature, which is NULL at a gap."""
    first = next(iter(blocks.values()))
    projections = {at: each.projection for at, each in blocks.items()}
    width = max(each.width for each in projections.values())
    axes = np.zeros((query.group_count, max(len(p.axes) for p in projections.values()), width))
    shifts = np.zeros((query.group_count, width))
    for at, each in projections.items():
        axes[at, : len(each.axes), : each.width] = each.axes
        shifts[at, : each.width] = -each.centre @ each.axes
    along = _along_axes(query, blocks, axes)

    def projected(axis: int) -> str:
        sql = total([along(axis), query.constant(shifts[:, axis])])
        return query.add("projected", first.name, f"axis {axis + 1}", sql)

    factor = query.constant_of({at: each.scale for at, each in projections.items()})
    if any(each.is_clipped for each in blocks.values()):
        factor += " * " + _shrinking(
            query, first.name, projections, [*map(projected, range(width))]
        )
    return lambda axis: query.add(
        "placed", first.name, str(axis + 1), f"{projected(axis)} * {factor}"
    )


def _shrinking(
    query: Query, name: str, projections: Mapping[int, Projection], columns: list[str]
) -> str:
    # No point lies farther from the centre than the sphere's diameter.
    radius = query.constant_of({at: min(each.radius, 2.0) for at, each in projections.items()})
    length = _length(columns)
    sql = case([(f"{length} > {radius}", f"{radius} / {length}")], "1")
    return query.add("shrunk", name, "share", sql)


def _length(columns: list[str]) -> str:
    return f"sqrt({total(f'{each} * {each}' for each in columns)})"


def _along_axes(query: Query, blocks: Mapping[int, Block], axes: Array) -> Callable[[int], str]:
    """The unit point times an axis."""
    first = next(iter(blocks.values()))

    def divisor(length: str) -> str:
        column = query.add("measured", first.name, "length", length)
        return f" / CASE WHEN {column} = 0 THEN 1 ELSE {column} END"

    if isinstance(first, Vector):
        vector, dialect = _vector_column(query, first), _with_lists(query, first)
        by_length = divisor(f"sqrt({dialect.dot(vector, vector)})")
        return lambda axis: dialect.dot(vector, _list(query, dialect, axes[..., axis])) + by_length
    if isinstance(first, Tags):
        point = _tag_sums(query, cast(Mapping[int, Tags], blocks), axes.shape[1])
        by_length = divisor(_length(point))
    else:
        point, by_length = _on_sphere(query, first), ""

    def along(axis: int) -> str:
        # No term is left out for a factor of 0, so that a gap stays NULL.
        terms = (f"{query.constant(axes[:, at, axis])} * {each}" for at, each in enumerate(point))
        return f"({total(terms)}){by_length}"

    return along


def _with_lists(query: Query, block: Block) -> ListDialect:
    if not isinstance(query.dialect, ListDialect):
        query.dialect.refuse(block.name, "tags" if isinstance(block, Tags) else "vectors")
    return query.dialect


def _list(query: Query, dialect: ListDialect, by_group: Array) -> str:
    items = dialect.array(list(map(dialect.number, by_group.ravel().tolist())))
    length, group = by_group.shape[1], query.group
    return f"({items})[({group} - 1) * {length} + 1:{group} * {length}]" if group else items


def _on_sphere(query: Query, block: Block) -> list[str]:
    number = query.dialect.number

    def angle(reading: Reading, period: float) -> str:
        value, turn = value_column(query, reading), number(period)
        within = at_most(f"abs({value} - {turn} * floor({value} / {turn}))", turn)
        sql = f"{within} / {number(period / math.tau)}"
        return query.add("coded", reading.name, "angle", sql)

    if isinstance(block, Cycle):
        turned = angle(block.reading, block.period)
        point = [f"cos({turned})", f"sin({turned})"]
    else:
        north, east = (angle(each, 360) for each in cast(Place, block).readings)
        point = [f"cos({north}) * cos({east})", f"cos({north}) * sin({east})", f"sin({north})"]
    return [query.add("summed", block.name, *each) for each in zip("xyz", point, strict=False)]


def _vector_column(query: Query, block: Vector) -> str:
    sql = _with_lists(query, block).vector(query.column(block.name), block.length)
    return query.add("inputs", block.name, "vector", sql)


def _tags_column(query: Query, block: Tags) -> str:
    _with_lists(query, block)
    return query.add("inputs", block.name, "tags", f"CAST({query.column(block.name)} AS TEXT[])")


def _tag_sums(query: Query, blocks: Mapping[int, Tags], length: int) -> list[str]:
    first = next(iter(blocks.values()))
    dialect = _with_lists(query, first)
    known = {
        at: (Vocabulary.of(each.tags, dialect), np.arange(len(each.vectors)) + 1)
        for at, each in blocks.items()
    }
    cells = dialect.distinct(
        _tags_column(query, first), lambda tag: cells_sql(query, tag, known, str(UNSEEN_CELL))
    )
    column = query.add("coded", first.name, "cells", cells)
    parts = (each.vectors for each in blocks.values())
    table = np.vstack(
        [np.zeros(length), *(np.pad(p, ((0, 0), (0, length - p.shape[1]))) for p in parts)]
    )
    sums = (dialect.sum_picked(column, list(map(dialect.number, each))) for each in table.T)
    return [query.add("summed", first.name, f"sum {at + 1}", sql) for at, sql in enumerate(sums)]
