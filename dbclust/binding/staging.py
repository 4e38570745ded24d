"""CALL for a host that runs the statement itself, as SQLAlchemy does, and can write afterwards.

The macro only hands over its arguments. The host then runs the function on the same connection,
and so inside the caller's transaction.
"""

import json
import re
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from ..api.groups import Groups, served_columns
from ..api.python import called
from ..core.builtins import qualify_builtins
from ..core.executor import Connection
from ..core.output import Output
from ..functions.registry import FUNCTIONS
from ..pipeline.calls import GROUP, Effect, Function
from .macros import row_type_sql
from .plans import report_columns_sql

Arguments = dict[str, Any]

_GAP = r"(?:\s|--[^\n]*+|/\*.*?\*/)*+"
_CALL = re.compile(rf'{_GAP}CALL\b{_GAP}(?:"?\w+"?\.)*"?(\w+)"?{_GAP}\(', re.IGNORECASE | re.DOTALL)

_awaited: ContextVar[tuple[str, list[Arguments]] | None] = ContextVar("awaited", default=None)
# For a host that reads a result by running its statement again, which must not repeat the write.
last_result: ContextVar[str | None] = ContextVar("last_result", default=None)


def called_writer(statement: str) -> Function | None:
    """The function that the statement starts by CALLing, if it is ours and writes."""
    found = _CALL.match(statement)
    function = FUNCTIONS.get(found[1].lower()) if found else None
    return function if function and function.effect is Effect.WRITE else None


def run_staged(function: Function, con: Connection, execute: Callable[[], object]) -> str | None:
    """Run a CALL on `con`, and return a query that gives its result again, however often.

    `execute` runs the statement there. None if the name turns out to mean someone else's macro.
    """
    bindings: list[Arguments] = []
    last_result.set(None)
    token = _awaited.set((function.name, bindings))
    try:
        execute()
    finally:
        _awaited.reset(token)
    if not bindings:
        return None
    # A statement with parameters is bound again once their values are known.
    with called(function, con, bindings[-1]) as (_, output, groups):
        result = result_sql(function, output, groups)
    last_result.set(result)
    return result


def stage(function: Function, given: Arguments) -> str | None:
    """If a host is waiting for the arguments, hand them over, and return a query of no rows."""
    name, bindings = _awaited.get() or ("", [])
    if name != function.name:
        return None
    bindings.append(given)
    return result_sql(function, Output.of_records([]), {})


def result_sql(function: Function, output: Output, groups: Groups) -> str:
    columns = served_columns(function)
    records = output.arrow(columns, optional=GROUP).to_pylist()
    for name in (name for name, kind in columns.items() if kind.startswith("MAP")):
        for record in records:
            record[name] = None if record[name] is None else dict(record[name])
    # In hexadecimal, no host takes a part of the text for a parameter or a comment.
    encoded = json.dumps(records, default=str).encode().hex()
    listed = f"decode(unhex('{encoded}'))::JSON::{row_type_sql(function)}[]"
    selected = ", ".join(report_columns_sql(function, groups))
    return qualify_builtins(f"SELECT {selected} FROM (SELECT unnest({listed}) AS found)")
