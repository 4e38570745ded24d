"""Finding out whether the caller of a macro is inside a transaction.

DuckDB has no function for it. With `immediate_transaction_mode`, BEGIN takes a snapshot of every
database. At bind time a cursor raises a counter in a private one; only a caller in autocommit,
whose statement has not touched that database yet, sees the new value.
"""

import threading
from contextlib import suppress

import duckdb

from ..core.session import Connection, transaction_id

_DATABASE = "dbclust_probe"
_guard = threading.Lock()


def allow_probing(con: Connection) -> None:
    with suppress(duckdb.InvalidInputException):  # the configuration is locked: CALL refuses
        con.execute("SET SESSION immediate_transaction_mode = true")


class Probe:
    def __init__(self, side: Connection) -> None:
        self._side = side
        with _guard:
            side.execute(f"ATTACH IF NOT EXISTS ':memory:' AS {_DATABASE} (READ_WRITE)")
            side.execute(f"CREATE TABLE IF NOT EXISTS {_DATABASE}.counter AS SELECT 0::BIGINT AS n")
        self._installed_at = transaction_id(side)

    def is_autocommit_sql(self, transaction: int, snapshot: int) -> str:
        """True only if that is certain, and only in the statement that is being bound."""
        with _guard:
            self._side.execute(f"UPDATE {_DATABASE}.counter SET n = n + 1").fetchall()
            [(count,)] = self._side.execute(f"FROM {_DATABASE}.counter").fetchall()
        return (
            f"(SELECT n >= {count} FROM {_DATABASE}.counter) AND txid_current() = {snapshot} "
            f"AND {transaction} > {self._installed_at}"
        )
