"""Exact statistics of whole columns, from SQL. None depends on the order of rows."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..core.query import literal, literals, template
from ..source.relation import Column, Source
from .merging import merge_sql, summarise_values
from .readings import (
    Reading,
    key_sql,
    number_sql,
    text_sql,
    trimmed_sql,
)
from .spellings import LIKE_DATE, LIKE_NUMBER, MARKERS, NUMBER_MARKERS

_FEW_ROWS = 20_000  # on fewer, a hash table per column costs more to set up than it saves
_WEIGHT_BITS = 60  # the greatest weight still fits a BIGINT
_COLUMNS_PER_SCAN = 12  # grouping sets cost the square of their number
_MERGE_RANGES = merge_sql("place", total="present", least="low", greatest="high")
_MERGE_FREQUENCIES = merge_sql(
    "feature", "key", total="copies", wide_total="mass", some="is_padded is_code"
)
_MERGE_LEVELS = merge_sql(
    "feature",
    total="present levels markers like_numbers like_dates figure_levels",
    wide_total="mass terms",
    some="is_padded has_codes has_markers hashes_collide",
    every="like_uuids",
)


class Range(NamedTuple):
    present: int = 0
    low: float = 0.0
    high: float = 0.0


class Levels(NamedTuple):
    present: int = 0
    levels: int = 0  # without the missing one
    entropy: float = 0.0
    is_padded: bool = False
    has_codes: bool = False  # such as EU: then NA is a place
    markers: int = 0  # rows that would be missing among numbers
    like_numbers: int = 0
    like_uuids: bool = False
    like_dates: int = 0
    figure_levels: int = 0  # levels that are like numbers or dates
    has_markers: bool = False  # that are missing in a category too
    hashes_collide: bool = False  # DuckDB gives two of the levels one hash


def measure_ranges(source: Source, columns: Sequence[tuple[Reading, Column]]) -> list[Range]:
    if not columns:
        return []
    numbers = (f"{number_sql(*pair)} AS {pair[1].sql}" for pair in columns)
    sql = template("ranges", numbers=numbers, count=len(columns), rows=source.rows)
    found = sorted(source.session.rows(source.session.by_parts(sql, _MERGE_RANGES)))
    return [Range(*row) if row[0] else Range() for _, *row in found]


def exact_minimum(source: Source, column: Column) -> str:
    sql = f"SELECT min({column.sql}) AS low FROM {source.rows}"
    low = source.session.by_parts(sql, merge_sql(least="low"))
    return str(source.session.rows(f"SELECT low::VARCHAR FROM ({low})")[0][0])


def count_distinct(source: Source, number: str) -> tuple[int, bool]:
    """How many values a numeric expression takes, and whether all are whole."""
    sql = summarise_values(
        source,
        number,
        lambda keys: f"SELECT count(key) AS keys, bool_and(key = floor(key)) AS whole FROM {keys}",
        merge_sql(total="keys", every="whole"),
    )
    [(distinct, are_whole)] = source.session.rows(sql)
    return distinct, bool(are_whole)


class _Mass(NamedTuple):
    """Row weights as whole numbers, whose sums do not depend on the order of rows."""

    of_row: str
    of_group: str
    total: int


def _mass(source: Source, weight: str | None) -> _Mass:
    if weight is None:
        return _Mass("1", "count(*)", source.row_count)

    def ask(aggregate: str, merge: str) -> Any:
        sql = f"SELECT {aggregate} AS answer FROM {source.rows}"
        return source.session.rows(source.session.by_parts(sql, merge))[0][0]

    exponent = math.frexp(ask(f"max({weight})", merge_sql(greatest="answer")) or 1)[1]
    of_row = f"(({weight})::DOUBLE / pow(2, {exponent - 1}) * pow(2, {_WEIGHT_BITS}))::BIGINT"
    return _Mass(of_row, "sum(weight)", int(ask(f"sum({of_row})", merge_sql(wide_total="answer"))))


def count_levels(
    source: Source, columns: Sequence[tuple[Reading, Column]], weight: str | None = None
) -> list[Levels]:
    """`weight` is SQL for a row's weight. It counts in the entropy; the other figures are rows."""
    if not columns:
        return []
    mass = _mass(source, weight)
    found: dict[str, Levels] = {}
    alike: dict[str, list[Column]] = {}
    for reading, column in columns:
        alike.setdefault(key_sql(reading, "spelling"), []).append(column)
    for key, group in alike.items():
        for start in range(0, len(group), _COLUMNS_PER_SCAN):
            sql = _levels_sql(source, key, group[start : start + _COLUMNS_PER_SCAN], mass)
            found |= {feature: Levels(*rest) for feature, *rest in source.session.rows(sql)}
    return [found.get(column.sql, Levels()) for _, column in columns]


def _levels_sql(source: Source, key: str, columns: list[Column], mass: _Mass) -> str:
    spellings = template(
        "spellings_stacked" if source.row_count <= _FEW_ROWS else "spellings_by_sets",
        feature=" ".join(f"WHEN {each.sql} IS NOT NULL THEN '{each.sql}'" for each in columns),
        features=[literal(column.sql) for column in columns],
        columns=[column.sql for column in columns],
        texts=(f"{text_sql(column)} AS {column.sql}" for column in columns),
        weight=mass.of_row,
        mass=mass.of_group,
        rows=source.rows,
    )
    frequencies = template(
        "frequencies", key=key, trimmed=trimmed_sql("spelling"), spellings=spellings
    )

    def summary(counted: str) -> str:
        return template(
            "levels",
            frequencies=counted,
            total=f"{mass.total}::DOUBLE",
            markers=literals(MARKERS),
            number_markers=literals(NUMBER_MARKERS),
            like_date=literal(LIKE_DATE),
            like_number=literal(LIKE_NUMBER),
        )

    levels = source.session.by_groups(
        frequencies, _MERGE_FREQUENCIES, "key", summary, _MERGE_LEVELS
    )
    return template("entropy", levels=levels, total=f"{mass.total}::DOUBLE")
