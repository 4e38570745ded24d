"""The Python forms. They run on the caller's own connection and transaction."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from os import PathLike
from typing import Any

import duckdb
import pyarrow as pa

from ..core.errors import DbclustError
from ..core.executor import Executor
from ..core.optional import is_from
from ..core.options import ENCODING, FILTER, SHEET, SOURCE
from ..core.output import Output
from ..core.session import Connection, Session
from ..core.settings import BOOLEAN, Option
from ..core.work import Work
from ..functions.registry import FUNCTIONS
from ..methods.method import Method
from ..models.store import ModelStore
from ..pipeline.calls import Call, Effect, Function
from ..pipeline.clustering import cluster
from ..pipeline.writing import require_writable
from ..source.files import check_file_options, is_file
from ..source.names import look_up
from ..source.opening import no_such_table, open_entry, open_source
from ..source.relation import Source
from .arrow_types import exact_table
from .groups import Groups, groups_of_call, model_groups, remember_unseen, result_table
from .result import Result

WRITE = Option("write", BOOLEAN, None, "Write the labels. By default a table does, a frame not.")
_FRAME = "the frame"


@contextmanager
def _connection(con: object) -> Iterator[Connection]:
    if isinstance(con, Connection):
        yield con
    elif con is None:
        with duckdb.connect() as own:
            yield own
    elif is_from(con, "sqlalchemy"):
        from .sqlalchemy_connections import borrowed

        with borrowed(con) as connection:
            yield connection
    else:
        raise DbclustError(
            "The first argument must be a DuckDB connection, a SQLAlchemy Engine, Connection or "
            f"Session, or None for a frame or file, not {type(con).__name__}."
        )


@contextmanager
def _calling(
    function: Function, con: object, given: dict[str, Any], instead: str
) -> Iterator[Call]:
    """`instead`, if given, is what to suggest when the source cannot be written."""
    source = given.get("source")
    is_frame = source is not None and not isinstance(source, str | PathLike)
    settings = function.settings(given | ({"source": _FRAME} if is_frame else {}))
    with ExitStack() as stack:
        connection = stack.enter_context(_connection(con))
        work = stack.enter_context(Work(Executor(connection).thread_count()))
        session = Session(connection, work)
        stack.enter_context(function.transaction(session, settings))

        def opened() -> Source:
            name, predicate = settings.required(SOURCE), settings[FILTER]
            if not instead:
                return open_source(session, source, predicate, settings[ENCODING], settings[SHEET])
            entry = None if is_frame else look_up(session, name)
            if not (entry or is_frame or is_file(name)):
                raise no_such_table(session, name)
            entry = require_writable(entry, name, instead)
            check_file_options("", settings[ENCODING], settings[SHEET])
            return open_entry(session, entry, predicate)

        yield Call(session, settings, ModelStore(session), opened)


def _with_source_rows(function: Function, call: Call, output: Output) -> pa.Table:
    kept, names = function.layout(call.source.columns, call.settings)
    values, types = [each.sql for each in kept], {each.name: each.type for each in kept}
    ours = output.table(function.columns).rename_columns([*names.values()])
    return exact_table(call.session, values, types, call.source.relation, ours)


@contextmanager
def called(
    function: Function, con: object, given: dict[str, Any]
) -> Iterator[tuple[Call, Output, Groups]]:
    """Run a function. Its transaction lasts until the block ends."""
    is_writing = function.effect is Effect.WRITE
    with _calling(function, con, given, function.instead if is_writing else "") as call:
        output = function.run(call)
        groups = groups_of_call(function, call)
        if is_writing and function.instead:
            remember_unseen(call, groups)
        yield call, output, groups


def run_function(function: Function, con: object, given: dict[str, Any]) -> pa.Table:
    with called(function, con, given) as (call, output, groups):
        if function.effect is Effect.ROWS:
            return _with_source_rows(function, call, output)
        return result_table(output, function.columns, groups, call.session)


def run_method(method: Method, con: object, given: dict[str, Any]) -> Result:
    write = WRITE.check(given.pop(WRITE.name, None))
    function = FUNCTIONS[f"{method.name}_labels" if write is False else method.name]
    if write is None:
        write = isinstance(given.get("source"), str | PathLike)
    instead = f"write=False, or {function.instead}" if write else ""
    with _calling(function, con, given, instead) as call:
        clustering = cluster(method, call, write=bool(write), gather=True)
        if write:
            remember_unseen(call, model_groups(clustering.model))
    return Result(clustering, call.session.work)
