"""Three ways to write the steps as one SELECT that shows none of their working columns."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from ...core.errors import DbclustError
from ...core.query import literal, quote

PREFIX = "dbc_"  # of our columns and steps, which share a scope with the user's names
SOURCE = "dbc_row"
CHOICE = f"{PREFIX}choice"  # the one column of the last step
FOUND = f"{PREFIX}found"  # where `nested` holds it
LATERAL = "CROSS JOIN LATERAL"
_INDENT = "    "
# PostgreSQL may cache a lateral step by each mention of an outer column, and fails at 1,664.
_MAX_MENTIONS, _COLUMNS_PER_JOIN = 1_600, 150
_MAX_SQLITE_COLUMNS = 2_000


class Step(NamedTuple):
    name: str
    comment: str
    columns: dict[str, str]

    def sql(self, first: Iterable[str] = (), last: str = "") -> str:
        items = [*first, *(f"{sql} AS {name}" for name, sql in self.columns.items())]
        body = f"{select(items)}\n{last}".rstrip()
        return f"( /* {self.comment} */\n{_INDENT}{indented(body)}\n)"


class Constants(NamedTuple):
    name: str
    columns: list[str]
    rows: list[list[str]]

    def sql(self) -> str:
        rows = f",\n{_INDENT}".join(f"({', '.join(row)})" for row in self.rows)
        return f"{self.name}({', '.join(self.columns)}) AS (VALUES\n{_INDENT}{rows}\n)"


class Statement(NamedTuple):
    table: str
    kept: list[str] | None  # the table's columns that are shown; None for all
    constants: list[Constants]
    steps: list[Step]
    results: dict[str, str]  # by name, made from the choice

    @property
    def source(self) -> str:
        return f"FROM {self.table} AS {SOURCE}"

    @property
    def own_columns(self) -> list[str]:
        if self.kept is None:
            return [f"{SOURCE}.*"]
        return [f"{SOURCE}.{quote(name)}" for name in self.kept]

    @property
    def result_columns(self) -> list[str]:
        return [f"{sql} AS {quote(name)}" for name, sql in self.results.items()]


def indented(sql: str) -> str:
    """Lines after the first move right. A line break within a name or a text stays as it is."""
    if "\n" not in sql:
        return sql
    parts = re.split(r"""('[^']*'|"[^"]*"|/\*.*?\*/)""", sql)
    parts[::2] = (each.replace("\n", "\n" + _INDENT) for each in parts[::2])
    return "".join(parts)


def subquery(sql: str) -> str:
    return "(" + indented("\n" + sql) + "\n)"


def select(items: Iterable[str]) -> str:
    return "SELECT" + indented("\n" + ",\n".join(items))


def _names_in(expressions: Iterable[str]) -> list[str]:
    return re.findall(rf"{PREFIX}\w+", " ".join(expressions))


def _with(tables: Iterable[str]) -> str:
    joined = ",\n".join(tables)
    return f"WITH {joined}\n" if joined else ""


def chained(statement: Statement, hides_old_labels: bool) -> str:
    """Each step passes the whole row on, for dialects that can leave columns out of a star."""
    first, source = statement.own_columns, statement.source
    if hides_old_labels and statement.kept is None:
        # Not COLUMNS with a lambda, which DuckDB 1.5 stores in a syntax that 2.0 deprecates.
        ours = (re.sub(r"[][\\.^$*+?(){}|]", r"\\\g<0>", name) for name in statement.results)
        first = [f"* NOT SIMILAR TO {literal('(?i)' + '|'.join(ours))}"]
    tables = [each.sql() for each in statement.constants]
    for step in statement.steps:
        tables.append(f"{PREFIX}{step.name} AS {step.sql(first, source)}")
        first, source = ["*"], f"FROM {PREFIX}{step.name}"
    working = ", ".join(name for step in statement.steps for name in step.columns)
    return (
        f"{_with(tables)}{select([f'* EXCLUDE ({working})', *statement.result_columns])}\n{source}"
    )


def lateral(statement: Statement, barrier: str, join: str = LATERAL) -> str:
    """Each step is joined to its row. `barrier` stops a planner from copying it into the next."""
    joins: list[str] = []
    working: set[str] = set()
    for step in statement.steps:
        columns = iter(step.columns.items())
        while part := dict(islice(columns, _COLUMNS_PER_JOIN)):
            name = f"{PREFIX}{step.name}" + (f"_{len(joins)}" if part != step.columns else "")
            mentions = [each for each in _names_in(part.values()) if each in working]
            once = f"FROM (SELECT {', '.join(dict.fromkeys(mentions))} {barrier}) AS given "
            rest = once * (len(mentions) > _MAX_MENTIONS) + barrier
            own = step._replace(columns=part).sql(last=rest)
            joins.append(f"{join} {own} AS {name}")
        working.update(step.columns)
    shown = select([*statement.own_columns, *statement.result_columns])
    tables = _with(each.sql() for each in statement.constants)
    return "\n".join([tables + shown, statement.source, *joins])


def nested(statement: Statement) -> str:
    """For SQLite, whose only lateral join is that of a table function, such as json_each."""
    tables, source = [], ""
    for step, passed in zip(statement.steps, _passed_on(statement.steps), strict=True):
        # An OFFSET stops the planner from copying a step's expressions into the next.
        tables.append(f"{PREFIX}{step.name} AS {step.sql(passed, f'{source}LIMIT 1 OFFSET 0')}")
        source = f"FROM {PREFIX}{step.name} "
    steps = subquery(f"{_with(tables)}SELECT {CHOICE} {source.rstrip()}")
    return (
        f"{_with(each.sql() for each in statement.constants)}"
        f"{select([*statement.own_columns, *statement.result_columns])}\n{statement.source}\n"
        f"LEFT JOIN json_each({steps}) AS {FOUND}"
    )


def _passed_on(steps: list[Step]) -> list[list[str]]:
    """For each step, the earlier columns that it hands on: all, unless those are too many."""
    if sum(len(each.columns) for each in steps) <= _MAX_SQLITE_COLUMNS:
        return [[], *[["*"]] * (len(steps) - 1)]
    passed, wanted = [], set[str]()
    for at, step in reversed(list(enumerate(steps))):
        passed.append([name for each in steps[:at] for name in each.columns if name in wanted])
        wanted.update(_names_in(step.columns.values()))
        if len(passed[-1]) + len(step.columns) > _MAX_SQLITE_COLUMNS:
            raise DbclustError(
                f"This model needs more than the {_MAX_SQLITE_COLUMNS:,} columns that SQLite "
                "allows. Fit on fewer columns, or use another dialect."
            )
    return passed[::-1]
