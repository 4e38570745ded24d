"""The DuckDB that a task opens on its worker."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Self

import duckdb
from distributed import get_worker

from ..core.errors import DbclustError
from ..core.executor import Connection, Executor, unique_name
from ..core.query import literal
from ..core.version import __version__

_SHARE_OF_MEMORY = 0.5  # the rest is for the results that Dask holds


@contextmanager
def worker_database() -> Iterator[Connection]:
    """On one thread: Dask runs tasks side by side, and rows then keep the order of their file."""
    worker = get_worker()
    spill = Path(worker.local_directory) / unique_name()
    config: dict[str, str | bool | int | float | list[str]] = {"temp_directory": str(spill)}
    if limit := worker.memory_manager.memory_limit:
        config["memory_limit"] = f"{int(limit * _SHARE_OF_MEMORY / worker.state.nthreads)}B"
    with duckdb.connect(config=config | {"threads": 1}) as con:
        Executor(con).rows("SET enable_progress_bar = false")
        yield con


def _versions() -> str:
    return f"dbclust {__version__} and DuckDB {duckdb.__version__}"


class Environment(NamedTuple):
    """What every machine must agree on, for equal rows to have equal hashes and filters."""

    versions: str
    time_zone: str

    @classmethod
    def of(cls, con: Connection) -> Self:
        return cls(_versions(), Executor(con).value("SELECT current_setting('TimeZone')"))

    def impose(self, con: Connection) -> None:
        if self.versions != _versions():
            raise DbclustError(
                f"A worker has {_versions()}, but the client has {self.versions}. "
                "Install the same versions on both."
            )
        Executor(con).rows(f"SET TimeZone = {literal(self.time_zone)}")
