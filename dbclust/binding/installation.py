"""The macros on one connection, and the Python functions that they call.

A Python function stays in DuckDB's catalog after its connection closes, as a bare pointer. So all
that macros call are module-level functions, which are never freed, and which find a host by name.
"""

import threading
import weakref
from collections.abc import Callable
from typing import Any

from ..core.errors import DbclustError
from ..core.executor import Connection, Executor, unique_name
from ..functions.registry import FUNCTIONS
from . import planner, runs
from .host import Host, published_host
from .macros import fetcher_name, macros_sql, row_type_sql
from .probe import allow_probing

_VARIABLE = "dbclust_installed"
_CATALOG = "dbclust"
_installing = threading.Lock()


def is_installed(con: Connection) -> bool:
    return bool(Executor(con).value(f"SELECT getvariable('{_VARIABLE}')"))


def install_on(con: Connection) -> None:
    if is_installed(con):
        return
    executor = Executor(con)
    if executor.in_transaction():
        raise DbclustError("dbclust cannot be installed inside a transaction. COMMIT first.")
    with _installing:
        host = published_host(con) or _new_host(con)
        _anchor(executor, host)
    allow_probing(executor)
    executor.rows(macros_sql("temp", host.prefix))
    executor.rows(f"SET VARIABLE {_VARIABLE} = true")


def _anchor(executor: Executor, host: Host) -> None:
    """Nothing calls this function: a connection drops its functions when it closes, and no more."""

    def anchor() -> str:
        return host.prefix

    _register(executor.con, f"_{unique_name()}", anchor, "", "VARCHAR")
    connection = executor.value("SELECT current_connection_id()")
    weakref.finalize(anchor, runs.forget, host.prefix, connection)


def _new_host(con: Connection) -> Host:
    host = Host(con)
    weakref.finalize(host, runs.forget, host.prefix)

    def add(name: str, function: Any, takes: str | None, gives: str, **how: Any) -> None:
        _register(host.side.con, host.prefix + name, function, takes, gives, **how)

    add("reader", planner.reader, "VARCHAR VARCHAR VARCHAR", "VARCHAR")
    add("peek", planner.peek, "VARCHAR", "VARCHAR", side_effects=False)
    add("plan", planner.plan, "VARCHAR VARCHAR VARCHAR VARCHAR", "VARCHAR")
    add("start", runs.start, "VARCHAR VARCHAR VARCHAR VARCHAR VARCHAR UBIGINT UBIGINT", "BIGINT")
    add("share", runs.share, "BIGINT BOOLEAN VARCHAR", "BOOLEAN")
    add("needs_rows", runs.needs_rows, "BIGINT", "BOOLEAN")
    add("load", runs.load, None, "BOOLEAN", type="arrow")
    add("poll", runs.poll, "BIGINT INTEGER", "BIGINT", type="arrow")
    add("finish", runs.finish, "BIGINT", "STRUCT(size BIGINT, failure VARCHAR)")
    for name, function in {fetcher_name(each): each for each in FUNCTIONS.values()}.items():
        add(name, runs.serve, "BIGINT BIGINT", row_type_sql(function), type="arrow")
    host.publish()
    _fill_catalog(host)
    return host


def _register(
    con: Connection,
    name: str,
    function: Callable[..., Any],
    takes: str | None,
    gives: str,
    **how: Any,
) -> None:
    how = {"side_effects": True, "null_handling": "special", **how}
    parameters: Any = None if takes is None else takes.split()
    con.create_function(name, function, parameters, con.sqltype(gives), **how)


def _fill_catalog(host: Host) -> None:
    """Cursors cannot see TEMP macros, so an attached catalog gets a set too."""
    host.side.rows(f"ATTACH IF NOT EXISTS ':memory:' AS {_CATALOG} (READ_WRITE)")
    paths = host.side.rows(
        f"SELECT path FROM duckdb_databases() WHERE database_name = '{_CATALOG}'"
    )
    if paths in ([(None,)], [(":memory:",)]):  # or else it is a file of the user's
        host.side.rows(f"BEGIN; {macros_sql(_CATALOG, host.prefix)}; COMMIT")
