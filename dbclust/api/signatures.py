"""Python signatures and docstrings from the declarations, for run time and for the stubs alike."""

from collections.abc import Callable, Iterable, Mapping
from inspect import Parameter, Signature
from textwrap import fill
from typing import Any

from ..core.options import SOURCE, K
from ..core.settings import Option, Settings
from ..methods import METHODS
from ..pipeline.calls import Effect, Function
from .python import WRITE, run_function, run_method

_CON_HELP = (
    "A DuckDB connection, or a SQLAlchemy Engine, Connection or Session. A frame or file needs "
    "none: pass None."
)
_LINE_WIDTH = 88


def annotation(option: Option[Any]) -> str:
    if option.name == SOURCE.name:
        return "Source"
    if option.choices:
        return f"Literal[{', '.join(map(repr, option.choices))}]"
    # Paths are the only texts that may be given as something else.
    return "str | PathLike[str]" if option.name == "path" else option.kind.annotation


def optional_parameter(name: str, option: Option[Any], accepted: str) -> Parameter:
    """`k` alone may be given by position."""
    kind = Parameter.POSITIONAL_OR_KEYWORD if option.name == K.name else Parameter.KEYWORD_ONLY
    accepted += " | None" if option.default is None else ""
    return Parameter(name, kind, default=option.default, annotation=accepted)


def option_help(option: Option[Any]) -> str:
    return option.help + (f" Takes {option.expected}." if option.choices else "")


def docstring(summary: str, sections: Mapping[str, Mapping[str, str]]) -> str:
    """In NumPy's style, which editors and scikit-learn both read."""
    parts = [fill(summary, _LINE_WIDTH)]
    for title, entries in sections.items():
        lines = [title, "-" * len(title)]
        for name, text in entries.items():
            lines += [
                name,
                fill(text, _LINE_WIDTH, initial_indent="    ", subsequent_indent="    "),
            ]
        parts.append("\n".join(lines))
    return "\n\n".join(parts)


def _options(function: Function) -> Iterable[Option[Any]]:
    return (*function.options, WRITE) if function.name in METHODS else function.options


def _signature(function: Function) -> Signature:
    required = {"con": "Database | None"} | {
        option.name: annotation(option) for option in function.required
    }
    parameters = [
        Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, annotation=accepted)
        for name, accepted in required.items()
    ]
    parameters += [
        optional_parameter(option.name, option, annotation(option)) for option in _options(function)
    ]
    returned = "Result" if function.name in METHODS else "pa.Table"
    return Signature(sorted(parameters, key=lambda each: each.kind), return_annotation=returned)


def _returned(function: Function) -> dict[str, str]:
    if function.name in METHODS:
        return {"Result": "The labels, a summary of each cluster, plots, a report and the model."}
    start = "The source's rows, plus" if function.effect is Effect.ROWS else "With the columns"
    return {"pyarrow.Table": f"{start} {', '.join(function.columns)}."}


def python_form(function: Function) -> Callable[..., Any]:
    """A Python function with the declared signature and help."""
    signature, method = _signature(function), METHODS.get(function.name)

    def call(*positional: Any, **named: Any) -> Any:
        unknown = dict.fromkeys(named.keys() - signature.parameters)
        Settings.checked(function.name, _options(function), unknown)
        given = signature.bind(*positional, **named).arguments
        con = given.pop("con")
        return run_method(method, con, given) if method else run_function(function, con, given)

    arguments = {"con": _CON_HELP} | {
        option.name: option_help(option) for option in (*function.required, *_options(function))
    }
    sections = {"Parameters": arguments, "Returns": _returned(function)}
    call.__doc__ = docstring(function.summary, sections)
    call.__name__ = call.__qualname__ = function.name
    call.__module__ = "dbclust"
    call.__signature__ = signature  # type: ignore[attr-defined]
    return call
