"""What a column of text means, in a table or a file alike.

At a fit its values decide. At prediction the model does: a value that it can read is read its
way, whatever else the batch holds.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import NoReturn

import pyarrow as pa
import pyarrow.compute as pc

from ..core.errors import DbclustError
from ..source.opening import TextFile
from ..source.relation import Column, Source
from .categories import Category
from .footers import refuse_footer
from .readings import TRAILING_ZEROS, Reading, holds_text, natural_kind
from .spellings import DATE_PATTERNS, MARKERS, NUMBER_PATTERNS, TIME_PATTERNS
from .statistics import Levels, count_levels
from .text_values import MAX_WORDS, Trial, is_in_first_row, likely_patterns, try_patterns

_MOSTLY = 0.8  # of rows or of levels: so much must look like numbers for a closer look
_MANY_LEVELS = 20  # fewer numbers may be codes, beside which a word is one more level
_STRAY_SHARE = 0.05  # of rows: so little other text, or so few levels of it, is a mistake
_STRAY_LEVELS = 3
_PATTERNS = {
    "number": (*NUMBER_PATTERNS, "truth"),
    "date": DATE_PATTERNS,
    "timestamp": DATE_PATTERNS,
    "time": TIME_PATTERNS,
    "interval": ("interval",),
}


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
        if column not in categorical and (trial := _find_figures(source, column, levels[column]))
    }
    proven = _proven(source) if any(each.is_ambiguous for each in trials.values()) else set()
    for column, trial in trials.items():
        pattern = _settle(source, column, trial, proven)
        readings[column] = _numeric(readings[column], trial, pattern)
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
    patterns = _candidates(source, column, found) or _PATTERNS["number"]
    trial = try_patterns(source, column, patterns, allows_words=_has_many_figures(found))
    if not trial.present:
        return reading
    if not trial.fitting or len(trial.words) > MAX_WORDS:
        _refuse_stray(column, trial)
    return _numeric(reading, trial, _settle(source, column, trial))


def _has_many_figures(found: Levels) -> bool:
    return found.figure_levels >= max(_MANY_LEVELS, _MOSTLY * (found.levels - MAX_WORDS))


def _candidates(source: Source, column: Column, found: Levels) -> tuple[str, ...]:
    figures = found.like_numbers + found.like_dates
    if not (_has_many_figures(found) or figures > _MOSTLY * (found.present - found.markers)):
        return ()
    if found.like_dates > found.like_numbers:
        return likely_patterns(source, column, (*DATE_PATTERNS, *TIME_PATTERNS))
    return NUMBER_PATTERNS


def _find_figures(source: Source, column: Column, found: Levels) -> Trial | None:
    """None for a category. A column of numbers or dates with a mistake in it is refused."""
    if not (patterns := _candidates(source, column, found)):
        return None
    has_many = _has_many_figures(found)
    trial = try_patterns(source, column, patterns, allows_words=has_many)
    is_serial = trial.are_long_digits and trial.shortest == trial.longest
    if trial.has_codes or (is_serial and has_many and trial.levels == trial.present):
        return None
    if trial.fitting and len(trial.words) <= MAX_WORDS:
        return None if trial.is_ambiguous and trial.levels == 1 else trial
    has_few_strays = (
        trial.stray_rows <= _STRAY_SHARE * found.present or trial.stray_levels <= _STRAY_LEVELS
    )
    rows, example = trial.fewest_failures
    is_heading = trial.has_name or (rows == 1 and is_in_first_row(source, column, example))
    if is_heading or (has_many and has_few_strays):
        _refuse_stray(column, trial)
    return None


def _proven(source: Source) -> set[str]:
    """The patterns that some column leaves no doubt of, whether or not the call uses it."""
    texts = [column for column in source.columns if column.type_id == "varchar"]
    levels = count_levels(source, [(Reading(each.name, "text"), each) for each in texts])
    fitting = (
        try_patterns(source, column, patterns, allows_words=_has_many_figures(found)).fitting
        for column, found in zip(texts, levels, strict=True)
        if (patterns := _candidates(source, column, found))
    )
    return {patterns[0] for patterns in fitting if len(patterns) == 1}


def _settle(source: Source, column: Column, trial: Trial, proven: set[str] | None = None) -> str:
    """The pattern. In doubt, the one that other columns have."""
    if not trial.is_ambiguous:
        return trial.fitting[0]
    proven = _proven(source) if proven is None else proven
    known = [pattern for pattern in trial.fitting if pattern in proven]
    if len(known) == 1:
        return known[0]
    if "point" not in trial.fitting:
        raise DbclustError(
            f"Column {column.name!r} is ambiguous: dates such as {trial.separated!r} could be day "
            "first or month first. Write them as YYYY-MM-DD, or name the column in `categorical` "
            "or `exclude`."
        )
    if isinstance(source, TextFile) and source.has_decimal_points and "." in str(trial.separated):
        return "point"
    raise DbclustError(
        f"Column {column.name!r} is ambiguous: in {trial.separated!r} the mark could be a decimal "
        "or a thousands separator. Save it without thousands separators, convert it to numbers, "
        "or name it in `categorical` or `exclude`."
    )


def _numeric(reading: Reading, trial: Trial, pattern: str) -> Reading:
    kind = "time" if pattern in TIME_PATTERNS else "timestamp" if trial.has_clock else "date"
    kind = "number" if pattern in _PATTERNS["number"] else kind
    return replace(reading, kind=kind, pattern=pattern, blanks=tuple(sorted(trial.words)))


def _refuse_stray(column: Column, trial: Trial) -> NoReturn:
    noun = "number" if trial.patterns[0] in NUMBER_PATTERNS else "date"
    rows, example = trial.fewest_failures
    fault = f"{example!r} is not a {noun} written like the others ({rows:,} such rows)"
    raise DbclustError(
        f"Column {column.name!r} is read as {noun}s, but "
        f"{fault if rows else f'it holds many words, such as {min(trial.words)!r}'}. Correct it "
        "(is it a second header, a row of units or a total?), or name the column in "
        "`categorical` or `exclude`."
    )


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
    return reading.pattern or _PATTERNS[reading.kind][0]


def _pattern_for_model(source: Source, reading: Reading, column: Column) -> str:
    """The model's own, or else one that reads more values and none differently."""
    own, others = default_pattern(reading), _PATTERNS[reading.kind]
    # In a file of decimal commas, 1.234 is no safe guess for a model that never saw text.
    is_trusted = reading.pattern or not isinstance(source, TextFile) or source.has_decimal_points
    trial = try_patterns(source, column, (own,), reading.blanks)
    if trial.fitting and (is_trusted or reading.kind != "number"):
        return own
    if reading.kind != "number":
        others = likely_patterns(source, column, others)
    trial = try_patterns(source, column, tuple(dict.fromkeys((own, *others))), reading.blanks)
    if trial.fitting:
        pattern = _settle(source, column, trial)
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


def adapt_category(source: Source, category: Category) -> Category:
    return for_new_rows(category)
