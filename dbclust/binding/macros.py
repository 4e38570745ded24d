"""The macros that users call, and the types of their rows."""

import json
from functools import cache
from typing import Any

from ..api.groups import served_columns
from ..core.builtins import qualify_builtins, verbatim
from ..core.query import literal, quote, template
from ..functions.registry import FUNCTIONS
from ..pipeline.calls import Effect, Function
from .caller import caller_sql

_CALLER = "_dbclust_caller"
_ANY_PREFIX = "_dbclust_prefix_"


def reads_source(function: Function) -> bool:
    """Whether the caller's statement reads the source. A writer reads it in its own transaction."""
    return function.has_source and function.effect is not Effect.WRITE


def macros_sql(catalog: str, prefix: str) -> str:
    return verbatim(_macros_sql(catalog).replace(_ANY_PREFIX, prefix))


@cache
def _macros_sql(catalog: str) -> str:
    macros = [
        f"{_CALLER}() AS ({caller_sql()})",
        *(_macro_sql(function, catalog, _ANY_PREFIX) for function in FUNCTIONS.values()),
    ]
    create = "TEMP MACRO " if catalog == "temp" else f"MACRO {catalog}.main."
    return qualify_builtins(";".join(f"CREATE OR REPLACE {create}{macro}" for macro in macros))


def _macro_sql(function: Function, catalog: str, prefix: str) -> str:
    """Each has a body of its own: through a view, a shared one would count as recursive."""
    required = [quote(option.name) for option in function.required]
    optional = [quote(option.name) for option in function.options]
    arguments = f"json_array({', '.join(required + optional)})::VARCHAR"
    call = f"{literal(prefix)}, {literal(function.name)}, {arguments}"
    return template(
        "macro",
        name=function.name,
        parameters=[*required, *(f"{name} := NULL" for name in optional)],
        peek=template("peek", prefix=prefix, call=call) if reads_source(function) else "",
        prefix=prefix,
        call=call,
        caller=f"{catalog}.main.{_CALLER}()",
    )


def given_arguments(function: Function, packed: str) -> dict[str, Any]:
    pairs = zip((*function.required, *function.options), json.loads(packed), strict=True)
    return {option.name: value for option, value in pairs if value is not None}


def row_type_sql(function: Function) -> str:
    fields = (f"{quote(name)} {kind}" for name, kind in served_columns(function).items())
    return f"STRUCT({', '.join(fields)})"


def fetcher_name(function: Function) -> str:
    """Of the Python function that serves its rows. Those of one row type share it."""
    columns = list(served_columns(function).items())
    alike = (each for each in FUNCTIONS.values() if list(served_columns(each).items()) == columns)
    return f"fetch_{next(alike).name}"
