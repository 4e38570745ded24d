"""Clustering for mixed numeric and categorical tables, inside DuckDB."""

from collections.abc import Callable
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeVar

import duckdb

from .api.python import twin
from .api.result import Result
from .binding.installation import install_on
from .core.errors import DbclustError
from .core.optional import is_from
from .core.version import __version__
from .functions.registry import FUNCTIONS
from .integrations.jupysql import adapt_jupysql
from .methods import METHODS

__all__ = ["METHODS", "DbclustError", "Result", "__version__", "connect", "install"]
__all__ += list(FUNCTIONS)

_Target = TypeVar("_Target")


def install(con: _Target) -> _Target:
    """Add dbclust's SQL functions to a DuckDB connection, or to all of a SQLAlchemy engine's.

    Nothing is stored in the database.
    """
    if isinstance(con, duckdb.DuckDBPyConnection):
        install_on(con)
    elif is_from(con, "sqlalchemy"):
        from .integrations.sqlalchemy import install_on_engine

        install_on_engine(con)
    else:
        raise DbclustError(
            f"install takes a DuckDB connection or a SQLAlchemy engine, not {type(con).__name__}."
        )
    adapt_jupysql()
    return con


def connect(
    database: str | PathLike[str] = ":memory:", read_only: bool = False, **options: Any
) -> duckdb.DuckDBPyConnection:
    """`duckdb.connect`, with the SQL functions installed."""
    return install(duckdb.connect(str(database), read_only, **options))


globals().update({name: twin(each, METHODS.get(name)) for name, each in FUNCTIONS.items()})

if TYPE_CHECKING:

    def __getattr__(name: str) -> Callable[..., Any]: ...
