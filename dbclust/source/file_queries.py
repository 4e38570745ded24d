"""A file as a query, for a SQL statement that must read it by itself.

A statement cannot reach cells that Python holds, so they go to a Parquet copy in a private folder,
which is removed when the process ends. A copy is named by what it was made from: it is never stale,
and a file that has not changed is not parsed again.
"""

import hashlib
import threading
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ..core.files import exact_path, new_file
from ..core.query import quote
from ..core.session import Session
from .cells import parse_cells
from .files import (
    READ_ERRORS,
    check_file_options,
    has_cells,
    read_contents,
    typed_file_sql,
    unreadable,
)

_MAX_BYTES = 1 << 31  # beyond this the copies that were used longest ago go
_MIN_KEPT = 32  # but never those that running statements may have yet to open


class FileQuery(NamedTuple):
    sql: str  # the file's own columns
    with_written: str  # the same rows, as `Cells.typed_and_written` has them
    has_decimal_points: bool | None = None  # None unless it is a text file or a sheet


_copies: dict[Path, FileQuery] = {}  # the last used comes last
_guard = threading.Lock()


def file_query(
    session: Session, name: str, encoding: str | None = None, sheet: str | None = None
) -> FileQuery:
    check_file_options(name, encoding, sheet)
    if not has_cells(name):
        try:
            rows = typed_file_sql(session, name)
        except READ_ERRORS as error:
            raise unreadable(name, error) from None
        return FileQuery(rows, rows)
    contents = list(read_contents(session, name))
    digests = [(path, hashlib.sha256(data).digest()) for path, data in contents]
    key = hashlib.sha256(repr((name, encoding, sheet, digests)).encode()).hexdigest()
    with _guard:
        copy = Path(_folder().name, f"{key}.parquet")
        query = _copies.pop(copy, None)
        if query is None or not copy.exists():
            from pyarrow import parquet

            cells = parse_cells(name, contents, encoding, sheet)
            copy.parent.mkdir(0o700, exist_ok=True)  # the system may have cleared it away
            with new_file(copy, overwrite=True) as partial:
                parquet.write_table(cells.typed_and_written, partial, write_statistics=False)
            rows = f"FROM read_parquet({exact_path(copy)}, hive_partitioning = false)"
            own = ", ".join(map(quote, cells.text.column_names))
            query = FileQuery(f"SELECT {own} {rows}", rows, cells.typed.has_decimal_points)
            _drop_old_copies()
        _copies[copy] = query
    return query


def _drop_old_copies() -> None:
    held = sum(copy.stat().st_size for copy in _copies if copy.exists())
    for copy in list(_copies)[:-_MIN_KEPT]:
        if held > _MAX_BYTES and copy.exists():
            held -= copy.stat().st_size
            copy.unlink()


@cache
def _folder() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="dbclust_", ignore_cleanup_errors=True)
