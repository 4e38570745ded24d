"""How a rule reads a column: in the plainest SQL that agrees with the fit's own on every row."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from ...core.query import literal, literals, template
from ...features.ordinals import position_sql
from ...features.readings import EXACT_TYPES, holds_text, key_sql, number_sql, number_text, text_sql
from ...source.relation import Column, Source
from .attributes import Numbers, Tags
from .conditions import Condition, Within

Expression = Callable[[Column], str]

_MAX_SPELLINGS = 4  # of one level; with more, comparing keys is shorter
_DAY = 86_400
_TIMESTAMP = "TIMESTAMP '{}'"
_TIME_LITERALS = {
    "date": "DATE '{}'",
    "time": "TIME '{}'",
    "timestamp with time zone": "TIMESTAMPTZ '{}+00'",
    **dict.fromkeys(("timestamp", "timestamp_s", "timestamp_ms", "timestamp_ns"), _TIMESTAMP),
}
_NUMBERS_IN_TEXT = (
    "try_cast({} AS DOUBLE)",
    "try_cast(regexp_replace({}, '[^-0-9.]', '', 'g') AS DOUBLE)",
    "try_cast(replace(regexp_replace({}, '[^-0-9,]', '', 'g'), ',', '.') AS DOUBLE)",
)


@dataclass(frozen=True)
class NumberOperand:
    value: Expression
    literal: Callable[[float], str]


@dataclass(frozen=True)
class SetOperand:
    value: Expression
    literals: dict[str, list[str]]  # by key
    has_null: bool


def number_operand(source: Source, column: Column, on: Numbers) -> NumberOperand:
    fitted, rows = f"({number_sql(on.reading, column)})", source.rows
    if holds_text(column):  # parsing text is slow, and its values repeat
        rows = f"(SELECT DISTINCT {text_sql(column)} AS {column.sql} FROM {rows})"

    def some_row(condition: str) -> bool:
        return bool(source.session.rows(f"SELECT 1 FROM {rows} WHERE {condition} LIMIT 1"))

    def agrees(plain: str, as_number: str) -> bool:
        differs = (
            f"({plain} IS NULL) <> ({fitted} IS NULL) OR {as_number.format(plain)} <> {fitted}"
        )
        return column.type_id in EXACT_TYPES or not some_row(differs)

    must_wrap = on.period and some_row(
        f"{fitted} < {on.start!r} OR {fitted} >= {on.start + on.period!r}"
    )
    candidates = () if must_wrap and on.reading.kind != "number" else _plain_numbers(column, on)
    operand = next(
        (each for each, as_number in candidates if agrees(each.value(column), as_number)),
        NumberOperand(lambda column: f"({number_sql(on.reading, column)})", _number_literal),
    )
    return replace(operand, value=partial(_wrapped, operand.value, on)) if must_wrap else operand


def _number_literal(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def _wrapped(value: Expression, on: Numbers, column: Column) -> str:
    number, period = value(column), _number_literal(on.period)
    since = f"({number} - {_number_literal(on.start)})" if on.start else number
    return f"({number} - floor({since} / {period}) * {period})"


def _plain_numbers(column: Column, on: Numbers) -> Iterator[tuple[NumberOperand, str]]:
    """Candidates, the plainest first, each with the SQL that makes its value the fit's number."""
    reading, forms, time_literal = on.reading, ["{}"], _TIME_LITERALS.get(column.type_id)
    if holds_text(column) and reading.kind == "number":
        forms = list(_NUMBERS_IN_TEXT)
    elif holds_text(column):
        forms, time_literal = ["try_cast({} AS TIMESTAMP)"], _TIMESTAMP
        if (pattern := reading.pattern or "").startswith("%") and "{" not in pattern:
            forms.append(f"try_strptime({{}}, {literal(pattern)})")
    elif column.type_id in ("float", "double") or (time_literal and column.type_id != "time"):
        forms.append("(CASE WHEN isfinite({0}) THEN {0} END)")
    elif column.type_id not in EXACT_TYPES and not time_literal:
        if column.type_id == "interval":
            yield NumberOperand(partial(_filled, "epoch({})"), _number_literal), "{}"
        return

    def limit_sql(limit: float) -> str:
        limit = math.ceil(limit / _DAY) * _DAY if reading.kind == "date" else limit
        text = number_text(reading, limit, abs(limit) * 1e-17)
        if time_literal and text.endswith("seconds"):  # a year that Python cannot write
            return f"make_timestamp({round(limit * 1e6)})"
        return (time_literal or "{}").format(text)

    as_number = "epoch({})" if time_literal else f"({{}}::DOUBLE - {reading.origin or 0})"
    for form in forms:
        yield NumberOperand(partial(_filled, form), limit_sql), as_number


def _filled(form: str, column: Column) -> str:
    return form.format(column.sql)


def wanted_keys(condition: Condition) -> tuple[list[str], bool]:
    """The keys of the levels that it lists, and whether it takes all others instead.

    An ordinal's keys are its places. Its missing values go with the levels that it never had.
    """
    if isinstance(condition, Within):
        listed = ~condition if condition.with_missing else condition
        return list(map(str, listed.places)), condition.with_missing
    keys = condition.on.category.keys
    return [keys[code].as_py() for code in sorted(condition.codes)], condition.is_negated


def set_operand(source: Source, column: Column, conditions: list[Condition]) -> SetOperand:
    on, rows, item = conditions[0].on, source.rows, column
    keys = sorted({key for each in conditions for key in wanted_keys(each)[0]})
    [(has_null,)] = source.session.rows(f"SELECT count(*) > count({column.sql}) FROM {rows}")
    if isinstance(on, Tags):
        item = replace(column, type_id="varchar")
        rows = f"(SELECT unnest({column.sql})::VARCHAR AS {column.sql} FROM {rows})"

    def key(column: Column) -> str:
        if not isinstance(on, Numbers):
            return key_sql(on.category.reading, text_sql(column))
        return f"({position_sql(on.levels, column)})::INTEGER::VARCHAR"

    sql = template(
        "level_spellings",
        key=key(item),
        spelling=text_sql(item),
        column=column.sql,
        rows=rows,
        keys=literals(keys) or "NULL",
        most=_MAX_SPELLINGS + 1,
    )
    found = source.session.rows(sql)
    spellings = {key: texts for key, texts, _ in found}
    is_ambiguous = any(flag for *_, flag in found)
    if any(len(each) > _MAX_SPELLINGS for each in spellings.values()) or (
        is_ambiguous and isinstance(on, Tags)
    ):
        by_key = {each: [literal(each)] for each in keys}
        if not isinstance(on, Tags):
            return SetOperand(key, by_key, isinstance(on, Numbers))
        tag = key(replace(item, sql="tag"))
        return SetOperand(
            lambda column: f"list_transform({column.sql}, lambda tag: {tag})", by_key, has_null
        )
    if isinstance(on, Numbers) and column.type_id == "varchar":  # levels that no row has yet
        spellings = {each: [on.levels[int(each)]] for each in keys} | spellings
    if column.type_id in EXACT_TYPES | {"boolean"}:
        return SetOperand(partial(_filled, "{}"), spellings, has_null)
    is_plain = isinstance(on, Tags) or (
        holds_text(column) and not (is_ambiguous and column.type_id == "varchar")
    )
    quoted = {key: list(map(literal, texts)) for key, texts in spellings.items()}
    value = partial(_filled, "{}") if is_plain else lambda column: f"({text_sql(column)})"
    return SetOperand(value, quoted, has_null or not holds_text(column))
