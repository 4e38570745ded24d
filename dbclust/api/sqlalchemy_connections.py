"""The DuckDB connection behind a SQLAlchemy Engine, Connection or Session."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, Engine
from sqlalchemy.orm import Session, scoped_session

from ..core import executor as native
from ..core.errors import DbclustError


@contextmanager
def borrowed(target: object) -> Iterator[native.Connection]:
    """The DuckDB connection, in the caller's transaction; an Engine gets one that commits."""
    engine = engine_of(target)
    if isinstance(target, Session | scoped_session):
        if target.autoflush:
            target.flush()
        target = target.connection()
    if isinstance(target, Connection):
        if not target.in_transaction():
            target.begin()
        yield unwrapped(target.connection.dbapi_connection)
    else:
        with engine.begin() as connection:
            yield unwrapped(connection.connection.dbapi_connection)


def engine_of(target: object) -> Engine:
    bind = target.get_bind() if isinstance(target, Session | scoped_session) else target
    if not isinstance(bind, Engine | Connection):
        raise DbclustError(
            f"Give a SQLAlchemy Engine, Connection or Session, not {type(target).__name__}."
        )
    if bind.dialect.name != "duckdb":
        raise DbclustError(
            f"This engine connects to {bind.dialect.name}, and dbclust runs inside DuckDB. ATTACH "
            "that database to DuckDB, or pass its rows as a frame."
        )
    return bind.engine


def unwrapped(dbapi_connection: Any) -> native.Connection:
    """Each dialect keeps DuckDB's connection under a private name of its own."""
    held = vars(dbapi_connection).values()
    return next(each for each in held if isinstance(each, native.Connection))
