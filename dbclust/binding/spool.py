"""The source's rows, copied out of the caller's statement, for a cursor to query.

Only that statement can see the caller's TEMP tables, frames, CTEs and uncommitted rows. With the
copy, SQL and Python forms run the same code. DuckDB scans Arrow as fast as its own tables, so
the rows stay as they arrive; too many overflow into a temporary table, which can spill to disk.
"""

import re
import threading

import pyarrow as pa

from ..core.executor import Executor, unique_name
from ..core.options import MODEL, SOURCE
from ..core.session import Session
from ..source.relation import Column
from .request import Request

_SHARE_OF_MEMORY_LIMIT = 0.25  # the rest is for the queries on it
_MAX_BYTES = 1_200_000_000  # held in Python, however high the limit
_BYTES_PER_OVERFLOW = 100_000_000  # once rows overflow, holding many more gains nothing
_DIMENSIONS = re.compile(r"(?:\[\d*\])*$")
_KEPT_BY_ARROW = re.compile(
    r"U?(TINYINT|SMALLINT|INTEGER|BIGINT)|BOOLEAN|FLOAT|DOUBLE|DECIMAL.*|DATE|TIMESTAMP.*|VARCHAR"
)
# These are never features, may be large, and do not all cast back from text.
_OPAQUE = re.compile(r"(BLOB|STRUCT|MAP|UNION|VARIANT|GEOMETRY|TUPLE)\b.*", re.DOTALL)


def sent_sql(column: Column, request: Request) -> str:
    """What Arrow would change travels as text, which loses nothing."""
    element = _DIMENSIONS.sub("", column.type)
    if _KEPT_BY_ARROW.fullmatch(element):
        return column.sql
    if _OPAQUE.fullmatch(element) and not _may_be_used(column, request):
        return f"NULL::{_as_text(column)}"
    return f"{column.sql}::{_as_text(column)}"


def _as_text(column: Column) -> str:
    """A list stays a list."""
    return "VARCHAR" + column.type.removeprefix(_DIMENSIONS.sub("", column.type))


def _may_be_used(column: Column, request: Request) -> bool:
    """An option may name it; so may a model, or the fit that made the labels."""
    options = [value for name, value in request.given.items() if name != SOURCE.name]
    names = [
        name for each in options for name in (each if isinstance(each, list | dict) else [each])
    ]
    is_named = column.name.lower() in (str(name).lower() for name in names)
    fits_anew = MODEL not in request.settings or request.name.endswith("_labels")
    return is_named or not fits_anew


class Spool:
    def __init__(self, cursor: Executor, columns: tuple[Column, ...]) -> None:
        self._cursor = cursor
        self._types = {"row_key": "BIGINT", "chosen": "BOOLEAN"} | {
            each.sql: _as_text(each) if _OPAQUE.fullmatch(each.type) else each.type
            for each in columns
        }
        self._held: list[pa.Table] = []
        self._held_bytes = 0
        self._overflow: str | None = None
        self._guard = threading.Lock()
        limit = cursor.value("SELECT try(parse_formatted_bytes(current_setting('memory_limit')))")
        self._max_bytes = min(_SHARE_OF_MEMORY_LIMIT * (limit or _MAX_BYTES), _MAX_BYTES)

    def add(self, rows: pa.Table) -> None:
        with self._guard:
            self._held.append(rows)
            self._held_bytes += rows.get_total_buffer_size()
            if self._held_bytes > self._max_bytes:
                self._move_to_overflow()

    def relation(self, session: Session) -> str:
        """All the rows, once the last have been added."""
        if self._held:
            held = session.registered(pa.concat_tables(self._held))
            query = self._typed_sql(session.cleanups.enter_context(held))
        else:
            nulls = (f"NULL::{kind} AS {name}" for name, kind in self._types.items())
            query = f"SELECT {', '.join(nulls)} WHERE false"
        return f"(FROM {self._overflow} UNION ALL {query})" if self._overflow else f"({query})"

    def _move_to_overflow(self) -> None:
        statement = "INSERT INTO {}" if self._overflow else "CREATE TEMP TABLE {} AS"
        self._overflow = self._overflow or f"temp.main.{unique_name()}"
        with self._cursor.registered(pa.concat_tables(self._held)) as held:
            self._cursor.rows(f"{statement.format(self._overflow)} {self._typed_sql(held)}")
        self._held, self._held_bytes = [], 0
        self._max_bytes = min(self._max_bytes, _BYTES_PER_OVERFLOW)

    def _typed_sql(self, held: str) -> str:
        typed = (f"{name}::{kind} AS {name}" for name, kind in self._types.items())
        return f"SELECT {', '.join(typed)} FROM {held}"
