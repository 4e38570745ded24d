"""How the values of a text column fare when they are read as numbers or dates."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..core.query import literal, literals, template
from ..source.relation import Column, Source
from .merging import merge_sql
from .readings import folded_sql, text_sql
from .spellings import NUMBER_MARKERS, parse_sql, with_any_clock

MAX_WORDS = 10  # more are no notes on missing values
_EXAMPLES = 50  # the commonest values, which narrow down a hundred date formats


class Trial(NamedTuple):
    """Without markers of missing values. The last four have an entry per pattern."""

    patterns: tuple[str, ...]
    present: int | None
    levels: int
    words: list[str]
    has_codes: bool  # leading zeros, or more digits than a number has
    are_long_digits: bool
    separated: str | None  # a value with a mark between digits
    has_clock: bool
    shortest: int
    longest: int
    stray_rows: int  # that no pattern reads
    stray_levels: int
    has_name: bool  # the column's own, as in a repeated header
    failures: list[int]
    examples: list[str | None]  # of failures
    clashes: list[bool | None]  # whether the first pattern reads some value otherwise
    checksums: list[int]

    @property
    def fitting(self) -> list[str]:
        """The patterns that read every value."""
        return [each for each, rows in zip(self.patterns, self.failures, strict=True) if not rows]

    @property
    def is_ambiguous(self) -> bool:
        return len({self.checksums[self.patterns.index(each)] for each in self.fitting}) > 1

    @property
    def fewest_failures(self) -> tuple[int, str]:
        rows, example = min(zip(self.failures, map(str, self.examples), strict=True))
        return rows, example


def likely_patterns(source: Source, column: Column, patterns: Sequence[str]) -> tuple[str, ...]:
    """Those worth trying on every value: they read some of the commonest ones."""
    commonest = f"ORDER BY copies DESC, key ASC LIMIT {_EXAMPLES}"
    examples = _summarise_keys(
        source,
        column,
        lambda keys: f"FROM {keys} WHERE regexp_matches(key, '[0-9].*[0-9]') {commonest}",
        commonest,
    )
    counts = (f"count({parse_sql('key', pattern)})" for pattern in patterns)
    [row] = source.session.rows(f"SELECT {', '.join(counts)} FROM ({examples})")
    return tuple(pattern for pattern, count in zip(patterns, row, strict=True) if count)


def try_patterns(
    source: Source,
    column: Column,
    patterns: tuple[str, ...],
    blanks: Sequence[str] = (),
    allows_words: bool = False,
) -> Trial:
    trial = _try(source, column, patterns, blanks, allows_words)
    wider = tuple(dict.fromkeys(map(with_any_clock, patterns)))
    if trial.fitting or wider == patterns:
        return trial
    return _try(source, column, wider, blanks, allows_words)


def _try(
    source: Source,
    column: Column,
    patterns: tuple[str, ...],
    blanks: Sequence[str],
    allows_words: bool,
) -> Trial:
    values = [f"value{at}" for at in range(len(patterns))]
    failed = [f"FILTER ({value} IS NULL AND NOT is_word)" for value in values]

    def summary(keys: str) -> str:
        return template(
            "text_patterns",
            keys=keys,
            markers=literals([*NUMBER_MARKERS, *blanks]),
            name=folded_sql(literal(column.name)),
            allows_words=str(allows_words),
            max_words=MAX_WORDS + 1,
            values=values,
            readings=(
                f"{parse_sql('key', pattern)} AS {value}"
                for pattern, value in zip(patterns, values, strict=True)
            ),
            failures=(f"coalesce(sum(copies) {each}, 0)::BIGINT" for each in failed),
            examples=(f"min(key) {each}" for each in failed),
            clashes=(f"bool_or({value} <> value0)" for value in values),
            checksums=(f"sum(hash(key, {value}))" for value in values),
        )

    [found] = source.session.records(
        _summarise_keys(source, column, summary, _merge(len(patterns)))
    )
    return Trial(patterns, **found)


def is_in_first_row(source: Source, column: Column, key: str) -> bool:
    holds = f"{folded_sql(text_sql(column))} = {literal(key)}"
    firsts = source.session.by_parts(
        f"SELECT min(row_key) AS of_all, min(row_key) FILTER ({holds}) AS its FROM {source.rows}",
        merge_sql(least="of_all its"),
    )
    return bool(source.session.rows(f"SELECT of_all = its FROM ({firsts})")[0][0])


def _summarise_keys(
    source: Source, column: Column, summary: Callable[[str], str], merge: str
) -> str:
    keys = template(
        "text_keys", text=text_sql(column), key=folded_sql("spelling"), rows=source.rows
    )
    return source.session.by_groups(keys, merge_sql("key", total="copies"), "key", summary, merge)


def _merge(pattern_count: int) -> str:
    def per_pattern(aggregate: str, name: str, kind: str) -> str:
        merged = (f"{aggregate}({name}[{at + 1}])::{kind}" for at in range(pattern_count))
        return f"[{', '.join(merged)}] AS {name}"

    return merge_sql(
        per_pattern("sum", "failures", "BIGINT"),
        per_pattern("min", "examples", "VARCHAR"),
        per_pattern("bool_or", "clashes", "BOOLEAN"),
        per_pattern("sum", "checksums", "HUGEINT"),
        "flatten(list(words)) AS words",
        total="present levels stray_rows stray_levels",
        some="has_codes has_clock has_name",
        every="are_long_digits",
        least="separated shortest",
        greatest="longest",
    )
