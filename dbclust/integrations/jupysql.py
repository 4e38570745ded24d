"""JupySQL. It has no hooks, so two of its methods are wrapped.

It runs each statement on a new cursor, which lacks the macros. And it reads a result by running
its statement again, which must not repeat a write.
"""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial, wraps
from importlib.metadata import distribution
from types import SimpleNamespace
from typing import Any

from ..binding.installation import install_on, is_installed
from ..binding.staging import called_writer, last_result, run_staged
from ..core.errors import DbclustError
from ..core.executor import Connection, Executor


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
        if not (isinstance(con, Connection) and is_installed(con)):
            return raw_execute(self, query, *positional, **named)
        function = called_writer(query)
        if function and Executor(con).in_transaction():
            raise DbclustError(
                "%sql runs outside this connection's open transaction, so a ROLLBACK would not "
                f"undo the CALL. COMMIT first, or use dbclust.{function.name}(con, ...)."
            )
        cursor = con.cursor()
        install_on(cursor)
        self._connection = SimpleNamespace(cursor=lambda: cursor, commit=con.commit)
        run = partial(raw_execute, self, query, *positional, **named)
        try:
            if not function:
                return run()
            result = run_staged(function, cursor, run)
            return raw_execute(self, result) if result else cursor
        finally:
            self._connection = con

    return execute


def _with_repeatable_result(initialise: Callable[..., None]) -> Callable[..., None]:
    @wraps(initialise)
    def create(
        self: Any, result: Any, config: Any, statement: Any = None, conn: Any = None
    ) -> None:
        if called_writer(statement or "") and (repeatable := last_result.get()):
            last_result.set(None)
            statement = repeatable
        initialise(self, result, config, statement, conn)

    return create
