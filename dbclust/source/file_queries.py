"""A file as a query, for a SQL statement that must read it by itself.

A statement cannot reach cells that Python holds, so they go to a Parquet copy in a private folder,
which is removed when the process ends. A copy is named by what it was made from: it is never stale,
and a file that has not changed is not parsed again.
"""

import hashlib
import threading
import time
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

_KEPT_SECONDS = 3600  # far longer than any statement takes from binding to opening its files


class FileQuery(NamedTuple):
    sql: str  # the file's own columns
    with_written: str  # the same rows, as `Cells.typed_and_written` has them
    has_decimal_points: bool | None = None  # None unless it is a text file or a sheet


_copies: dict[Path, tuple[FileQuery, float]] = {}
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
        if copy in _copies and copy.exists():
            query = _copies[copy][0]
        else:
            from pyarrow import parquet

            cells = parse_cells(name, contents, encoding, sheet)
            copy.parent.mkdir(0o700, exist_ok=True)  # the system may have cleared it away
            with new_file(copy, overwrite=True) as partial:
                parquet.write_table(cells.typed_and_written, partial, write_statistics=False)
            rows = f"FROM read_parquet({exact_path(copy)}, hive_partitioning = false)"
            own = ", ".join(map(quote, cells.text.column_names))
            query = FileQuery(f"SELECT {own} {rows}", rows, cells.typed.has_decimal_points)
        _copies[copy] = query, time.monotonic()
        _drop_old_copies()
    return query


def _drop_old_copies() -> None:
    for copy, (_, used) in list(_copies.items()):
        if time.monotonic() - used > _KEPT_SECONDS:
            del _copies[copy]
            copy.unlink(missing_ok=True)


@cache
def _folder() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="dbclust_", ignore_cleanup_errors=True)
