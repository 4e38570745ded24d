"""What a column of text means: at a fit its values decide, and at prediction the model does."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from ..core.errors import DbclustError
from ..source.relation import Column, Source
from .categories import Category
from .readings import MARKERS, Reading, holds_text, natural_kind
from .statistics import Levels, count_levels
from .text_values import read_text, refuse_total_row

_MOSTLY = 0.9


def read_levels(
    source: Source,
    columns: Sequence[tuple[Reading, Column]],
    categorical: Collection[Column] = (),
    weight: str | None = None,
) -> list[tuple[Reading, Levels | None]]:
    """Each column's reading, with its levels unless it turns out to hold numbers or dates.

    Those in `categorical` stay categories. `weight` is SQL for a row's weight, which counts in
    the entropy alone.
    """
    if source.is_text_file:
        refuse_total_row(source)
    return [
        _reconsider(source, reading, column, found, column in categorical, weight)
        for (reading, column), found in zip(
            columns, count_levels(source, columns, weight), strict=True
        )
    ]


def _reconsider(
    source: Source,
    reading: Reading,
    column: Column,
    found: Levels,
    is_categorical: bool,
    weight: str | None,
) -> tuple[Reading, Levels | None]:
    if column.type_id != "varchar":
        return reading, found
    parsed = None
    if not is_categorical:
        if source.is_text_file:
            parsed = read_text(source, column, reading, dates=True, required=False)
        if not parsed and found.like_numbers > _MOSTLY * (found.present - found.markers):
            parsed = read_text(source, column, reading, dates=False, required=False)
    if parsed:
        return parsed, None
    if source.is_text_file and found.markers:
        words = ("none", "-", "--", ".", *(["na"] if found.has_codes else []))
        reading = replace(reading, blanks=tuple(each for each in MARKERS if each not in words))
        [found] = count_levels(source, [(reading, column)], weight)
    return reading, found


def read_as_numbers(source: Source, reading: Reading, column: Column) -> Reading:
    """The reading of a column that is not of a numeric type, but must be numeric."""
    reading = replace(reading, kind="number")
    if column.type_id == "boolean":
        return reading
    if not holds_text(column):
        raise DbclustError(
            f"Column {column.name!r} is {column.type}, which cannot be read as a number. "
            "Take it out of `numerical`."
        )
    dates = read_text(source, column, reading, dates=True, required=False)
    return dates or read_text(source, column, reading, dates=False, required=True) or reading


def adapt_reading(source: Source, reading: Reading) -> Reading:
    """A model's numeric reading, for a source that may type or spell the column differently."""
    column = source.column(reading.name, "the model")
    if holds_text(column):
        is_date = reading.kind != "number"
        return read_text(source, column, reading, dates=is_date, required=True) or reading
    if not _is_compatible(reading, column) and _has_values(source, column):
        raise DbclustError(
            f"Column {column.name!r} of {source.name} is {column.type}, but the model was fitted "
            f"on a {reading.kind} there. Convert the column."
        )
    return reading


def _is_compatible(reading: Reading, column: Column) -> bool:
    kinds = {reading.kind, "number" if column.type_id == "boolean" else natural_kind(column)}
    return len(kinds) == 1 or kinds == {"date", "timestamp"}


def _has_values(source: Source, column: Column) -> bool:
    return bool(source.session.rows(f"SELECT count({column.sql}) FROM {source.rows}")[0][0])


def adapt_category(source: Source, category: Category) -> Category:
    """In a file, a marker that the fit never saw as a level is a missing value."""
    if not source.is_text_file:
        return category
    keys = set(category.keys.to_pylist())
    blanks = tuple(marker for marker in MARKERS if marker not in keys)
    return replace(category, reading=replace(category.reading, blanks=blanks))
