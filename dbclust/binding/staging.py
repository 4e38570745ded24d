"""CALL for a host that runs the statement itself, as SQLAlchemy does, and can write afterwards.

The macro only hands over its arguments. The host then runs the function on the same connection,
and so inside the caller's transaction.
"""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from typing import Any

from ..functions.registry import FUNCTIONS
from ..pipeline.calls import Effect, Function
from .plans import row_type_sql

Arguments = dict[str, Any]

_GAP = r"(?:\s|--[^\n]*+|/\*.*?\*/)*+"
_CALL = re.compile(rf'{_GAP}CALL\b{_GAP}(?:"?\w+"?\.)*"?(\w+)"?{_GAP}\(', re.IGNORECASE | re.DOTALL)

_awaited: ContextVar[tuple[str, list[Arguments]] | None] = ContextVar("awaited", default=None)


def called_writer(statement: str) -> Function | None:
    """The function that the statement starts by CALLing, if it is ours and writes."""
    found = _CALL.match(statement)
    function = FUNCTIONS.get(found[1].lower()) if found else None
    return function if function and function.effect is Effect.WRITE else None


def staged_arguments(function: Function, execute: Callable[[], object]) -> Arguments | None:
    """Run a CALL without its effect. None if the name turns out to mean someone else's macro."""
    bindings: list[Arguments] = []
    token = _awaited.set((function.name, bindings))
    try:
        execute()
    finally:
        _awaited.reset(token)
    # A statement with parameters is bound again once their values are known.
    return bindings[-1] if bindings else None


def stage(function: Function, given: Arguments) -> bool:
    """Hand over the arguments, if a host is waiting for them."""
    name, bindings = _awaited.get() or ("", [])
    if name == function.name:
        bindings.append(given)
    return name == function.name


def result_sql(function: Function, rows: Iterable[Sequence[Any]]) -> str:
    """A query that gives these rows again, however often it is run."""
    records = [
        {
            name: dict(value) if value is not None and kind.startswith("MAP") else value
            for (name, kind), value in zip(function.columns.items(), row, strict=True)
        }
        for row in rows
    ]
    # In hexadecimal, no host takes a part of the text for a parameter or a comment.
    encoded = json.dumps(records, default=str).encode().hex()
    listed = f"decode(unhex('{encoded}'))::JSON::{row_type_sql(function)}[]"
    return f"SELECT unnest({listed}, max_depth := 2)"
