"""SQLAlchemy: the functions on every pooled connection, and CALL inside its transactions."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, Engine, event
from sqlalchemy.engine.cursor import FullyBufferedCursorFetchStrategy
from sqlalchemy.orm import Session, scoped_session

from .. import session as native
from ..binding.installation import install_on
from ..binding.staging import called_writer, result_sql, staged_arguments
from ..errors import DbclustError
from ..python import run_function

_INSTALLED = "dbclust_installed"  # a key of the `info` that lives as long as a DuckDB connection


def install_on_engine(target: object) -> None:
    """Given a Connection or Session, on its engine."""
    engine = _engine(target)
    for name, listener in (
        ("checkout", _on_checkout),
        ("begin", _on_begin),  # for connections that are checked out already
        ("do_execute", _execute),
        ("do_execute_no_params", _execute_without_parameters),
    ):
        if not event.contains(engine, name, listener):
            event.listen(engine, name, listener)


@contextmanager
def borrowed(target: object) -> Iterator[native.Connection]:
    """The DuckDB connection, in the caller's transaction; an Engine gets one that commits."""
    engine = _engine(target)
    if isinstance(target, Session | scoped_session):
        if target.autoflush:
            target.flush()
        target = target.connection()
    if isinstance(target, Connection):
        if not target.in_transaction():
            target.begin()
        yield _unwrapped(target.connection.dbapi_connection)
    else:
        with engine.begin() as connection:
            yield _unwrapped(connection.connection.dbapi_connection)


def _engine(target: object) -> Engine:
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


def _unwrapped(dbapi_connection: Any) -> native.Connection:
    """Each dialect keeps DuckDB's connection under a private name of its own."""
    held = vars(dbapi_connection).values()
    return next(each for each in held if isinstance(each, native.Connection))


def _install_if_idle(dbapi_connection: Any, info: dict[str, Any]) -> None:
    con = _unwrapped(dbapi_connection)
    if _INSTALLED not in info and not native.in_transaction(con):
        install_on(con)
        info[_INSTALLED] = True


def _on_checkout(dbapi_connection: Any, record: Any, proxy: Any) -> None:
    _install_if_idle(dbapi_connection, record.info)


def _on_begin(connection: Connection) -> None:
    _install_if_idle(connection.connection.dbapi_connection, connection.info)


def _execute_without_parameters(cursor: Any, statement: str, context: Any) -> bool:
    return _execute(cursor, statement, None, context)


def _execute(cursor: Any, statement: str, parameters: Any, context: Any) -> bool:
    """Run a CALL that writes. False leaves any other statement to the dialect."""
    if not (function := called_writer(statement)):
        return False
    con = _unwrapped(context.root_connection.connection.dbapi_connection)
    if len(con.extract_statements(statement)) > 1:
        raise DbclustError(f"CALL {function.name} must be executed as a statement on its own.")
    if _INSTALLED not in context.root_connection.info:
        raise DbclustError(
            "This transaction began before dbclust.install(). Commit it, and CALL again."
        )
    given = staged_arguments(function, lambda: cursor.execute(statement, parameters))
    if given is not None:
        records = run_function(function, con, given).to_pylist()
        cursor.execute(result_sql(function, (list(record.values()) for record in records)))
        # All cursors share DuckDB's one result, which the next statement or COMMIT would replace.
        context.cursor_fetch_strategy = FullyBufferedCursorFetchStrategy(
            cursor, cursor.description, cursor.fetchall()
        )
    return True
