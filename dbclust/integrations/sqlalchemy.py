"""SQLAlchemy: the functions on every pooled connection, and CALL inside its transactions."""

from typing import Any

from sqlalchemy import Connection, event
from sqlalchemy.engine.cursor import FullyBufferedCursorFetchStrategy

from ..api.sqlalchemy_connections import engine_of, unwrapped
from ..binding.installation import install_on
from ..binding.staging import called_writer, run_staged
from ..core.errors import DbclustError
from ..core.executor import Executor

_INSTALLED = "dbclust_installed"  # a key of the `info` that lives as long as a DuckDB connection


def install_on_engine(target: object) -> None:
    """Given a Connection or Session, on its engine."""
    engine = engine_of(target)
    for name, listener in (
        ("checkout", _on_checkout),
        ("begin", _on_begin),  # for connections that are checked out already
        ("do_execute", _execute),
        ("do_execute_no_params", _execute_without_parameters),
    ):
        if not event.contains(engine, name, listener):
            event.listen(engine, name, listener)


def _install_if_idle(dbapi_connection: Any, info: dict[str, Any]) -> None:
    con = unwrapped(dbapi_connection)
    if _INSTALLED not in info and not Executor(con).in_transaction():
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
    con = unwrapped(context.root_connection.connection.dbapi_connection)
    if len(con.extract_statements(statement)) > 1:
        raise DbclustError(f"CALL {function.name} must be executed as a statement on its own.")
    if _INSTALLED not in context.root_connection.info:
        raise DbclustError(
            "This transaction began before dbclust.install(). Commit it, and CALL again."
        )
    if result := run_staged(function, con, lambda: cursor.execute(statement, parameters)):
        cursor.execute(result)
        # All cursors share DuckDB's one result, which the next statement or COMMIT would replace.
        context.cursor_fetch_strategy = FullyBufferedCursorFetchStrategy(
            cursor, cursor.description, cursor.fetchall()
        )
    return True
