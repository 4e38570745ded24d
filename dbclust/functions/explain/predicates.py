"""Conditions as SQL in the user's own names, units and spellings."""

import re
from collections.abc import Iterable
from dataclasses import replace
from math import inf

from ...core.caching import cached_property
from ...core.query import quote
from ...source.relation import Column, Source
from .attributes import Numbers
from .conditions import Condition, Holds, Within
from .operands import NumberOperand, SetOperand, number_operand, set_operand, wanted_keys


class Predicates:
    """With `are_exhaustive`, they also place the NULLs that the table does not have yet."""

    def __init__(
        self, source: Source, conditions: Iterable[Condition], are_exhaustive: bool
    ) -> None:
        self._source, self._are_exhaustive = source, are_exhaustive
        by_column: dict[Column, list[Condition]] = {}
        for each in conditions:
            by_column.setdefault(self._column(each), []).append(each)
        # One way to read each column, or a row could meet a condition and its negation.
        self._operands: dict[Column, NumberOperand | SetOperand] = {
            column: number_operand(source, column, tests[0].on)
            if isinstance(tests[0].on, Numbers) and not tests[0].on.levels
            else set_operand(source, column, tests)
            for column, tests in by_column.items()
        }

    @cached_property
    def _keywords(self) -> set[str]:
        sql = "SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category <> 'unreserved'"
        return {row[0] for row in self._source.session.rows(sql)}

    def shown(self, rule: list[Condition]) -> str:
        return (
            " AND ".join(self._sql(each, self._named(self._column(each))) for each in rule)
            or "true"
        )

    def run(self, rule: list[Condition]) -> str:
        """The very same over our own names for the columns."""
        return " AND ".join(self._sql(each, self._column(each)) for each in rule) or "true"

    def _column(self, condition: Condition) -> Column:
        on = condition.on
        return self._source.column(
            on.reading.name if isinstance(on, Numbers) else on.name, "the rule"
        )

    def _named(self, column: Column) -> Column:
        is_plain = (
            re.fullmatch("[a-z_][a-z0-9_]*", column.name) and column.name not in self._keywords
        )
        return replace(column, sql=column.name if is_plain else quote(column.name))

    def _sql(self, condition: Condition, column: Column) -> str:
        operand = self._operands[self._column(condition)]
        value = operand.value(column)
        if isinstance(operand, NumberOperand):
            assert isinstance(condition, Within)
            return _within(condition, value, operand)
        keys, is_negated = wanted_keys(condition)
        literals = [each for key in keys for each in operand.literals.get(key, ())]
        takes_null = ("" in keys) != is_negated
        test = (_holds if isinstance(condition, Holds) else _among)(value, literals, is_negated)
        if not literals:
            return test if is_negated == takes_null else f"{value} IS {'NOT ' * is_negated}NULL"
        may_be_null = self._are_exhaustive or operand.has_null
        return f"({test} OR {value} IS NULL)" if takes_null and may_be_null else test


def _within(condition: Within, value: str, operand: NumberOperand) -> str:
    tests = []
    for start, end in condition.spans:
        limits = [
            f"{value} {sign} {operand.literal(limit)}"
            for sign, limit in ((">=", start), ("<", end))
            if abs(limit) < inf
        ]
        tests.append(" AND ".join(limits) or f"{value} IS NOT NULL")
    if len(tests) > 1 and condition.on.period:  # as people say it: from 22, or before 3
        tests.append(tests.pop(0))
    tests += [f"{value} IS NULL"] * condition.with_missing
    return f"({' OR '.join(tests)})" if len(tests) > 1 else "".join(tests) or "false"


def _among(value: str, literals: list[str], is_negated: bool) -> str:
    if len(literals) == 1:
        return f"{value} {'<>' if is_negated else '='} {literals[0]}"
    return (
        f"{value} {'NOT ' * is_negated}IN ({', '.join(literals)})"
        if literals
        else str(is_negated).lower()
    )


def _holds(value: str, literals: list[str], is_negated: bool) -> str:
    return f"{'NOT ' * is_negated}list_has_any({value}, [{', '.join(literals)}])"
