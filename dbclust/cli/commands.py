"""What each command does."""

import shutil
import sys
from argparse import Namespace
from contextlib import ExitStack
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pyarrow as pa

from .. import install
from ..api.plots.page import report_page
from ..api.python import run_function, run_method
from ..api.result import Result
from ..core.errors import DbclustError
from ..core.files import new_file, require_new
from ..core.options import LABEL_COLUMN
from ..core.query import literal, quote
from ..core.session import Connection
from ..functions import predicting
from ..functions.explain.labelled import roles_of
from ..functions.registry import FUNCTIONS
from ..methods import METHODS
from ..models.files import read_model
from ..source.files import is_file
from ..source.names import look_up
from .arguments import METHOD_OPTIONS, flag
from .labelled_file import labelled_query, require_format, write_labelled
from .printing import summary_text


def _open_input(given: Namespace, writes: bool) -> tuple[Connection, str]:
    """A connection, and the source's name on it."""
    if given.table is None:
        if not is_file(given.input):
            raise DbclustError(
                f"{given.input} is not named as a CSV or Parquet file. For a database, add --table."
            )
        return duckdb.connect(), given.input
    if not Path(given.input).is_file():
        raise DbclustError(f"There is no database {given.input}.")
    if writes:
        return duckdb.connect(given.input), given.table
    con = duckdb.connect()
    con.execute(f"ATTACH {literal(given.input)} AS input (READ_ONLY); USE input")
    entry = look_up(con, given.table)
    if entry and entry.is_view:
        # Labels are joined to rows by position, and a view need not repeat its rows or their order.
        con.execute(f"CREATE TEMP TABLE {quote(entry.name)} AS FROM {entry.sql}")
        return con, quote("temp", "main", entry.name)
    return con, given.table


def _check_outputs(given: Namespace, *paths: str | None) -> None:
    if given.out:
        require_format(given.out)
    targets = [require_new(path, given.overwrite).resolve() for path in paths if path]
    source = Path(given.input).resolve()
    is_input_at_risk = source in targets[bool(given.out and given.table is None) :]
    if len(set(targets)) < len(targets) or is_input_at_risk:
        raise DbclustError("Two of the files that are read and written are the same. Rename one.")


def run(given: Namespace) -> None:
    method = METHODS[given.method]
    options = {
        name: value for name in METHOD_OPTIONS if (value := getattr(given, name)) is not None
    }
    for name in options.keys() - {option.name for option in method.options}:
        raise DbclustError(f"{method.name} has no option {flag(name)}. See `dbclust run --help`.")
    if given.model and (given.out or given.table is None):
        raise DbclustError("--model stores a model beside a table's labels. Use --save-model FILE.")
    _check_outputs(given, given.out, given.report, given.save_model)
    if given.report:
        import_module("dbclust.api.plots.figures")  # fails before anything is written
    writes = given.table is not None and not given.out
    con, source = _open_input(given, writes)
    with con, ExitStack() as outputs:
        result = run_method(method, con, options | {"source": source, "write": writes})
        label = given.label_column or LABEL_COLUMN.default
        labels = pa.table({label: pa.array(result.labels, mask=result.labels < 0)})
        if given.out:
            write_labelled(
                con, source, labels, outputs.enter_context(new_file(given.out, given.overwrite))
            )
        if given.report:
            page = report_page(result, _rules(con, source, result, labels, options))
            outputs.enter_context(new_file(given.report, given.overwrite)).write_text(page, "utf-8")
        if given.save_model:
            result.export(given.save_model, given.overwrite)
    print(summary_text(result))


def _rules(
    con: Connection, source: str, result: Result, labels: pa.Table, options: dict[str, Any]
) -> pa.Table:
    rows = con.sql(labelled_query(con, source, labels, as_written=False)[0])
    settings = {
        "source": rows,
        "label_column": labels.column_names[0],
        "filter": options.get("filter"),
    }
    roles = {option.name: names for option, names in roles_of(result.model.encoding).items()}
    return run_function(FUNCTIONS["cluster_rules"], con, settings | roles)


def predict(given: Namespace) -> None:
    _check_outputs(given, given.out)
    con, source = _open_input(given, writes=False)
    with con, TemporaryDirectory() as folder:
        function = predicting.CLUSTER_PREDICT
        if not given.database and (Path(given.model).is_file() or given.table is None):
            model = read_model(con, given.model)
            function = replace(function, run=lambda call: predicting.predict(model, call.source))
        elif given.database and Path(given.database).resolve() != Path(given.input).resolve():
            con.execute(f"ATTACH {literal(given.database)} AS models (READ_ONLY)")
        options = {"source": source} | {
            name: getattr(given, name) for name in ("model", "filter", "label_column")
        }
        found = run_function(function, con, options)
        added = found.select(range(found.num_columns - len(function.columns), found.num_columns))
        with new_file(given.out or Path(folder, "rows.csv"), given.overwrite) as path:
            write_labelled(con, source, added, path)
            if not given.out:
                with path.open("rb") as rows:
                    shutil.copyfileobj(rows, sys.stdout.buffer)


def sql(given: Namespace) -> None:
    with install(duckdb.connect(given.database)) as con:
        width = shutil.get_terminal_size((160, 0)).columns
        for statement in con.extract_statements(given.statements):
            if (rows := con.sql(statement.query)) is not None:
                rows.show(max_width=width, max_rows=1_000)
