"""The macros on one connection, and the Python functions that they call."""

import threading
from typing import Any

import duckdb

from ..core.errors import DbclustError
from ..core.query import literal
from ..core.session import Connection, in_transaction, unique_name
from ..functions.registry import FUNCTIONS
from .planner import Planner
from .plans import macro_sql, row_type_sql
from .probe import allow_probing
from .runs import Runs

_VARIABLE = "dbclust_installed"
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
        self._register(con)

    def _register(self, con: Connection) -> None:
        def add(name: str, function: Any, takes: str | None, gives: str, **how: Any) -> None:
            how = {"side_effects": True, "null_handling": "special", **how}
            parameters: Any = takes and takes.split()
            con.create_function(self.prefix + name, function, parameters, con.sqltype(gives), **how)

        planner, runs = Planner(con, self.prefix), Runs(con)
        add("reader", planner.reader, "VARCHAR", "VARCHAR")
        add("peek", planner.peek, "VARCHAR", "VARCHAR", side_effects=False)
        add("plan", planner.plan, "VARCHAR VARCHAR VARCHAR", "VARCHAR")
        add("open", runs.open, "VARCHAR VARCHAR VARCHAR UBIGINT UBIGINT", "BIGINT")
        add("shares", runs.shares, "BIGINT VARCHAR", "BOOLEAN")
        add("load", runs.load, None, "BOOLEAN", type="arrow")
        add("poll", runs.poll, "BIGINT INTEGER", "BIGINT", type="arrow")
        add("finish", runs.finish, "BIGINT", "STRUCT(size BIGINT, failure VARCHAR)")
        for function in FUNCTIONS.values():
            add(function.name, runs.serve, "BIGINT BIGINT", row_type_sql(function), type="arrow")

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
