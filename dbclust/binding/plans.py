"""The SQL that a macro expands to."""

import re

from ..core.options import FILTER, SOURCE
from ..core.query import literal, quote, template
from ..pipeline.calls import Effect, Function
from ..source.names import catalog_query, split_name
from ..source.relation import filter_sql
from .request import Request
from .spool import sent_sql


def reads_source(function: Function) -> bool:
    """Whether the caller's statement reads the source. A writer reads it in its own transaction."""
    return function.has_source and function.effect is not Effect.WRITE


def macro_sql(function: Function, prefix: str) -> str:
    required = [quote(option.name) for option in function.required]
    optional = [quote(option.name) for option in function.options]
    return template(
        "macro",
        name=function.name,
        parameters=[*required, *(f"{name} := NULL" for name in optional)],
        arguments=[f"{name}: {name}" for name in required + optional] or ["'none': NULL"],
        function=literal(function.name),
        prefix=prefix,
        peek=template("peek", prefix=prefix) if reads_source(function) else "",
    )


def row_type_sql(function: Function) -> str:
    fields = ", ".join(f"{quote(name)} {kind}" for name, kind in function.columns.items())
    return f"STRUCT({fields})"


def failing_sql(message: str) -> str:
    """Fails while binding, with the bare message: an exception would add a traceback to it."""
    return f"FROM query(error({literal(message)}))"


def peeked_sql(reader: str, is_file: bool) -> str:
    """The source and one more column: its row id if it is a table, or else the outer text."""
    rows = f"SELECT *, rowid AS dbclust_row_id {f'FROM ({reader})' if is_file else reader}"
    return f"SELECT own.* FROM (SELECT '' AS rowid), LATERAL ({rows}) AS own"


def checksum_sql(reader: str) -> str:
    return f"SELECT sum(hash(rowid, *COLUMNS(*)))::VARCHAR {reader}"


def plan_sql(function: Function, request: Request, prefix: str, reader: str, refusal: str) -> str:
    fetch = f"{prefix}{function.name}"
    source, loading = "", "true"
    if request.columns:
        source, loading = _loading_sql(function, request, prefix, reader)
    if function.effect is Effect.ROWS:
        kept, names = function.layout(request.columns, request.settings)
        columns = [f"{column.sql} AS {quote(column.name)}" for column in kept]
        columns += [f"found.{quote(ours)} AS {quote(name)}" for ours, name in names.items()]
        output = template("source_rows", columns=columns, fetch=fetch)
    else:
        output = template("report_rows", fetch=fetch)
    return template(
        "call",
        prefix=prefix,
        request=literal(request.to_json()),
        catalog=f"({catalog_query(request.settings.required(SOURCE))})"
        if function.has_source
        else "NULL",
        refusal=refusal,
        source=source,
        loading=loading,
        output=output,
    )


def _loading_sql(function: Function, request: Request, prefix: str, reader: str) -> tuple[str, str]:
    """Only a table is scanned twice: a stream, or a volatile view, would not repeat its rows."""
    settings, columns = request.settings, request.columns
    names = ", ".join(column.sql for column in columns)
    key = "row_number() OVER () - 1"
    is_held = function.effect is Effect.ROWS and not request.is_table
    held = "MATERIALIZED" if is_held else "NOT MATERIALIZED"
    alias = quote(split_name(settings.required(SOURCE))[-1])
    source = (
        f"dbclust_source (row_key, chosen, {names}) AS {held} "
        f"(SELECT {key}, {filter_sql(settings[FILTER])}, * FROM ({reader}) AS {alias}),"
    )
    sent = ", ".join(f"{column.sql} := {sent_sql(column, settings)}" for column in columns)
    row = f"struct_pack(row_key, chosen, {sent})"
    opened = "dbclust_opened"
    if request.is_table and not settings[FILTER]:
        opened = f"(FROM {opened} WHERE NOT {prefix}shares(run, ({checksum_sql(reader)})))"
    loading = f"(SELECT count({prefix}load(run, {row})) >= 0 FROM dbclust_source, {opened})"
    return source, loading


def unseen_by_cursor_sql(predicate: str | None) -> str:
    """True if a filter names what a cursor lacks or sees otherwise: variables and TEMP objects."""
    if not predicate:
        return "false"
    if re.search(r"getvariable|\$\w", re.sub(r"'[^']*'", "", predicate), re.IGNORECASE):
        return "true"
    words = literal(" " + re.sub(r"\W+", " ", predicate.lower()) + " ")
    return (
        "EXISTS (FROM information_schema.tables WHERE table_catalog = 'temp' "
        f"AND contains({words}, "
        r"' ' || trim(regexp_replace(lower(table_name), '[^\pL\pN_]+', ' ', 'g')) || ' '))"
    )
