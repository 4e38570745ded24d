"""Clustering for mixed numeric and categorical tables, inside DuckDB."""

from collections.abc import Callable
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeVar

import duckdb

from .binding.installation import install_on
from .errors import DbclustError
from .functions import FUNCTIONS
from .methods import METHODS
from .python import twin
from .result import Result
from .version import __version__

__all__ = ["DbclustError", "Result", "__version__", "connect", "install"]
__all__ += list(FUNCTIONS)

_Target = TypeVar("_Target")


def install(con: _Target) -> _Target:
    """Add dbclust's SQL functions to a DuckDB connection. Nothing is stored in its database."""
    if not isinstance(con, duckdb.DuckDBPyConnection):
        raise DbclustError(f"install takes a DuckDB connection, not {type(con).__name__}.")
    install_on(con)
    return con


def connect(
    database: str | PathLike[str] = ":memory:", read_only: bool = False, **options: Any
) -> duckdb.DuckDBPyConnection:
    """`duckdb.connect`, with the SQL functions installed."""
    return install(duckdb.connect(str(database), read_only, **options))


globals().update({name: twin(each, METHODS.get(name)) for name, each in FUNCTIONS.items()})

if TYPE_CHECKING:

    def __getattr__(name: str) -> Callable[..., Any]: ...
