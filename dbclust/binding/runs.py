"""The Python functions that a macro calls while it runs. They know a run by its number.

A run is dropped only once its statement is certainly over, however long that takes: its last row
was served, its connection has begun another of our statements or has closed, or its host is gone.
"""

from itertools import count
from typing import Any, NamedTuple

import pyarrow as pa

from ..core.errors import DbclustError
from .caller import Caller
from .host import host_called
from .request import Request
from .run import Run


class _Statement(NamedTuple):
    prefix: str
    connection: int
    query: int


_runs: dict[int, tuple[Run, _Statement]] = {}
_numbers = count(1)


def start(
    prefix: str,
    request: str,
    caller: str,
    catalog: str | None,
    refusal: str | None,
    connection: int,
    query: int,
) -> int:
    forget(prefix, connection, but=query)
    cursor, number = host_called(prefix).cursor(), next(_numbers)
    run = Run(Request.from_json(request), Caller.from_json(caller), cursor, catalog, refusal)
    _runs[number] = run, _Statement(prefix, connection, query)
    return number


def forget(prefix: str, connection: int | None = None, but: int | None = None) -> None:
    """Drop a host's runs, or one connection's. Finalizers call this, so it never waits."""
    for number, (run, its) in _runs.copy().items():
        if its.prefix == prefix and connection in (None, its.connection) and its.query != but:
            _runs.pop(number, None)
            run.cancel()


def _run(number: int) -> Run:
    if found := _runs.get(number):
        return found[0]
    raise DbclustError("This result's connection has closed. Run the query again.")


def share(number: int, may_have_edits: bool | None, checksum: str | None) -> bool:
    _run(number).share(may_have_edits, checksum)
    return True


def needs_rows(number: int) -> bool:
    return _run(number).needs_rows()


def load(number: pa.Array, rows: pa.Array) -> pa.Array:
    _run(number[0].as_py()).load(pa.Table.from_struct_array(rows))
    return rows.is_valid()


def poll(number: pa.Array, branch: pa.Array) -> pa.Array:
    """The run's number once the wait is over, and until then 0."""
    is_over = _run(number[0].as_py()).poll(branch[0].as_py())
    return number if is_over else pa.repeat(0, len(number))


def finish(number: int) -> dict[str, Any]:
    run = _run(number)
    try:
        size, failure = run.finish()
    finally:
        run.close()
    if not size:
        _runs.pop(number, None)
    return {"size": size, "failure": failure}


def serve(number: pa.Array, rows: pa.Array) -> pa.Array:
    found, is_last = _run(number[0].as_py()).serve(rows.to_numpy())
    if is_last:
        _runs.pop(number[0].as_py(), None)
    return found
