"""Finding out whether the caller of a macro is inside a transaction.

DuckDB has no function for it. With `immediate_transaction_mode`, BEGIN takes a snapshot of every
database. At bind time a cursor raises a counter in a private one; only a caller in autocommit,
whose statement has not touched that database yet, sees the new value.
"""

import threading

from ..core.executor import Executor
from ..core.query import template
from .caller import Caller

DATABASE = "dbclust_probe"
CAN_PROBE = "current_setting('immediate_transaction_mode')"
_COUNTER = f"{DATABASE}.main.counter"


def allow_probing(executor: Executor) -> None:
    """If the configuration is locked this fails, and then CALL refuses."""
    executor.attempt("SET SESSION immediate_transaction_mode = true")


class Probe:
    def __init__(self, side: Executor) -> None:
        self._side = side
        self._guard = threading.Lock()
        self._attach()

    def _attach(self) -> None:
        self._side.rows(f"ATTACH IF NOT EXISTS ':memory:' AS {DATABASE} (READ_WRITE)")
        self._side.rows(f"CREATE TABLE IF NOT EXISTS {_COUNTER} AS SELECT 0::BIGINT AS n")
        self._attached_at = self._side.transaction_id()

    def is_autocommit_sql(self, caller: Caller) -> str:
        """True only if that is certain, and only in the statement that is being bound."""
        with self._guard:
            if not self._side.attempt(f"UPDATE {_COUNTER} SET n = n + 1"):
                self._attach()  # it was detached, and says nothing of this statement
                return "false"
            count = self._side.value(f"FROM {_COUNTER}")
        if caller.transaction <= self._attached_at:
            return "false"
        return template(
            "is_autocommit",
            can_probe=CAN_PROBE,
            counter=_COUNTER,
            count=count,
            transaction=caller.transaction,
            began_at=caller.began_at,
        )
