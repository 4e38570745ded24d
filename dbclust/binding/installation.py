"""The macros on one connection, and the Python functions that they call."""

import json
import threading
import time
from dataclasses import replace
from itertools import count
from typing import Any

import duckdb
import pyarrow as pa

from ..calls import Effect, Function
from ..errors import DbclustError
from ..functions import FUNCTIONS
from ..options import SOURCE
from ..query import literal, quote
from ..session import Connection, in_transaction, unique_name
from ..source.files import file_queries, is_file
from ..source.names import catalog_query, resolve, split_name
from ..source.relation import describe_columns
from .job import cancel_jobs_on_ctrl_c
from .plans import (
    failing_sql,
    macro_sql,
    peeked_sql,
    plan_sql,
    reads_source,
    row_type_sql,
    unseen_by_cursor_sql,
)
from .probe import Probe, allow_probing
from .request import Request
from .run import Run
from .staging import result_sql, stage

_VARIABLE = "dbclust_installed"
_FORGOTTEN_SECONDS = 600
_installing = threading.Lock()


def installed_prefix(con: Connection) -> str | None:
    """What the names of this connection's Python functions start with, if it has them."""
    [(prefix,)] = con.execute(f"SELECT getvariable('{_VARIABLE}')::VARCHAR").fetchall()
    return str(prefix) if prefix else None


def install_on(con: Connection) -> str:
    """Returns the `installed_prefix`."""
    if prefix := installed_prefix(con):
        return prefix
    if in_transaction(con):
        raise DbclustError("dbclust cannot be installed inside a transaction. COMMIT first.")
    with _installing:
        installation = Installation(con)
        installation.fill_catalog()
    add_macros(con, installation.prefix)
    return installation.prefix


def add_macros(con: Connection, prefix: str) -> None:
    """All that a new cursor lacks: it already sees the Python functions of its connection."""
    allow_probing(con)
    con.execute(";".join(f"CREATE OR REPLACE TEMP MACRO {macro}" for macro in _macros(prefix)))
    con.execute(f"SET VARIABLE {_VARIABLE} = {literal(prefix)}")


def _macros(prefix: str) -> list[str]:
    return [macro_sql(function, prefix) for function in FUNCTIONS.values()]


class Installation:
    """Holds no reference to `con`: a UDF must not touch it, and closing it must free the file."""

    def __init__(self, con: Connection) -> None:
        self.prefix = f"_{unique_name()}_"
        self._side = con.cursor()
        self._guard = threading.RLock()
        self._probe = Probe(con.cursor())
        self._binding = threading.local()
        self._runs: dict[int, tuple[Run, int, int]] = {}  # with its connection and query
        self._numbers = count(1)
        self._register(con)

    def _register(self, con: Connection) -> None:
        def add(name: str, function: Any, takes: str | None, gives: str, **how: Any) -> None:
            how = {"side_effects": True, "null_handling": "special", **how}
            parameters: Any = takes and takes.split()
            con.create_function(self.prefix + name, function, parameters, con.sqltype(gives), **how)

        add("reader", self._reader, "VARCHAR", "VARCHAR")
        add("peek", self._peek, "VARCHAR", "VARCHAR", side_effects=False)
        add("plan", self._plan, "VARCHAR VARCHAR VARCHAR", "VARCHAR")
        add("open", self._open, "VARCHAR VARCHAR VARCHAR UBIGINT UBIGINT", "BIGINT")
        add("shares", self._shares, "BIGINT VARCHAR", "BOOLEAN")
        add("load", self._load, None, "BOOLEAN", type="arrow")
        add("poll", self._poll, "BIGINT INTEGER", "BIGINT", type="arrow")
        add("finish", self._finish, "BIGINT", "STRUCT(size BIGINT, failure VARCHAR)")
        for function in FUNCTIONS.values():
            add(function.name, self._serve, "BIGINT BIGINT", row_type_sql(function), type="arrow")

    def fill_catalog(self) -> None:
        """Cursors cannot see TEMP macros, so the catalog `dbclust` gets a set too."""
        self._side.execute("ATTACH IF NOT EXISTS ':memory:' AS dbclust (READ_WRITE)")
        [(is_ours,)] = self._side.execute(
            "SELECT coalesce(path, ':memory:') = ':memory:' FROM duckdb_databases() "
            "WHERE database_name = 'dbclust'"
        ).fetchall() or [(False,)]
        if is_ours and not self._has_live_catalog():
            self._side.execute(
                ";".join(f"CREATE OR REPLACE MACRO dbclust.main.{m}" for m in _macros(self.prefix))
            )

    def _has_live_catalog(self) -> bool:
        """Whether an earlier installation, whose connection is still open, has filled it."""
        try:
            self._side.sql("FROM dbclust.main.cluster_models()")
        except duckdb.Error:
            return False
        return True

    def _reader(self, source_json: str | None) -> str:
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
                entry = resolve(name, self._side.execute(catalog_query(name)).fetchall()[0][0])
                if is_file(name) and not entry:
                    return file_queries(self._side, name).typed, True
            parts = [name] if entry and entry.name.lower() == name.lower() else parts
        return f"FROM {quote(*parts)}", False

    def _peek(self, row_type: str) -> str:
        self._binding.row_type = row_type
        return "seen"

    def _plan(self, name: str, arguments: str, caller: str) -> str:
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
                reader, is_from_file = self._binding.readers[settings["source"]]
                has_row_ids = str(fields[-1][1]) == "BIGINT" and "rowid" not in map(
                    str.lower, names
                )
                request = replace(
                    request, columns=columns, is_file=is_from_file, is_table=has_row_ids
                )
            cancel_jobs_on_ctrl_c()
            return plan_sql(
                function, request, self.prefix, reader, self._refusal(function, request)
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
            unseen_by_cursor_sql(request.settings.get("filter")): (
                f"CALL cannot see the TEMP tables or variables that its filter names. Use {forms}."
            ),
        }
        cases = " ".join(f"WHEN {test} THEN {literal(text)}" for test, text in reasons.items())
        return f"CASE {cases} END"

    def _open(
        self, request: str, catalog: str | None, refusal: str | None, connection: int, query: int
    ) -> int:
        self._forget(connection, query)
        with self._guard:
            # Through a cursor that is dropped at once, so that closing the connection does not
            # reach this one: after an interrupt, its job may still be stopping.
            cursor, number = self._side.cursor().cursor(), next(self._numbers)
        run = Run(Request.from_json(request), cursor, catalog, refusal)
        self._runs[number] = run, connection, query
        return number

    def _forget(self, connection: int, query: int) -> None:
        """Drop the runs of statements that were interrupted, failed, or not read to the end."""
        for number, (run, its_connection, its_query) in list(self._runs.items()):
            is_over = its_connection == connection and its_query != query
            is_old = time.monotonic() - run.last_used > _FORGOTTEN_SECONDS
            if (is_over or is_old) and self._runs.pop(number, None) is not None:
                run.close()

    def _run(self, number: int) -> Run:
        if number not in self._runs:
            raise DbclustError("This result was left unread for too long. Run the query again.")
        run = self._runs[number][0]
        run.last_used = time.monotonic()
        return run

    def _shares(self, number: int, checksum: str | None) -> bool:
        return self._run(number).shares_table(checksum)

    def _load(self, number: pa.Array, rows: pa.Array) -> pa.Array:
        spool = self._run(number[0].as_py()).spool
        assert spool
        spool.add(pa.Table.from_struct_array(rows))
        return rows.is_valid()

    def _poll(self, number: pa.Array, branch: pa.Array) -> pa.Array:
        """The run's number once the wait is over, and until then 0."""
        is_over = self._run(number[0].as_py()).poll(branch[0].as_py())
        return number if is_over else pa.repeat(0, len(number))

    def _finish(self, number: int) -> dict[str, Any]:
        run = self._run(number)
        try:
            size, failure = run.finish()
        finally:
            run.close()
        if not size:
            self._runs.pop(number, None)
        return {"size": size, "failure": failure}

    def _serve(self, number: pa.Array, rows: pa.Array) -> pa.Array:
        found, is_last = self._run(number[0].as_py()).serve(rows.to_numpy())
        if is_last:
            self._runs.pop(number[0].as_py(), None)
        return found
