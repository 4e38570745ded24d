"""The SQL that a macro expands to."""

import re
from dataclasses import dataclass

from ..api.groups import Groups, group_values_sql
from ..core import defaults
from ..core.builtins import qualify_builtins
from ..core.options import FILTER, SOURCE
from ..core.query import literal, quote, template
from ..pipeline.calls import GROUP, Effect, Function, free_names
from ..source.names import catalog_query, split_name
from ..source.relation import filter_sql
from .caller import caller_sql
from .macros import fetcher_name
from .request import Request
from .spool import sent_sql

# The branches of the statement's two waits: for a job on the table itself, and for one on a copy.
SHARED_BRANCHES, FINAL_BRANCHES = (0, 1), (2, 3)


def failing_sql(message: str) -> str:
    """Fails while binding, with the bare message: an exception would add a traceback to it."""
    return qualify_builtins(f"FROM query(error({literal(message)}))")


def peeked_sql(reader: str, is_file: bool) -> str:
    """The source and one more column: its row id if it is a table, or else the outer text."""
    rows = f"SELECT *, rowid AS dbclust_row_id {f'FROM ({reader})' if is_file else reader}"
    return qualify_builtins(f"SELECT own.* FROM (SELECT '' AS rowid), LATERAL ({rows}) AS own")


def source_sql(request: Request, reader: str, key: str, chosen: str) -> str:
    """The source with the columns of `Source.relation`."""
    names = ", ".join(column.sql for column in request.columns)
    if not request.is_table:
        reader = f"FROM ({reader}) AS {quote(split_name(request.settings.required(SOURCE))[-1])}"
    return f"FROM (SELECT {key}, {chosen}, * {reader}) AS dbclust_rows(row_key, chosen, {names})"


def table_sql(request: Request, reader: str) -> str:
    return f"({source_sql(request, reader, 'rowid', filter_sql(request.settings[FILTER]))})"


def checksum_sql(request: Request, rows: str, may_have_edits: str) -> str:
    """DuckDB's hash misses 1 in 256 of some small edits of a text, but not once it is shifted.

    That costs three times as much, so it is kept for a caller that may have uncommitted edits.
    """
    columns = request.columns
    texts = (each.sql for each in columns if re.search("VARCHAR|JSON|BLOB", each.type))
    return template(
        "checksum",
        values=["row_key", "chosen", *(column.sql for column in columns)],
        shifted=["row_key", *(f"concat('....', {text}::VARCHAR)" for text in texts)],
        may_have_edits=may_have_edits,
        rows=rows,
    )


@dataclass(frozen=True)
class Plan:
    request: Request
    prefix: str
    reader: str  # the source's rows, if the statement reads them

    def sql(self, refusal: str = "NULL", is_autocommit: str = "false") -> str:
        request, prefix = self.request, self.prefix
        function, settings = request.function, request.settings
        catalog = "NULL"
        if function.has_source:
            # A writer reads comments and keys in its own transaction.
            catalog = f"({catalog_query(settings.required(SOURCE), bool(self.reader))})"
        sql = template(
            "call",
            prefix=prefix,
            request=literal(request.to_json()),
            caller=caller_sql("TimeZone", *(defaults.MEANING if settings[FILTER] else ())),
            catalog=catalog,
            refusal=refusal,
            steps=self._steps(is_autocommit),
            loading=self._loading(),
            wait=self._wait("loaded", FINAL_BRANCHES),
            output=self._output(),
        )
        return qualify_builtins(sql)

    def _wait(self, step: str, branches: tuple[int, int]) -> str:
        first, second = branches
        return template("wait", prefix=self.prefix, step=step, first=first, second=second)

    def _steps(self, is_autocommit: str) -> str:
        """Only a table is scanned twice: a stream or a volatile view would not repeat its rows."""
        request, prefix = self.request, self.prefix
        if request.is_table:
            rows = f"{table_sql(request, self.reader)}, {prefix}unsure"
            is_report = request.function.effect is Effect.REPORT
            return template(
                "share",
                must_match=str(not is_report or bool(request.settings[FILTER])),
                prefix=prefix,
                is_autocommit=is_autocommit,
                checksum=checksum_sql(request, rows, "may_have_edits"),
                wait=self._wait("shared", SHARED_BRANCHES),
            )
        if not self.reader:
            return ""
        is_held = request.function.effect is Effect.ROWS and request.sent is not None
        held = "MATERIALIZED" if is_held else "NOT MATERIALIZED"
        return f"{prefix}source AS {held} ({self._numbered(request.settings[FILTER])}),"

    def _numbered(self, predicate: str | None) -> str:
        key = "row_number() OVER () - 1"
        return source_sql(self.request, self.reader, key, filter_sql(predicate))

    def _loading(self) -> str:
        request, prefix = self.request, self.prefix
        if request.sent is None:
            return "true"
        rows = f"{prefix}source, {prefix}started"
        if request.is_table:
            rows = f"{table_sql(request, self.reader)}, {prefix}unshared"
        sent = (f"{each.sql} := {sent_sql(each, request)}" for each in request.sent)
        row = f"struct_pack({', '.join(['row_key', 'chosen', *sent])})"
        return f"(SELECT count({prefix}load(run, {row})) >= 0 FROM {rows})"

    def _output(self) -> str:
        request, function = self.request, self.request.function
        parts = {"prefix": self.prefix, "fetch": fetcher_name(function)}
        if function.effect is not Effect.ROWS:
            columns = report_columns_sql(function, request.groups)
            return template("report_rows", columns=columns, **parts)
        kept, names = function.layout(request.columns, request.settings)
        columns = _columns_sql({column.name: column.sql for column in kept}, names)
        source = f"({self._numbered(None)})" if request.is_table else f"{self.prefix}source"
        return template("source_rows", columns=columns, source=source, **parts)


def report_columns_sql(function: Function, groups: Groups) -> list[str]:
    """From `found`, a row as it is served."""
    values = group_values_sql(groups, f"struct_extract(found, '{GROUP}')")
    own = dict(zip(groups, values, strict=True))
    return _columns_sql(own, free_names(function.columns, own))


def _columns_sql(own: dict[str, str], names: dict[str, str]) -> list[str]:
    ours = {name: f"struct_extract(found, {literal(field)})" for field, name in names.items()}
    return [f"{value} AS {quote(name)}" for name, value in (own | ours).items()]
