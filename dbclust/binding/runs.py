"""The Python functions that a macro calls while it runs. They know a run by its number."""

import threading
import time
from itertools import count
from typing import Any

import pyarrow as pa

from ..core.errors import DbclustError
from ..core.session import Connection
from .request import Request
from .run import Run

_FORGOTTEN_SECONDS = 600


class Runs:
    def __init__(self, con: Connection) -> None:
        self._side = con.cursor()
        self._guard = threading.Lock()
        self._runs: dict[int, tuple[Run, int, int]] = {}  # with its connection and query
        self._numbers = count(1)

    def open(
        self, request: str, catalog: str | None, refusal: str | None, connection: int, query: int
    ) -> int:
        self._forget(connection, query)
        with self._guard:
            # Through a cursor that is dropped at once, so that closing the connection does not
            # reach this one: after an interrupt, its job may still be stopping.
            cursor, number = self._side.cursor().cursor(), next(self._numbers)
        run = Run(Request.from_json(request), cursor, catalog, refusal)
        self._runs[number] = run, connection, query
        return number

    def _forget(self, connection: int, query: int) -> None:
        """Drop the runs of statements that were interrupted, failed, or not read to the end."""
        for number, (run, its_connection, its_query) in list(self._runs.items()):
            is_over = its_connection == connection and its_query != query
            is_old = time.monotonic() - run.last_used > _FORGOTTEN_SECONDS
            if (is_over or is_old) and self._runs.pop(number, None) is not None:
                run.close()

    def _run(self, number: int) -> Run:
        if number not in self._runs:
            raise DbclustError("This result was left unread for too long. Run the query again.")
        run = self._runs[number][0]
        run.last_used = time.monotonic()
        return run

    def shares(self, number: int, checksum: str | None) -> bool:
        return self._run(number).shares_table(checksum)

    def load(self, number: pa.Array, rows: pa.Array) -> pa.Array:
        spool = self._run(number[0].as_py()).spool
        assert spool
        spool.add(pa.Table.from_struct_array(rows))
        return rows.is_valid()

    def poll(self, number: pa.Array, branch: pa.Array) -> pa.Array:
        """The run's number once the wait is over, and until then 0."""
        is_over = self._run(number[0].as_py()).poll(branch[0].as_py())
        return number if is_over else pa.repeat(0, len(number))

    def finish(self, number: int) -> dict[str, Any]:
        run = self._run(number)
        try:
            size, failure = run.finish()
        finally:
            run.close()
        if not size:
            self._runs.pop(number, None)
        return {"size": size, "failure": failure}

    def serve(self, number: pa.Array, rows: pa.Array) -> pa.Array:
        found, is_last = self._run(number[0].as_py()).serve(rows.to_numpy())
        if is_last:
            self._runs.pop(number[0].as_py(), None)
        return found
