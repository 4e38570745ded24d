"""What a column of text means, in a table or a file alike.

At a fit its values decide. At prediction the model does: a value that it can read is read its
way, whatever else the batch holds.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from ..core.errors import DbclustError
from ..source.opening import TextFile
from ..source.relation import Column, Source
from .categories import Category
from .figures import (
    PATTERNS,
    candidate_patterns,
    find_figures,
    has_many_figures,
    numeric_reading,
    proven_patterns,
    refuse_stray,
    settle_pattern,
)
from .footers import refuse_footer
from .readings import TRAILING_ZEROS, Reading, holds_text, natural_kind
from .spellings import MARKERS
from .statistics import Levels, count_levels
from .text_values import MAX_WORDS, likely_patterns, try_patterns


def as_written(source: Source, names: Iterable[str]) -> Source:
    """A file's columns that are to be categories keep their spelling, such as 1.10."""
    return source.as_written(names) if isinstance(source, TextFile) else source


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
    if isinstance(source, TextFile):
        refuse_footer(source)
    readings = {column: reading for reading, column in columns}
    levels = dict(zip(readings, count_levels(source, columns, weight), strict=True))
    texts = [column for column in readings if column.type_id == "varchar"]
    trials = {
        column: trial
        for column in texts
        if column not in categorical and (trial := find_figures(source, column, levels[column]))
    }
    proven = (
        proven_patterns(source) if any(each.is_ambiguous for each in trials.values()) else set()
    )
    for column, trial in trials.items():
        pattern = settle_pattern(source, column, trial, proven)
        readings[column] = numeric_reading(readings[column], trial, pattern)
    marked = [each for each in texts if levels[each].has_markers and each not in trials]
    for column in marked:
        readings[column] = replace(readings[column], blanks=_blanks(levels[column].has_codes))
    recounted = count_levels(source, [(readings[each], each) for each in marked], weight)
    levels |= dict(zip(marked, recounted, strict=True))
    return [(readings[each], None if each in trials else levels[each]) for _, each in columns]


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
    [found] = count_levels(source, [(replace(reading, kind="text"), column)])
    patterns = candidate_patterns(source, column, found) or PATTERNS["number"]
    trial = try_patterns(source, column, patterns, allows_words=has_many_figures(found))
    if not trial.present:
        return reading
    if not trial.fitting or len(trial.words) > MAX_WORDS:
        refuse_stray(column, trial)
    return numeric_reading(reading, trial, settle_pattern(source, column, trial))


def _blanks(has_codes: bool) -> tuple[str, ...]:
    """Beside EU, NA is a place."""
    return tuple(marker for marker in MARKERS if not (has_codes and marker == "na"))


def for_model(source: Source, readings: Iterable[Reading]) -> Source:
    """The source with a file's text, wherever the type that holds it is not the model's reading."""

    def is_read_alike(reading: Reading) -> bool:
        column = source.find(reading.name)
        is_plain = reading.is_numeric and reading.pattern != "comma"
        return column is None or (is_plain and _is_compatible(reading, column))

    return as_written(source, (each.name for each in readings if not is_read_alike(each)))


def adapt_reading(source: Source, reading: Reading) -> Reading:
    """A model's numeric reading, for a source that may type or spell the column differently."""
    column = source.column(reading.name, "the model")
    if holds_text(column):
        return replace(reading, pattern=_pattern_for_model(source, reading, column))
    if not _is_compatible(reading, column) and _has_values(source, column):
        raise DbclustError(
            f"Column {column.name!r} of {source.name} is {column.type}, but the model was fitted "
            f"on a {reading.kind} there. Convert the column."
        )
    return reading


def default_pattern(reading: Reading) -> str:
    """How a model reads text that it has not been shown."""
    return reading.pattern or PATTERNS[reading.kind][0]


def _pattern_for_model(source: Source, reading: Reading, column: Column) -> str:
    """The model's own, or else one that reads more values and none differently."""
    own, others = default_pattern(reading), PATTERNS[reading.kind]
    # In a file of decimal commas, 1.234 is no safe guess for a model that never saw text.
    is_trusted = reading.pattern or not isinstance(source, TextFile) or source.has_decimal_points
    trial = try_patterns(source, column, (own,), reading.blanks)
    if trial.fitting and (is_trusted or reading.kind != "number"):
        return trial.fitting[0]
    if reading.kind != "number":
        others = likely_patterns(source, column, others)
    trial = try_patterns(source, column, tuple(dict.fromkeys((own, *others))), reading.blanks)
    if trial.fitting:
        pattern = settle_pattern(source, column, trial)
        if not (reading.pattern and trial.clashes[trial.patterns.index(pattern)]):
            return pattern
    raise DbclustError(
        f"In column {column.name!r} of {source.name}, {trial.examples[0]!r} is not a "
        f"{reading.kind} as the model reads them ({trial.failures[0]:,} such rows). Correct it, or "
        "leave such rows out with `filter`."
    )


def _is_compatible(reading: Reading, column: Column) -> bool:
    kinds = {reading.kind, "number" if column.type_id == "boolean" else natural_kind(column)}
    return len(kinds) == 1 or kinds == {"date", "timestamp"}


def _has_values(source: Source, column: Column) -> bool:
    return bool(source.session.rows(f"SELECT count({column.sql}) FROM {source.rows}")[0][0])


def for_new_rows(category: Category) -> Category:
    """A marker that the fit never saw is missing too, and among numbers 1.0 is the level 1."""
    keys, reading = category.keys, category.reading
    is_code = pc.match_substring_regex(category.spellings, "^[A-Z]{2}$")
    markers = _blanks(has_codes=bool(pc.any(is_code).as_py()))
    seen = keys.filter(pc.is_in(keys, pa.array(markers, keys.type))).to_pylist()
    unseen = (marker for marker in markers if marker not in seen)
    reading = replace(reading, blanks=tuple(dict.fromkeys((*reading.blanks, *unseen))))
    if pc.all(pc.match_substring_regex(keys, r"^(-?\d+(\.\d+)?)?$")).as_py():
        shortest = [re.sub(TRAILING_ZEROS, r"\1\2", key) for key in keys.to_pylist()]
        if len(set(shortest)) == len(keys):
            keys, reading = pa.array(shortest, keys.type), replace(reading, pattern="point")
    return replace(category, reading=reading, keys=keys)
