"""A rule's conditions as SQL in the user's own units and spellings."""

import math
import re
from dataclasses import replace
from functools import cached_property

from ...core.query import literal, literals, quote
from ...features.categories import Category
from ...features.encoding import Encoding
from ...features.numbers import Number
from ...features.readings import EXACT_TYPES, holds_text, key_sql, number_sql, number_text, text_sql
from ...source.relation import Column, Source
from .rule_search import Among, Bound, Condition

_MAX_SPELLINGS = 8
_LITERALS = {
    "date": "DATE '{}'",
    "time": "TIME '{}'",
    "timestamp with time zone": "TIMESTAMPTZ '{}+00'",
    **dict.fromkeys(("timestamp", "timestamp_s", "timestamp_ms", "timestamp_ns"), "TIMESTAMP '{}'"),
}
_SIMPLE_PARSES = {
    "point": "try_cast(regexp_replace({}, '[^-0-9.eE]', '', 'g') AS DOUBLE)",
    "comma": "try_cast(replace(regexp_replace({}, '[^-0-9,eE]', '', 'g'), ',', '.') AS DOUBLE)",
}


class Predicates:
    def __init__(self, source: Source, encoding: Encoding) -> None:
        self._source, self._encoding = source, encoding
        self._distinct: dict[Column, str] = {}  # tables of spellings

    @cached_property
    def _keywords(self) -> set[str]:
        sql = "SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category <> 'unreserved'"
        return {row[0] for row in self._source.session.rows(sql)}

    def write(self, rule: list[Condition]) -> tuple[str, str]:
        """The rule over the user's names, and the very same over ours."""
        shown, run = [], []
        for condition in sorted(rule, key=lambda each: (_first(rule, each), not each[1])):
            features = (
                self._encoding.numbers
                if isinstance(condition, Bound)
                else self._encoding.categories
            )
            feature = features[condition.column]
            column = self._source.column(feature.reading.name, "the rule")
            is_plain = (
                re.fullmatch("[a-z_][a-z0-9_]*", column.name) and column.name not in self._keywords
            )
            named = replace(column, sql=column.name if is_plain else quote(column.name))
            if isinstance(condition, Among) and isinstance(feature, Category):
                keys = [feature.keys[code].as_py() for code in condition.codes]
                spellings = self._spellings(feature, column, keys)
                texts = [
                    _among(feature, each, condition.is_negated, keys, spellings)
                    for each in (named, column)
                ]
            elif isinstance(condition, Bound) and isinstance(feature, Number):
                texts = [_bound(feature, each, condition) for each in (named, column)]
            shown.append(texts[0])
            run.append(texts[1])
        return " AND ".join(shown) or "true", " AND ".join(run) or "true"

    def _spellings(self, category: Category, column: Column, keys: list[str]) -> list[str | None]:
        session = self._source.session
        if column not in self._distinct:
            spelt = f"SELECT DISTINCT {text_sql(column)} AS spelling FROM {self._source.rows}"
            self._distinct[column] = session.temporary_table(spelt)
        is_chosen = f"{key_sql(category.reading, 'spelling')} IN ({literals(keys)})"
        sql = f"FROM {self._distinct[column]} WHERE {is_chosen} ORDER BY 1"
        return [row[0] for row in session.rows(f"{sql} LIMIT {_MAX_SPELLINGS + 1}")]


def _first(rule: list[Condition], condition: Condition) -> int:
    """Where the rule first names this condition's column."""
    return [(type(each), each.column) for each in rule].index((type(condition), condition.column))


def _bound(number: Number, column: Column, bound: Bound) -> str:
    reading, value = number.reading, column.sql
    limit = number_text(reading, bound.limit, 0)
    if column.type_id in _LITERALS and not limit.endswith("seconds"):
        if column.type_id == "date":
            limit = number_text(reading, math.ceil(bound.limit / 86_400) * 86_400, 0)
        limit = _LITERALS[column.type_id].format(limit)
    elif holds_text(column) and reading.pattern in _SIMPLE_PARSES:
        value = _SIMPLE_PARSES[reading.pattern].format(column.sql)
    elif column.type_id not in EXACT_TYPES | {"float", "double"}:
        value, limit = f"({number_sql(reading, column)})", repr(bound.limit)
    return f"{value} {'>=' if bound.is_lower else '<'} {limit}"


def _among(
    category: Category,
    column: Column,
    is_negated: bool,
    keys: list[str],
    spellings: list[str | None],
) -> str:
    texts = [each for each in spellings if each is not None]
    has_null = None in spellings
    if not 0 < len(spellings) <= _MAX_SPELLINGS:
        value, values = key_sql(category.reading, text_sql(column)), list(map(literal, keys))
    elif column.type_id in EXACT_TYPES | {"boolean"}:
        value, values = column.sql, texts
    else:
        value, values = (
            column.sql if holds_text(column) else text_sql(column),
            list(map(literal, texts)),
        )
    if not values:
        return f"{value} IS {'NOT ' * is_negated}NULL"
    if len(values) == 1:
        test = f"{value} {'<>' if is_negated else '='} {values[0]}"
    else:
        test = f"{value} {'NOT ' * is_negated}IN ({', '.join(values)})"
    may_be_null = has_null or "" in category.keys.to_pylist()
    return f"({test} OR {value} IS NULL)" if may_be_null and has_null != is_negated else test
