"""The source's rows, copied out of the caller's statement, for a cursor to query.

Only that statement can see the caller's TEMP tables, frames, CTEs and uncommitted rows. With the
copy, SQL and Python forms run the same code. DuckDB scans Arrow as fast as its own tables, so
the rows stay as they arrive; too many overflow into a temporary table, which can spill to disk.
"""

import threading

import pyarrow as pa

from ..core.options import CATEGORICAL, COLUMNS, MODEL, TRUTH, WEIGHTS
from ..core.session import Connection
from ..core.settings import Settings
from ..features.readings import EXACT_TYPES, natural_kind
from ..source.relation import Column

_HELD, _OVERFLOW = "dbclust_held", "temp.dbclust_overflow"
_SHARE_OF_MEMORY_LIMIT = 0.25
_MAX_BYTES = 1_200_000_000
_BYTES_PER_OVERFLOW = 100_000_000
_WIDE_INTEGERS = {"hugeint", "uhugeint", "bignum"}
_KEPT_BY_ARROW = (EXACT_TYPES - _WIDE_INTEGERS) | {"boolean", "float", "double", "date", "varchar"}


def sent_sql(column: Column, settings: Settings) -> str:
    """Other types travel as text, which loses nothing."""
    may_be_named = any(settings[each] for each in (COLUMNS, CATEGORICAL, WEIGHTS, MODEL))
    if natural_kind(column) is None and not may_be_named and not settings[TRUTH]:
        return "NULL::VARCHAR"
    is_kept = column.type_id in _KEPT_BY_ARROW or natural_kind(column) == "timestamp"
    return column.sql if is_kept else f"{column.sql}::VARCHAR"


def _stored_type(column: Column) -> str:
    return "VARCHAR" if natural_kind(column) in (None, "exact text") else column.type


class Spool:
    def __init__(self, cursor: Connection, columns: tuple[Column, ...]) -> None:
        self._cursor = cursor
        self._types = {"row_key": "BIGINT", "chosen": "BOOLEAN"}
        self._types |= {column.sql: _stored_type(column) for column in columns}
        self._held: list[pa.Table] = []
        self._held_bytes = 0
        self._has_overflowed = False
        self._guard = threading.Lock()
        [(limit,)] = cursor.execute(
            "SELECT try(parse_formatted_bytes(current_setting('memory_limit')))"
        ).fetchall()
        self._most_bytes = min(_SHARE_OF_MEMORY_LIMIT * (limit or _MAX_BYTES), _MAX_BYTES)

    def add(self, rows: pa.Table) -> None:
        with self._guard:
            self._held.append(rows)
            self._held_bytes += rows.get_total_buffer_size()
            if self._held_bytes > self._most_bytes:
                statement = "INSERT INTO {}" if self._has_overflowed else "CREATE TEMP TABLE {} AS"
                self._cursor.execute(f"{statement.format(_OVERFLOW)} {self._held_sql()}").fetchall()
                self._cursor.unregister(_HELD)
                self._held, self._held_bytes, self._has_overflowed = [], 0, True
                self._most_bytes = min(self._most_bytes, _BYTES_PER_OVERFLOW)

    def relation(self) -> str:
        """All the rows, once the last have been added."""
        overflow = f" UNION ALL FROM {_OVERFLOW}" if self._has_overflowed else ""
        return f"({self._held_sql()}{overflow})"

    def _held_sql(self) -> str:
        if not self._held:
            nulls = (f"NULL::{kind} AS {name}" for name, kind in self._types.items())
            return f"SELECT {', '.join(nulls)} WHERE false"
        self._cursor.register(_HELD, pa.concat_tables(self._held))
        typed = (f"{name}::{kind} AS {name}" for name, kind in self._types.items())
        return f"SELECT {', '.join(typed)} FROM {_HELD}"
