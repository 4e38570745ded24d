"""The macros that users call, and the types of their rows."""

import json
from collections.abc import Iterable
from functools import cache
from typing import Any

from ..api.groups import served_columns
from ..core.builtins import qualify_builtins, verbatim
from ..core.options import ENCODING, SHEET, SOURCE
from ..core.query import quote, template
from ..core.settings import Option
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
    peek = template(
        "peek", prefix=prefix, name=function.name, source=_packed_sql(source_options(function))
    )
    return template(
        "macro",
        name=function.name,
        parameters=[*required, *(f"{name} := NULL" for name in optional)],
        peek=peek if reads_source(function) else "",
        prefix=prefix,
        arguments=_packed_sql((*function.required, *function.options)),
        caller=f"{catalog}.main.{_CALLER}()",
    )


def _packed_sql(options: Iterable[Option[Any]]) -> str:
    return f"json_array({', '.join(quote(option.name) for option in options)})::VARCHAR"


def source_options(function: Function) -> list[Option[Any]]:
    """What `reader` is given. Parsing all options twice would slow every install."""
    return [SOURCE, *(option for option in (ENCODING, SHEET) if option in function.options)]


def unpack(options: Iterable[Option[Any]], packed: str) -> dict[str, Any]:
    pairs = zip(options, json.loads(packed), strict=True)
    return {option.name: value for option, value in pairs if value is not None}


def row_type_sql(function: Function) -> str:
    fields = (f"{quote(name)} {kind}" for name, kind in served_columns(function).items())
    return f"STRUCT({', '.join(fields)})"


def fetcher_name(function: Function) -> str:
    """Of the Python function that serves its rows. Those of one row type share it."""
    columns = list(served_columns(function).items())
    alike = (each for each in FUNCTIONS.values() if list(served_columns(each).items()) == columns)
    return f"fetch_{next(alike).name}"
