"""The Python functions that a macro calls while DuckDB binds it: `reader`, `peek`, then `plan`."""

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from typing import Any

import duckdb

from ..api.groups import Groups, groups_in_comment, recall_unseen, result_groups
from ..core.errors import DbclustError
from ..core.options import ENCODING, FILTER, SHEET, SOURCE
from ..core.query import literal, quote, template
from ..core.session import Session
from ..core.settings import Settings
from ..core.work import Work
from ..functions.registry import FUNCTIONS
from ..pipeline.calls import Effect
from ..source.file_queries import FileQuery, file_query
from ..source.files import check_file_options, is_file
from ..source.names import fold_name, look_up, split_name
from ..source.relation import Column, describe_columns
from .caller import Caller
from .host import Host, host_called
from .job import cancel_jobs_on_ctrl_c
from .macros import reads_source, source_options, unpack
from .plans import Plan, failing_sql, peeked_sql
from .probe import CAN_PROBE
from .request import Request
from .staging import stage

# What one step leaves for the next, by thread id: on a thread that Python did not start,
# threading.local is emptied between calls. A view may call another macro in between, so readers
# are also kept by function and source.
_readers: dict[tuple[int, str, str], tuple[str, FileQuery | None]] = {}
_row_types: dict[int, str] = {}


def reader(prefix: str, name: str, arguments: str) -> str:
    options = source_options(FUNCTIONS[name])
    try:
        settings = Settings.checked(name, options, unpack(options, arguments))
        if settings[SOURCE] is None:
            raise DbclustError("The source is NULL. Give the name of a table, view or file.")
        rows, file = _find_reader(host_called(prefix), settings)
    except (DbclustError, duckdb.Error) as error:
        return failing_sql(str(error))
    _readers[threading.get_ident(), name, settings.required(SOURCE)] = rows, file
    return peeked_sql(rows, file is not None)


def peek(row_type: str) -> str:
    _row_types[threading.get_ident()] = row_type
    return "seen"


def plan(prefix: str, name: str, arguments: str, caller_json: str) -> str:
    function, thread = FUNCTIONS[name], threading.get_ident()
    given = unpack((*function.required, *function.options), arguments)
    if staged := stage(function, given):
        return staged
    try:
        host, caller = host_called(prefix), Caller.from_json(caller_json)
        request, source = Request(name, given, thread), ""
        if reads_source(function):
            source, file = _readers.pop((thread, name, request.settings.required(SOURCE)))
            request = _with_source(host, caller, request, file)
        request = replace(request, groups=_groups(host, caller, request))
        cancel_jobs_on_ctrl_c()
        statement = Plan(request, prefix, source)
        if function.effect is Effect.WRITE:
            return statement.sql(refusal=_refusal(request, host.probe.is_autocommit_sql(caller)))
        if request.is_table:
            return statement.sql(is_autocommit=host.probe.is_autocommit_sql(caller))
        return statement.sql()
    except (DbclustError, duckdb.Error) as error:
        return failing_sql(str(error))


@contextmanager
def _session(host: Host, caller: Caller | None = None) -> Iterator[Session]:
    cursor = host.cursor()
    if caller:
        caller.lead(cursor)
    session = Session(cursor.con, Work())
    with cursor.con, session.transaction():
        yield session


def _find_reader(host: Host, settings: Settings) -> tuple[str, FileQuery | None]:
    """A query for the source's rows, and the file if it is one."""
    name, encoding, sheet = settings.required(SOURCE), settings[ENCODING], settings[SHEET]
    parts = split_name(name)
    if len(parts) > 1 or is_file(name):
        with _session(host) as session:
            entry = look_up(session, name)
            if is_file(name) and not entry:
                file = file_query(session, name, encoding, sheet)
                return file.sql, file
        parts = [name] if entry and fold_name(entry.name) == fold_name(name) else parts
    check_file_options("", encoding, sheet)
    return f"FROM {quote(*parts)}", None


def _with_source(host: Host, caller: Caller, request: Request, file: FileQuery | None) -> Request:
    fields: Any = host.cursor().con.sqltype(_row_types.pop(request.thread)).children
    names, types = zip(*fields[:-1], strict=True)
    has_row_ids = str(fields[-1][1]) == "BIGINT" and "rowid" not in map(fold_name, names)
    # Cells are read from a copy that never changes. Another file could between two reads.
    is_read_once = request.function.effect is Effect.REPORT and not request.settings[FILTER]
    may_open = file and (is_read_once or file.has_decimal_points is not None)
    return replace(
        request,
        columns=describe_columns(names, types, None),
        is_table=has_row_ids and _is_native(host, caller, request.settings.required(SOURCE)),
        file=file if may_open else None,
    )


def _is_native(host: Host, caller: Caller, name: str) -> bool:
    """Another engine's table may have a `rowid` too, but it neither orders nor repeats its rows."""
    if not host.cursor().rows("SELECT 1 FROM duckdb_databases() WHERE type <> 'duckdb'"):
        return True
    with _session(host, caller) as session:
        entry = look_up(session, name)
    return bool(entry and entry.is_native_table)


def _groups(host: Host, caller: Caller, request: Request) -> Groups:
    """As far as can be told now. What is missing is left for the run to report."""
    settings = request.settings

    def stored_groups(name: str) -> Groups:
        with _session(host, caller) as session:
            return caller.models(session).groups_of(name)

    @cache
    def committed_columns() -> Sequence[Column]:
        with _session(host, caller) as session, suppress(duckdb.Error):
            if entry := look_up(session, settings.required(SOURCE)):
                rows = session.relation(f"FROM {entry.sql}")
                return describe_columns(rows.columns, rows.types, entry)
        return ()

    def fitted_groups(labels: Column) -> Sequence[str] | None:
        table = split_name(settings.required(SOURCE))[-1]
        names = recall_unseen(caller.unseen_groups, table, labels, caller.transaction)
        if names is not None:
            return names
        same = (each for each in committed_columns() if each.name == labels.name)
        return groups_in_comment(next(same, labels))

    return result_groups(
        request.function,
        settings,
        stored_groups,
        lambda: request.columns or committed_columns(),
        fitted_groups,
    )


def _refusal(request: Request, is_autocommit: str) -> str:
    """SQL for why a write on a cursor would not be the write that the caller means, or NULL."""
    function = request.function
    python = f"dbclust.{function.name}(con, ...) in Python"
    forms = f"{python}, or UPDATE ... {function.instead}" if function.instead else python
    reasons = {
        f"NOT {CAN_PROBE}": (
            f"CALL {function.name} cannot tell whether this connection is in a transaction. "
            f"Run dbclust.install() on this very connection or cursor, or use {forms}."
        ),
        f"NOT {is_autocommit}": (
            f"CALL {function.name} commits by itself, so it cannot run inside a transaction, a "
            f"prepared statement or another statement. COMMIT first, or use {forms}."
        ),
        _unseen_by_cursor_sql(request.settings[FILTER]): (
            f"CALL cannot see the TEMP tables or variables that its filter names. Use {forms}."
        ),
    }
    cases = " ".join(f"WHEN {test} THEN {literal(text)}" for test, text in reasons.items())
    return f"CASE {cases} END"


def _unseen_by_cursor_sql(predicate: str | None) -> str:
    """True if a filter names what a cursor lacks or sees otherwise: variables and TEMP objects."""
    if not predicate:
        return "false"
    if re.search(r"getvariable|\$\w", re.sub(r"'[^']*'", "", predicate), re.IGNORECASE):
        return "true"
    words = literal(" " + re.sub(r"\W+", " ", predicate.lower()) + " ")
    return template("names_temp_object", words=words, has_calls=str("(" in predicate))
