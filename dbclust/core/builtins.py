"""Keeping the user's macros out of our queries, and our queries' rules out of the user's SQL.

DuckDB lets a macro called `hash` or `sum` hide the built-in function. So every call that is written
in lower case, with no space before its parenthesis, is sent to the system catalog by name.
"""

import re
from functools import cache

import duckdb

_TOKEN = re.compile(
    r"""'[^']*'|"[^"]*"|--[^\n]*|/\*verbatim (?P<length>\d+)\*/"""
    r"|(?<![\w.$])(?<!AS )(?P<called>[a-z_][a-z0-9_]*)(?=\()"
)
_GRAMMAR = {"overlay", "position"}  # their keywords, as in `position(a IN b)`, allow no qualifier


def verbatim(sql: str) -> str:
    """Mark SQL that the user wrote, whose names must mean what they mean to the user."""
    return f"/*verbatim {len(sql)}*/{sql}"


def qualify_builtins(sql: str) -> str:
    pieces, copied, at = [], 0, 0
    names = _builtin_names()
    while token := _TOKEN.search(sql, at):
        at = token.end() + int(token["length"] or 0)
        if token["called"] in names:
            pieces.append(sql[copied : token.start()])
            copied = token.start()
    return "system.main.".join([*pieces, sql[copied:]])


@cache
def _builtin_names() -> frozenset[str]:
    with duckdb.connect(config={"threads": 1}) as fresh:
        names = fresh.sql("SELECT DISTINCT function_name FROM duckdb_functions()").fetchall()
    return frozenset(name for (name,) in names) - _GRAMMAR
