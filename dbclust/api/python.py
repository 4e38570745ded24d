"""The Python forms. They run on the caller's own connection and transaction."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from os import PathLike
from typing import Any

import duckdb
import pyarrow as pa

from ..core.errors import DbclustError
from ..core.optional import is_from
from ..core.options import FILTER, SOURCE
from ..core.output import Output
from ..core.session import Connection, Session, thread_count
from ..core.settings import BOOLEAN, Option
from ..core.work import Work
from ..functions.registry import FUNCTIONS
from ..methods.method import Method
from ..models.store import ModelStore
from ..pipeline.calls import Call, Effect, Function
from ..pipeline.clustering import cluster
from ..pipeline.writing import require_writable
from ..source.files import is_file
from ..source.names import look_up
from ..source.opening import no_such_table, open_entry, open_source
from ..source.relation import Source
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
        session = Session(connection, stack.enter_context(Work(thread_count(connection))))
        stack.enter_context(function.transaction(session, settings))

        def opened() -> Source:
            name, predicate = settings.required(SOURCE), settings[FILTER]
            if not instead:
                return open_source(session, source, predicate)
            entry = None if is_frame else look_up(session, name)
            if not (entry or is_frame or is_file(name)):
                raise no_such_table(session, name)
            return open_entry(session, require_writable(entry, name, instead), predicate)

        yield Call(session, settings, ModelStore(session), opened)


def _with_source_rows(function: Function, call: Call, output: Output) -> pa.Table:
    kept, names = function.layout(call.source.columns, call.settings)
    selected = ", ".join(["row_key", *(column.sql for column in kept)])
    rows = call.session.arrow(f"SELECT {selected} FROM {call.source.relation}")
    keys = rows["row_key"].to_numpy()
    rows = rows.sort_by("row_key") if (keys[1:] < keys[:-1]).any() else rows
    columns = [*rows.columns[1:], *output.arrow(function.columns).flatten()]
    return pa.table(columns, [*(column.name for column in kept), *names.values()])


def run_function(function: Function, con: object, given: dict[str, Any]) -> pa.Table:
    instead = function.instead if function.effect is Effect.WRITE else ""
    with _calling(function, con, given, instead) as call:
        output = function.run(call)
        if function.effect is Effect.ROWS:
            return _with_source_rows(function, call, output)
        return output.table(function.columns)


def run_method(method: Method, con: object, given: dict[str, Any]) -> Result:
    write = WRITE.check(given.pop(WRITE.name, None))
    function = FUNCTIONS[f"{method.name}_labels" if write is False else method.name]
    if write is None:
        write = isinstance(given.get("source"), str | PathLike)
    instead = f"write=False, or {function.instead}" if write else ""
    with _calling(function, con, given, instead) as call:
        clustering = cluster(method, call, write=bool(write), gather=True)
    return Result(clustering, call.session.work)
