"""Clustering for mixed numeric and categorical tables, inside DuckDB."""

from os import PathLike
from typing import TYPE_CHECKING, Any, TypeVar

import duckdb

from .api.functions import *  # noqa: F403
from .api.plots import plot_sweep as plot_sweep
from .api.result import Result as Result
from .binding.installation import install_on
from .core.errors import DbclustError as DbclustError
from .core.optional import is_from
from .core.version import __version__ as __version__
from .functions.registry import FUNCTIONS as FUNCTIONS
from .integrations.jupysql import adapt_jupysql
from .methods import METHODS as METHODS

if not TYPE_CHECKING:  # a type checker cannot follow a computed list, and would hide the functions
    __all__ = ["METHODS", "DbclustError", "Result", "__version__", "connect", "install"]
    __all__ += ["plot_sweep", *FUNCTIONS]

_Target = TypeVar("_Target")


def install(con: _Target) -> _Target:
    """Add dbclust's SQL functions to a connection. Nothing is stored in the database.

    Parameters
    ----------
    con
        A DuckDB connection or cursor, or a SQLAlchemy engine for all of its connections.

    Returns
    -------
    con
        The same object.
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
    """`duckdb.connect`, with the SQL functions installed.

    Parameters
    ----------
    database
        A database file; by default a database in memory.
    read_only
        Open it for reading only.
    **options
        Passed to `duckdb.connect`, such as `config`.

    Returns
    -------
    duckdb.DuckDBPyConnection
        An ordinary connection.
    """
    return install(duckdb.connect(str(database), read_only, **options))
