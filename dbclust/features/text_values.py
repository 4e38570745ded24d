"""Whether a text column holds numbers or dates, and how they are written."""

from dataclasses import replace
from typing import Any

from ..core.errors import DbclustError
from ..core.query import literals, template
from ..source.relation import Column, Source
from .merging import merge_sql, summarise_values
from .readings import NUMBER_MARKERS, Reading, folded_sql, parse_sql, text_sql

_NUMBER_PATTERNS = ("point", "comma")
_DAYS = (
    *(
        f"%{a}{mark}%{b}{mark}%{year}"
        for year in "Yy"
        for mark in "/.-"
        for a, b in (("d", "m"), ("m", "d"))
    ),
    *("%Y.%m.%d", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d %Y"),
    *("%b %d, %Y", "%B %d, %Y", "%A, %B %d, %Y", "%a, %d %b %Y"),
)
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_DATE_PATTERNS = ("iso", *(day + clock for day in _DAYS for clock in _CLOCKS))
_STRAY_SHARE = 0.05  # up to this share of other text makes a column of numbers with mistakes
_MIN_LEVELS_FOR_STRAYS = 20
_EXAMPLES = 50


def read_text(
    source: Source, column: Column, reading: Reading, *, dates: bool, required: bool
) -> Reading | None:
    """The reading that parses every value, or None if the column is not one of numbers or dates.

    If `required`, it is known to be, and `reading.pattern` settles a doubt.
    """
    patterns = _date_patterns(source, column) if dates else _NUMBER_PATTERNS
    if not patterns and not required:
        return None
    patterns = patterns or ("iso",)
    found = _try_patterns(source, column, patterns)
    if not found["present"]:
        return reading if required else None
    is_fixed_width = found["are_long_digits"] and found["shortest"] == found["longest"]
    is_code = found["has_leading_zero"] or (
        is_fixed_width and found["levels"] == found["present"] > _MIN_LEVELS_FOR_STRAYS
    )
    if is_code and not required:
        return None
    fitting = [at for at, failures in enumerate(found["failures"]) if not failures]
    if not fitting:
        _refuse_strays(column, found, "date" if dates else "number", required)
        return None
    pattern = patterns[fitting[0]]
    if reading.pattern and reading.pattern in [patterns[at] for at in fitting]:
        pattern = reading.pattern
    elif len({found["checksums"][at] for at in fitting}) > 1:
        _refuse_doubt(column, found, dates)
    if required and reading.is_numeric and reading.kind != "number":
        return replace(reading, pattern=pattern)
    kind = "number" if not dates else "timestamp" if pattern == "iso" or ":" in pattern else "date"
    return replace(reading, kind=kind, pattern=pattern)


def _date_patterns(source: Source, column: Column) -> tuple[str, ...]:
    """The patterns worth trying on every value: those that fit most of the commonest ones."""
    commonest = f"ORDER BY copies DESC, key LIMIT {_EXAMPLES}"
    examples = summarise_values(
        source,
        folded_sql(text_sql(column)),
        lambda keys: f"FROM {keys} WHERE regexp_matches(key, '[0-9].*[0-9]') {commonest}",
        commonest,
    )
    shares = (
        f"count({parse_sql('key', pattern)})::DOUBLE / count(*)" for pattern in _DATE_PATTERNS
    )
    [row] = source.session.rows(f"SELECT {', '.join(shares)} FROM ({examples})")
    return tuple(
        each for each, share in zip(_DATE_PATTERNS, row, strict=True) if (share or 0) > 0.5
    )


def _try_patterns(source: Source, column: Column, patterns: tuple[str, ...]) -> dict[str, Any]:
    values = [f"value{at}" for at in range(len(patterns))]

    def summary(keys: str) -> str:
        return template(
            "text_patterns",
            keys=keys,
            markers=literals(NUMBER_MARKERS),
            readings=(
                f"{parse_sql('key', pattern)} AS {value}"
                for pattern, value in zip(patterns, values, strict=True)
            ),
            failures=(f"coalesce(sum(copies) FILTER ({value} IS NULL), 0)" for value in values),
            examples=(f"min(key) FILTER ({value} IS NULL)" for value in values),
            checksums=(f"sum(hash(key, {value}))" for value in values),
        )

    key = folded_sql(text_sql(column))
    sql = summarise_values(source, key, summary, _merge_spellings(len(patterns)))
    return source.session.records(sql)[0]


def _merge_spellings(pattern_count: int) -> str:
    def per_pattern(aggregate: str, name: str, kind: str) -> str:
        merged = (f"{aggregate}({name}[{at + 1}])::{kind}" for at in range(pattern_count))
        return f"[{', '.join(merged)}] AS {name}"

    return merge_sql(
        per_pattern("sum", "failures", "BIGINT"),
        per_pattern("min", "examples", "VARCHAR"),
        per_pattern("sum", "checksums", "HUGEINT"),
        total="present levels",
        some="has_leading_zero has_plain",
        every="are_long_digits",
        least="separated shortest",
        greatest="longest",
    )


def _refuse_strays(column: Column, found: dict[str, Any], noun: str, required: bool) -> None:
    failures, example = min(zip(found["failures"], found["examples"], strict=True))
    has_few = failures <= _STRAY_SHARE * found["present"]
    if required or (has_few and found["levels"] >= _MIN_LEVELS_FOR_STRAYS):
        raise DbclustError(
            f"Column {column.name!r} is read as {noun}s, but {example!r} is not a {noun} written "
            f"like the others ({failures:,} such rows). Correct it (is it a second header or a "
            "total?), or name the column in `categorical` or `exclude`."
        )


def _refuse_doubt(column: Column, found: dict[str, Any], dates: bool) -> None:
    if dates:
        raise DbclustError(
            f"Column {column.name!r} is ambiguous: its dates could be day first or month first. "
            "Write them as YYYY-MM-DD, or name the column in `exclude`."
        )
    # Values that all end in .234 lie in the same order and proportions either way.
    if "," in found["separated"] or found["has_plain"]:
        raise DbclustError(
            f"Column {column.name!r} is ambiguous: in {found['separated']!r} the mark could be a "
            "decimal or a thousands separator. Convert the column to numbers, or name it in "
            "`categorical` or `exclude`."
        )


def refuse_total_row(source: Source) -> None:
    """A spreadsheet's last row of sums would pass for a far outlier."""
    texts = [column.sql for column in source.columns[:2] if column.type_id == "varchar"]
    for text in texts:
        [(totals, is_last)] = source.session.rows(
            f"SELECT count(*) FILTER (is_total), arg_max(is_total, row_key) FROM (SELECT row_key, "
            f"regexp_full_match({text}, '(?i) *(grand )?(totals?|sum):? *') IS TRUE AS is_total "
            f"FROM {source.rows})"
        )
        if totals == 1 and is_last:
            raise DbclustError(f"The last row of {source.name} is a total. Delete that line.")
