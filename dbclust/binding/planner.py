"""The Python functions that a macro calls while DuckDB binds it."""

import json
import threading
from dataclasses import replace
from typing import Any

import duckdb

from ..core.errors import DbclustError
from ..core.options import FILTER, SOURCE
from ..core.query import literal, quote
from ..core.session import Connection
from ..functions.registry import FUNCTIONS
from ..pipeline.calls import Effect, Function
from ..source.files import file_queries, is_file
from ..source.names import look_up, split_name
from ..source.relation import describe_columns
from .job import cancel_jobs_on_ctrl_c
from .plans import failing_sql, peeked_sql, plan_sql, reads_source, unseen_by_cursor_sql
from .probe import Probe
from .request import Request
from .staging import result_sql, stage


class Planner:
    def __init__(self, con: Connection, prefix: str) -> None:
        self._prefix = prefix
        self._side = con.cursor()
        self._guard = threading.Lock()
        self._probe = Probe(con.cursor())
        self._binding = threading.local()

    def reader(self, source_json: str | None) -> str:
        try:
            if not (name := SOURCE.check(json.loads(source_json or "null"))):
                raise DbclustError("The source is NULL. Give the name of a table, view or file.")
            reader, is_from_file = self._find_reader(name)
        except (DbclustError, duckdb.Error) as error:
            return failing_sql(str(error))
        # By name: a view may call another of our macros before this one is planned.
        vars(self._binding).setdefault("readers", {})[name] = reader, is_from_file
        return peeked_sql(reader, is_from_file)

    def _find_reader(self, name: str) -> tuple[str, bool]:
        """A query for the source's rows, and whether it reads a file."""
        parts = split_name(name)
        if len(parts) > 1 or is_file(name):
            with self._guard:
                entry = look_up(self._side, name)
                if is_file(name) and not entry:
                    return file_queries(self._side, name).typed, True
            parts = [name] if entry and entry.name.lower() == name.lower() else parts
        return f"FROM {quote(*parts)}", False

    def peek(self, row_type: str) -> str:
        self._binding.row_type = row_type
        return "seen"

    def plan(self, name: str, arguments: str, caller: str) -> str:
        function, reader = FUNCTIONS[name], ""
        given = {key: value for key, value in json.loads(arguments).items() if value is not None}
        if stage(function, given):
            return result_sql(function, [])
        try:
            settings = function.settings(given)
            request = Request(name, settings, json.loads(caller), threading.get_ident())
            if reads_source(function):
                with self._guard:
                    fields: Any = self._side.sqltype(vars(self._binding).pop("row_type")).children
                names, types = zip(*fields[:-1], strict=True)
                columns = describe_columns(names, types, None)
                reader, is_from_file = self._binding.readers[settings.required(SOURCE)]
                has_row_ids = str(fields[-1][1]) == "BIGINT" and "rowid" not in map(
                    str.lower, names
                )
                request = replace(
                    request, columns=columns, is_file=is_from_file, is_table=has_row_ids
                )
            cancel_jobs_on_ctrl_c()
            return plan_sql(
                function, request, self._prefix, reader, self._refusal(function, request)
            )
        except DbclustError as error:
            return failing_sql(str(error))

    def _refusal(self, function: Function, request: Request) -> str:
        """SQL for why a write on a cursor would not be the write that the caller means, or NULL."""
        if function.effect is not Effect.WRITE:
            return "NULL"
        python = f"dbclust.{function.name}(con, ...) in Python"
        forms = f"{python}, or UPDATE ... {function.instead}" if function.instead else python
        caller = request.caller
        is_autocommit = self._probe.is_autocommit_sql(caller["transaction"], caller["snapshot"])
        reasons = {
            "NOT current_setting('immediate_transaction_mode')": (
                f"CALL {function.name} cannot tell whether this connection is in a transaction. "
                f"Run dbclust.install() on this very connection or cursor, or use {forms}."
            ),
            f"NOT ({is_autocommit})": (
                f"CALL {function.name} commits by itself, so it cannot run inside a transaction, a "
                f"prepared statement or another statement. COMMIT first, or use {forms}."
            ),
            unseen_by_cursor_sql(request.settings[FILTER]): (
                f"CALL cannot see the TEMP tables or variables that its filter names. Use {forms}."
            ),
        }
        cases = " ".join(f"WHEN {test} THEN {literal(text)}" for test, text in reasons.items())
        return f"CASE {cases} END"
