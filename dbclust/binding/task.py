"""What a SQL form does on its cursor: open the source as the caller sees it, and run."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import duckdb

from ..api.groups import groups_of_call
from ..core.errors import DbclustError, listed
from ..core.executor import Executor
from ..core.options import ENCODING, FILTER, SHEET, SOURCE
from ..core.output import Output
from ..core.query import literal, quote, template
from ..core.session import Session
from ..core.work import CancelledError
from ..pipeline.calls import Call, Effect
from ..pipeline.writing import require_writable
from ..source.file_queries import FileQuery
from ..source.files import check_file_options, is_file
from ..source.names import CatalogEntry, look_up
from ..source.opening import no_such_table, open_entry, open_file_query
from ..source.relation import Source, describe_columns
from .caller import Caller
from .plans import checksum_sql, table_sql
from .request import Request
from .spool import Spool


class Task:
    """It can be run again after it was stopped, since stopping undoes all of it."""

    def __init__(
        self, request: Request, caller: Caller, cursor: Executor, entry: CatalogEntry | None
    ) -> None:
        self._request, self._caller, self._cursor, self._entry = request, caller, cursor, entry
        self._function, self._settings = request.function, request.settings
        self.is_shared = False  # whether the cursor holds a snapshot with the caller's rows
        self.spool: Spool | None = None
        caller.lead(cursor)

    def share(self, may_have_edits: bool | None, checksum: str | None) -> None:
        """Read the table itself, not a copy, if the cursor sees the rows that the caller does.

        `may_have_edits` is None if the checksums need not be compared.
        """
        entry, cursor, request = self._entry, self._cursor, self._request
        if not (entry and entry.is_native_table and entry.database != "temp"):
            return
        cursor.rows("BEGIN")
        with suppress(duckdb.Error):  # only the caller sees the table, or what the filter names
            rows = cursor.relation(f"FROM {entry.sql}")
            query = checksum_sql(
                request, table_sql(request, f"FROM {entry.sql}"), str(may_have_edits)
            )
            is_alike = describe_columns(rows.columns, rows.types, None) == request.columns
            self.is_shared = is_alike and (
                may_have_edits is None or cursor.value(query) == checksum
            )
        if not self.is_shared:
            cursor.attempt("ROLLBACK")

    def prepare_for_rows(self) -> None:
        self.is_shared, self.spool = False, Spool(self._cursor, self._request.sent or ())

    def run(self, session: Session, await_commit: Callable[[], None]) -> Output:
        function, is_writing = self._function, self._function.effect is Effect.WRITE
        opener = self._writable_source if is_writing else self._readable_source
        call = Call(session, self._settings, self._caller.models(session), lambda: opener(session))
        if is_writing:
            self._checkpoint(session)
        output = None
        try:
            with function.transaction(session, self._settings):
                output = function.run(call)
                self._check_groups(call)
                if is_writing:
                    await_commit()
        except (CancelledError, duckdb.InterruptException):
            # A reader that is stopped as it ends may have made a file, so it must not run again.
            if is_writing or output is None:
                raise
        finally:
            if self.is_shared:  # or the snapshot would hold up checkpoints
                session.attempt("ROLLBACK")
        return output

    def _checkpoint(self, session: Session) -> None:
        """DuckDB cannot at our commit, since the caller's statement still reads the older rows."""
        database = self._entry.database if self._entry else self._caller.database
        for path, threshold in session.rows(
            template("checkpoint_threshold", name=literal(database))
        ):
            with suppress(OSError):
                if os.path.getsize(f"{path}.wal") >= threshold:
                    session.attempt(f"CHECKPOINT {quote(database)}")  # unless others are writing

    def _check_groups(self, call: Call) -> None:
        groups = groups_of_call(self._function, call)
        if groups and groups != self._request.groups:
            raise DbclustError(
                f"The result is by {listed(groups)}, which was not known when the statement was "
                "prepared. Run it again, or name them in group_by."
            )

    def _readable_source(self, session: Session) -> Source:
        entry, columns = self._entry, self._request.columns
        if entry and self.is_shared:
            return open_entry(session, entry, self._settings[FILTER])
        if self._request.file:
            return self._file_source(session, self._request.file)
        assert self.spool
        if entry:
            columns = tuple(
                replace(
                    each, comment=entry.comments.get(each.name, ""), is_key=each.name in entry.keys
                )
                for each in columns
            )
        name = entry.name if entry else self._settings.required(SOURCE)
        return Source(session, name, self.spool.relation(session), columns)

    def _file_source(self, session: Session, file: FileQuery) -> Source:
        source = open_file_query(session, self._settings.required(SOURCE), file, None)
        if not self.spool:
            return source
        first = session.value(f"SELECT coalesce(min(row_key), 0) FROM {source.relation}")
        keys = f"SELECT row_key + {first} FROM {self.spool.relation(session)} WHERE chosen"
        return source.where([f"row_key IN ({keys})"])

    def _writable_source(self, session: Session) -> Source:
        settings, function = self._settings, self._function
        name = settings.required(SOURCE)
        if self._entry is None and not is_file(name):
            missing = no_such_table(session, name)
            raise DbclustError(f"{missing} For a frame or a CTE, use {function.instead}.")
        entry = require_writable(self._entry, name, function.instead)
        check_file_options("", settings[ENCODING], settings[SHEET])
        if entry.database == "temp":
            raise DbclustError(
                f"{name} is a TEMP table, which CALL cannot reach. Use "
                f"dbclust.{function.name}(con, ...) in Python, or {function.instead}."
            )
        # Comments and keys are read only now: another writer may have had its turn meanwhile.
        current = look_up(session, entry.sql)
        if current is None:
            raise no_such_table(session, name)
        return open_entry(session, current, settings[FILTER])
