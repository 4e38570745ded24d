"""Writes docs/reference.md and the type stubs from the declarations: python docs/make_reference.py"""

import inspect
import textwrap
from pathlib import Path

import dbclust
from dbclust import FUNCTIONS, METHODS
from dbclust.pipeline.calls import Effect
from dbclust.sklearn import ESTIMATORS

ROOT = Path(__file__).parents[1]
NOT_ON_DASK = {"con", "source", "group_by", "encoding", "sheet", "model", "replace_model", "write"}
STUB_HEADER = """\
# Written by docs/make_reference.py. Edit the declarations, not this file.
# ruff: noqa
# fmt: off
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal
"""
INTRODUCTION = """\
# Reference

<!-- Written by make_reference.py. Edit the declarations, not this page. -->

| Form | Runs on | Source |
|---|---|---|
| `CALL name(...)`, for functions that write | its own transaction, committed at the end | a permanent table |
| `FROM name(...)`, for the others | the caller's snapshot | a table, view, CTE, frame or file |
| `dbclust.name(con, ...)` | the caller's connection and transaction | a table, view, frame, relation or file |

SQL forms need `dbclust.install(con)` or `dbclust.connect(path)`, once per connection or cursor. Name
options with `:=` or `=>`. A cursor that was not installed on can read through the catalog `dbclust`:
`FROM dbclust.dpcm_labels('t')`.

Python forms return an Arrow table, and raise `dbclust.DbclustError` for bad input. A method returns
a `Result` instead, and with `write=False` only fits. A `Result` can be pickled; like the fit, it then
holds rows of the table. The package ships type stubs, so editors and type checkers see every option.

| Result | Is |
|---|---|
| `summary`, `k`, `notes` | what `CALL` returns |
| `labels` | a NumPy array in source order, -1 for NULL |
| `per_row`, `tables` | the method's per-row columns, and its own tables |
| `plot(kind, group)` | a matplotlib figure: `'decision'`, `'gamma'`, `'profile'`, `'map'`, or all |
| `report(path, title, outcomes, rows, overwrite)` | the [report](report.md), as HTML |
| `export(path, overwrite, with_rows)` | writes the model to a file |
| `seconds` | the time of each stage |

The [command line](command-line.md) takes the same options as flags, such as `--label-column`.
"""


def option_table(options):
    lines = ["| Option | Takes | Default | Meaning |", "|---|---|---|---|"]
    for option in options:
        default = "" if option.default is None else f"`{option.default!r}`".lower()
        lines.append(f"| `{option.name}` | {option.expected} | {default} | {option.help} |")
    return "\n".join(lines)


def columns(function):
    listed = ", ".join(f"`{name}` {kind}" for name, kind in function.columns.items())
    start = "Returns the source's rows, plus" if function.effect is Effect.ROWS else "Returns"
    return f"{start} {listed}."


def reference():
    common = [
        option
        for option in METHODS["dpcm"].options
        if all(option.name in (o.name for o in each.options) for each in METHODS.values())
    ]
    parts = [INTRODUCTION.rstrip(), "## Options of every method", option_table(common)]
    for function in FUNCTIONS.values():
        keyword = "CALL" if function.effect is Effect.WRITE else "FROM"
        required = ", ".join(option.name for option in function.required)
        parts += [
            f"## {function.name}",
            f"`{keyword} {function.name}({required})`",
            function.summary,
        ]
        method = next((each for each in METHODS if function.name.startswith(each)), None)
        shared = [each for each in function.options if each in common]
        own = [each for each in function.options if each not in common]
        if method and function.name != method:
            parts.append(f"Takes the options of `{method}`, but stores no model.")
        elif method:
            parts += ["Takes the options of every method, and:", option_table(own)] if own else []
        else:
            parts += [option_table(own)] if own else []
            if shared:
                names = ", ".join(f"`{each.name}`" for each in shared)
                parts.append(f"Takes {names}, as the methods do.")
        parts.append(columns(function))
    return "\n\n".join(parts) + "\n"


def definition(name, signature):
    """A `def` line, with a parameter on each line."""
    lines = []
    for each in signature.parameters.values():
        if each.kind is each.KEYWORD_ONLY and "*" not in lines:
            lines.append("*")
        annotation = "" if each.annotation is each.empty else f": {each.annotation}"
        default = "" if each.default is each.empty else f" = {each.default!r}"
        lines.append(each.name + annotation + default)
    parameters = "".join(f"    {line},\n" for line in lines)
    return f"def {name}(\n{parameters}) -> {signature.return_annotation}:"


def indented(*parts):
    return textwrap.indent("\n".join(parts), "    ")


def docstring(documented):
    return '"""' + documented.__doc__.replace("\\", "\\\\") + '\n"""'


def function_stubs():
    imports = (
        "import pyarrow as pa\n\nfrom .inputs import Database, Source\nfrom .result import Result"
    )
    functions = {name: getattr(dbclust, name) for name in FUNCTIONS}
    stubs = [
        f"{definition(name, inspect.signature(each))}\n{indented(docstring(each))}"
        for name, each in functions.items()
    ]
    return stub_file(imports, functions, stubs)


def estimator_stubs():
    imports = "import numpy as np\n\nfrom .api.estimators import ESTIMATORS, Clusterer"
    stubs = [
        f"class {name}(Clusterer):\n"
        + indented(
            docstring(each), "", definition("__init__", inspect.signature(each.__init__)) + " ..."
        )
        for name, each in ESTIMATORS.items()
    ]
    return stub_file(imports, ["ESTIMATORS", *ESTIMATORS], stubs)


def dask_stubs():
    """`cluster` takes its method's options, so each method is an overload."""
    imports = (
        "from typing import overload\n\nfrom distributed import Client\n\n"
        "from .listing import Location\nfrom .result import DatasetResult"
    )
    return stub_file(imports, ["DatasetResult", "cluster"], map(dask_overload, dbclust.METHODS))


def dask_overload(method):
    parameter, of_method = inspect.Parameter, inspect.signature(getattr(dbclust, method))
    places = {"client": "Client", "source": "Location | Sequence[Location]", "output": "Location"}
    chooser = parameter(
        "method",
        parameter.KEYWORD_ONLY,
        default=method if method == "dpcm" else parameter.empty,
        annotation=f"Literal[{method!r}]",
    )
    parameters = [
        *(parameter(n, parameter.POSITIONAL_OR_KEYWORD, annotation=t) for n, t in places.items()),
        chooser,
        *(
            each.replace(kind=parameter.KEYWORD_ONLY)
            for each in of_method.parameters.values()
            if each.name not in NOT_ON_DASK
        ),
    ]
    signature = inspect.Signature(parameters, return_annotation="DatasetResult")
    return f"@overload\n{definition('cluster', signature)} ..."


def stub_file(imports, names, stubs):
    exported = "__all__ = [\n" + indented(*(f'"{name}",' for name in names)) + "\n]"
    return "\n\n".join([f"{STUB_HEADER}\n{imports}", exported, *stubs]) + "\n"


GENERATED = {
    "docs/reference.md": reference,
    "dbclust/api/functions.pyi": function_stubs,
    "dbclust/sklearn.pyi": estimator_stubs,
    "dbclust/dask/__init__.pyi": dask_stubs,
}

if __name__ == "__main__":
    for path, render in GENERATED.items():
        (ROOT / path).write_text(render(), "utf-8")
