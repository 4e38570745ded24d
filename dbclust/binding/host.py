"""What the connections of one DuckDB instance share: our cursors, and the probe.

Each connection that dbclust is installed on keeps the host alive, and nothing else does. So its
cursors close, and free the database file, with the last of them.
"""

import threading
from contextlib import suppress
from weakref import WeakValueDictionary

import duckdb

from ..core.errors import DbclustError
from ..core.executor import Connection, Executor, unique_name
from ..core.query import literal
from .probe import DATABASE, Probe

_hosts: "WeakValueDictionary[str, Host]" = WeakValueDictionary()


class Host:
    def __init__(self, con: Connection) -> None:
        self.prefix = f"_{unique_name()}_"  # of its Python functions, and of its queries' steps
        self._root = _unowned_cursor(con)
        self._guard = threading.Lock()
        self.side = self.cursor()
        self.probe = Probe(self.cursor())

    def cursor(self) -> Executor:
        with self._guard:
            return Executor(_unowned_cursor(self._root))

    def publish(self) -> None:
        """Let later connections to the instance, and the Python functions, find this host."""
        _hosts[self.prefix] = self
        self.side.rows(
            f"CREATE OR REPLACE VIEW {DATABASE}.main.host AS SELECT {literal(self.prefix)}"
        )


def published_host(con: Connection) -> Host | None:
    with suppress(duckdb.BinderException, duckdb.CatalogException):
        return _hosts.get(Executor(con).value(f"FROM {DATABASE}.main.host"))
    return None


def host_called(prefix: str) -> Host:
    if host := _hosts.get(prefix):
        return host
    raise DbclustError(
        "Every connection that dbclust was installed on has closed. Run dbclust.install() on this "
        "one."
    )


def _unowned_cursor(con: Connection) -> Connection:
    """Through a cursor that is dropped at once, so that closing `con` does not close it."""
    return con.cursor().cursor()
