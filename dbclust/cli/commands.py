"""What each command does."""

import shutil
import sys
from argparse import Namespace
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pyarrow as pa

from .. import install
from ..api.python import run_function, run_method
from ..core.builtins import verbatim
from ..core.errors import DbclustError
from ..core.executor import Executor
from ..core.files import new_file, require_new
from ..core.options import LABEL_COLUMN
from ..core.query import literal
from ..core.session import Session
from ..core.settings import Settings
from ..core.work import Work
from ..functions import predicting
from ..functions.report.page import page_template
from ..functions.scoring.compiling import model_sql
from ..functions.scoring.options import DIALECT
from ..methods import METHODS
from ..models.files import read_model, write_model
from ..models.store import ModelStore
from ..source.saving import require_format
from .arguments import METHOD_OPTIONS
from .inputs import open_input
from .printing import summary_text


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
    Settings.checked(method.name, method.options, options)
    if given.model and (given.out or given.table is None):
        raise DbclustError("--model stores a model beside a table's labels. Use --save-model FILE.")
    _check_outputs(given, given.out, given.report, given.save_model)
    if given.report:
        page_template()  # fails before anything is written
    elif given.outcomes or given.title:
        raise DbclustError("--outcomes and --title are for the report. Add --report FILE.")
    if given.with_rows and not given.save_model:
        raise DbclustError("--with-rows is for a model file. Add --save-model FILE.")
    writes = given.table is not None and not given.out
    # The table's labels are committed, and the files appear, only once every output is complete.
    with ExitStack() as outputs, open_input(given, writes) as opened, opened.session.transaction():

        def output(path: str) -> Path:
            return outputs.enter_context(new_file(path, given.overwrite))

        opened.require_columns(given.outcomes or (), "--outcomes")
        con = opened.session.con
        result = run_method(method, con, options | {"source": opened.source, "write": writes})
        label = given.label_column or LABEL_COLUMN.default
        labels = pa.table({label: pa.array(result.labels, mask=result.labels < 0)})
        notes = opened.save(labels, output(given.out)) if given.out else []
        if given.report:
            rows = opened.rows if given.outcomes else None
            result.report(
                output(given.report), title=given.title, outcomes=given.outcomes, rows=rows
            )
        if given.save_model:
            write_model(con, result.model, output(given.save_model), False, bool(given.with_rows))
    print(summary_text(result.model, notes))


def predict(given: Namespace) -> None:
    _check_outputs(given, given.out)
    with open_input(given, writes=False) as opened, TemporaryDirectory() as folder:
        session, function = opened.session, predicting.CLUSTER_PREDICT
        if not given.database and (Path(given.model).is_file() or given.table is None):
            model = read_model(session.con, given.model)
            function = replace(function, run=lambda call: predicting.predict(model, call.source))
        elif given.database and Path(given.database).resolve() != Path(given.input).resolve():
            session.rows(f"ATTACH {literal(given.database)} AS models (READ_ONLY)")
        options = {name: getattr(given, name) for name in ("model", "filter", "label_column")}
        found = run_function(function, session.con, options | {"source": opened.source})
        added = found.select(range(found.num_columns - len(function.columns), found.num_columns))
        with new_file(given.out or Path(folder, "rows.csv"), given.overwrite) as path:
            for note in opened.save(added, path):
                print("note:", note, file=sys.stderr)
            if not given.out:
                with path.open("rb") as rows:
                    shutil.copyfileobj(rows, sys.stdout.buffer)


def compile(given: Namespace) -> None:
    with duckdb.connect() as con, Work(1) as work:
        if given.database:
            session = Session(con, work)
            session.rows(f"ATTACH {literal(given.database)} AS models (READ_ONLY)")
            model = ModelStore(session).load(given.model)
        else:
            model = read_model(con, given.model)
    text = model_sql(
        model,
        given.table,
        DIALECT.check(given.dialect),
        with_rows=bool(given.with_rows),
        label_column=LABEL_COLUMN.check(given.label_column),
        keep=given.keep,
    )
    # As UTF-8 on any console: a level with a letter replaced would match no row.
    sys.stdout.buffer.write(f"{text}\n".encode())


def sql(given: Namespace) -> None:
    with install(duckdb.connect(given.database)) as con:
        width = shutil.get_terminal_size((160, 0)).columns
        for statement in con.extract_statements(given.statements):
            if (rows := Executor(con).relation(verbatim(statement.query))) is not None:
                rows.show(max_width=width, max_rows=1_000)
