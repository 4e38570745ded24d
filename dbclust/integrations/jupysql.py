"""JupySQL. It has no hooks, so two of its methods are wrapped.

It runs each statement on a new cursor, which lacks the macros. And it reads a result by running
its statement again, which must not repeat a write.
"""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from importlib.metadata import distribution
from types import SimpleNamespace
from typing import Any

from ..binding.installation import add_macros, installed_prefix
from ..binding.staging import called_writer, result_sql
from ..core.errors import DbclustError
from ..core.session import Connection, in_transaction


def adapt_jupysql() -> None:
    """Only in IPython. It imports JupySQL, since `%load_ext sql` may come later."""
    if "IPython" in sys.modules and sys.modules["IPython"].get_ipython():
        with suppress(ImportError):
            distribution("jupysql")  # other packages are called `sql` too
            _wrap_methods()


@cache
def _wrap_methods() -> None:
    from sql.connection import DBAPIConnection
    from sql.run.resultset import ResultSet

    DBAPIConnection.raw_execute = _with_macros(DBAPIConnection.raw_execute)
    ResultSet.__init__ = _with_repeatable_result(ResultSet.__init__)


def _with_macros(raw_execute: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(raw_execute)
    def execute(self: Any, query: str, *positional: Any, **named: Any) -> Any:
        con = self._connection
        if isinstance(con, Connection) and (prefix := installed_prefix(con)):
            if (function := called_writer(query)) and in_transaction(con):
                raise DbclustError(
                    "%sql runs outside this connection's open transaction, so a ROLLBACK would not "
                    f"undo the CALL. COMMIT first, or use dbclust.{function.name}(con, ...)."
                )
            cursor = con.cursor()
            add_macros(cursor, prefix)
            self._connection = SimpleNamespace(cursor=lambda: cursor, commit=con.commit)
        try:
            return raw_execute(self, query, *positional, **named)
        finally:
            self._connection = con

    return execute


def _with_repeatable_result(initialise: Callable[..., None]) -> Callable[..., None]:
    @wraps(initialise)
    def create(
        self: Any, result: Any, config: Any, statement: Any = None, conn: Any = None
    ) -> None:
        function = called_writer(statement or "")
        if function and _names(result) == list(function.columns):
            statement = result_sql(function, result.fetchall())
            result = conn.raw_execute(statement)
        initialise(self, result, config, statement, conn)

    return create


def _names(result: Any) -> list[str]:
    if hasattr(result, "keys"):  # SQLAlchemy's
        return list(result.keys()) if result.returns_rows else []
    return [column[0] for column in result.description or ()]
