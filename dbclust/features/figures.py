"""Whether a column of text holds figures, that is numbers or dates, and to which pattern."""

from dataclasses import replace
from typing import NoReturn

from ..core.errors import DbclustError
from ..source.opening import TextFile
from ..source.relation import Column, Source
from .readings import Reading
from .spellings import DATE_PATTERNS, NUMBER_PATTERNS, TIME_PATTERNS, with_any_clock
from .statistics import Levels, count_levels
from .text_values import MAX_WORDS, Trial, is_in_first_row, likely_patterns, try_patterns

_MOSTLY = 0.8  # of rows or of levels: so much must look like numbers for a closer look
_MANY_LEVELS = 20  # fewer numbers may be codes, beside which a word is one more level
_STRAY_SHARE = 0.05  # of rows: so little other text, or so few levels of it, is a mistake
_STRAY_LEVELS = 3
PATTERNS = {
    "number": (*NUMBER_PATTERNS, "truth"),
    "date": DATE_PATTERNS,
    "timestamp": DATE_PATTERNS,
    "time": TIME_PATTERNS,
    "interval": ("interval",),
}


def has_many_figures(found: Levels) -> bool:
    return found.figure_levels >= max(_MANY_LEVELS, _MOSTLY * (found.levels - MAX_WORDS))


def candidate_patterns(source: Source, column: Column, found: Levels) -> tuple[str, ...]:
    figures = found.like_numbers + found.like_dates
    if not (has_many_figures(found) or figures > _MOSTLY * (found.present - found.markers)):
        return ()
    if found.like_dates > found.like_numbers:
        return likely_patterns(source, column, (*DATE_PATTERNS, *TIME_PATTERNS))
    return NUMBER_PATTERNS


def find_figures(source: Source, column: Column, found: Levels) -> Trial | None:
    """None for a category. A column of numbers or dates with a mistake in it is refused."""
    if not (patterns := candidate_patterns(source, column, found)):
        return None
    has_many = has_many_figures(found)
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
        refuse_stray(column, trial)
    return None


def proven_patterns(source: Source) -> set[str]:
    """The patterns that some column leaves no doubt of, whether or not the call uses it."""
    texts = [column for column in source.columns if column.type_id == "varchar"]
    levels = count_levels(source, [(Reading(each.name, "text"), each) for each in texts])
    fitting = (
        try_patterns(source, column, patterns, allows_words=has_many_figures(found)).fitting
        for column, found in zip(texts, levels, strict=True)
        if (patterns := candidate_patterns(source, column, found))
    )
    return {with_any_clock(patterns[0]) for patterns in fitting if len(patterns) == 1}


def settle_pattern(
    source: Source, column: Column, trial: Trial, proven: set[str] | None = None
) -> str:
    """The pattern. In doubt, the one that other columns have."""
    if not trial.is_ambiguous:
        return trial.fitting[0]
    proven = proven_patterns(source) if proven is None else proven
    known = [pattern for pattern in trial.fitting if with_any_clock(pattern) in proven]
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


def numeric_reading(reading: Reading, trial: Trial, pattern: str) -> Reading:
    kind = "time" if pattern in TIME_PATTERNS else "timestamp" if trial.has_clock else "date"
    kind = "number" if pattern in PATTERNS["number"] else kind
    return replace(reading, kind=kind, pattern=pattern, blanks=tuple(sorted(trial.words)))


def refuse_stray(column: Column, trial: Trial) -> NoReturn:
    noun = "number" if trial.patterns[0] in NUMBER_PATTERNS else "date"
    rows, example = trial.fewest_failures
    fault = f"{example!r} is not a {noun} written like the others ({rows:,} such rows)"
    raise DbclustError(
        f"Column {column.name!r} is read as {noun}s, but "
        f"{fault if rows else f'it holds many words, such as {min(trial.words)!r}'}. Correct it "
        "(is it a second header, a row of units or a total?), or name the column in "
        "`categorical` or `exclude`."
    )
