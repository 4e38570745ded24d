"""The source's rows, copied out of the caller's statement into a temporary table on a cursor.

Only that statement can see the caller's TEMP tables, frames, CTEs and uncommitted rows. With the
copy, SQL and Python forms run the same code.
"""

import threading

import pyarrow as pa

from ..features.readings import EXACT_TYPES, natural_kind
from ..options import Settings
from ..session import Connection
from ..source.relation import Column

TABLE = "temp.dbclust_spool"
_ROWS_PER_INSERT = 122_880  # a row group
_VALUES_PER_INSERT = 1 << 22
_WIDE_INTEGERS = {"hugeint", "uhugeint", "bignum"}
_KEPT_BY_ARROW = (EXACT_TYPES - _WIDE_INTEGERS) | {"boolean", "float", "double", "date", "varchar"}


def sent_sql(column: Column, settings: Settings) -> str:
    """Other types travel as text, which loses nothing."""
    may_be_named = any(
        settings.get(each) for each in ("columns", "categorical", "weights", "model")
    )
    if natural_kind(column) is None and not may_be_named and not settings.get("truth"):
        return "NULL::VARCHAR"
    is_kept = column.type_id in _KEPT_BY_ARROW or natural_kind(column) == "timestamp"
    return column.sql if is_kept else f"{column.sql}::VARCHAR"


def _stored_type(column: Column) -> str:
    return "VARCHAR" if natural_kind(column) in (None, "exact text") else column.type


class Spool:
    def __init__(self, cursor: Connection, columns: tuple[Column, ...]) -> None:
        self._cursor = cursor
        self._waiting: list[pa.Table] = []
        self._waiting_rows = 0
        self._most_waiting = min(_ROWS_PER_INSERT, _VALUES_PER_INSERT // len(columns))
        self._guard, self._inserting = threading.Lock(), threading.Lock()
        declared = ", ".join(f"{column.sql} {_stored_type(column)}" for column in columns)
        cursor.execute(f"CREATE TEMP TABLE {TABLE} (row_key BIGINT, chosen BOOLEAN, {declared})")

    def add(self, rows: pa.Table) -> None:
        with self._guard:
            self._waiting.append(rows)
            self._waiting_rows += len(rows)
            is_full = self._waiting_rows >= self._most_waiting
        if is_full:
            self.flush()

    def flush(self) -> None:
        with self._inserting:
            with self._guard:
                waiting, self._waiting, self._waiting_rows = self._waiting, [], 0
            if waiting:
                self._cursor.register("dbclust_arriving", pa.concat_tables(waiting))
                self._cursor.execute(f"INSERT INTO {TABLE} FROM dbclust_arriving").fetchall()
                self._cursor.unregister("dbclust_arriving")
