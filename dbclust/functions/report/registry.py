"""`cluster_report`."""

from dataclasses import replace
from os import PathLike

import pyarrow as pa

from ...core.executor import Executor
from ...core.files import new_file, require_new
from ...core.options import OUTCOMES, OVERWRITE, SOURCE
from ...core.output import Output
from ...core.query import literal
from ...core.settings import PATH, TEXT, Option
from ...pipeline.calls import Call, Effect, Function
from ..explain.origin import LABELLED_OPTIONS
from ..explain.reading import read_labelled
from .page import page_template, render_page
from .subject import subject_of

PAGE = Option("path", PATH, None, "The HTML file to write.")
TITLE = Option("title", TEXT, None, "The heading; by default it names the source.")
REPLACE_FILE = replace(OVERWRITE, help="Replace the file if it exists.")


def write_page(executor: Executor, page: str, path: str | PathLike[str], overwrite: bool) -> None:
    """DuckDB writes the file, so that its rules on file access hold."""
    content = pa.table({"page": [page.encode(errors="replace")]})
    with executor.registered(content) as name, new_file(path, overwrite) as partial:
        executor.rows(f"COPY {name} TO {literal(str(partial))} (FORMAT blob)")


def _report(call: Call) -> Output:
    path, overwrite = call.settings.required(PAGE), call.settings[REPLACE_FILE]
    page_template()
    require_new(path, overwrite)
    subject = subject_of(read_labelled(call), call.source.name)
    page = render_page(subject, call.settings[TITLE], call.session.work)
    write_page(call.session, page, path, overwrite)
    return Output.of({"path": [path]})


CLUSTER_REPORT = Function(
    "cluster_report",
    "Write an HTML page on the clusters: a verdict, sizes, a card each, a comparison and a map.",
    Effect.REPORT,
    (SOURCE, PAGE),
    (OUTCOMES, TITLE, REPLACE_FILE, *LABELLED_OPTIONS),
    {"path": "VARCHAR"},
    _report,
)
REPORTING = (CLUSTER_REPORT,)
