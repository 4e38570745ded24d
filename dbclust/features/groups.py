"""The groups that `group_by` makes, and the keys that name them in models and results."""

from collections.abc import Sequence

from ..core.query import literal
from ..source.relation import Column, Source
from .readings import text_sql

GroupKey = tuple[str | None, ...]  # each group column's value as text; () without groups

_ZONED = "timestamp with time zone"


def group_columns(source: Source, names: Sequence[str] | None) -> list[Column]:
    return [source.column(name, "`group_by`") for name in names or ()]


def group_key_sql(column: Column) -> str:
    """A group column's value as text that casts back to it, whatever the session's settings."""
    if column.type_id == _ZONED:
        utc = f"make_timestamp(epoch_us({column.sql}))::VARCHAR || '+00'"
        return f"CASE WHEN isfinite({column.sql}) THEN {utc} ELSE {column.sql}::VARCHAR END"
    if column.type_id in ("float", "double"):
        return f"coalesce({text_sql(column)}, {column.sql}::VARCHAR)"  # NaN is not NULL
    return text_sql(column)


def list_groups(source: Source, names: Sequence[str] | None) -> list[GroupKey]:
    """The groups among the rows that take part, in the order of their values, NULL last."""
    columns = group_columns(source, names)
    if not columns:
        return [()]
    keys = ", ".join(map(group_key_sql, columns))
    order = ", ".join(f"min({column.sql}) ASC NULLS LAST" for column in columns)
    sql = f"SELECT {keys} FROM {source.rows} GROUP BY {keys} ORDER BY {order}, {keys}"
    return source.session.rows(sql)


def only_group(source: Source, names: Sequence[str] | None, key: GroupKey) -> Source:
    """The source narrowed to one group's rows."""
    return source.where(
        f"({group_key_sql(column)}) IS "
        + ("NULL" if text is None else f"NOT DISTINCT FROM {literal(text)}")
        for column, text in zip(group_columns(source, names), key, strict=True)
    )
