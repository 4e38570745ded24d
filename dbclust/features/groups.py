"""The groups that `group_by` makes, and the keys that name them in models and results."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest

import numpy as np
import pyarrow as pa

from ..core.errors import DbclustError
from ..core.query import literal
from ..core.rows import Array
from ..source.relation import Column, Source
from .readings import text_sql

GroupKey = tuple[str | None, ...]  # each group column's value as text; () without groups

_ZONED = "timestamp with time zone"
# The types whose values a column of another type may spell differently. A type comes from a
# model's file and goes into SQL, so only these exact words pass.
_CONVERTIBLE = re.compile(
    r"BOOLEAN|DATE|TIME|TIMESTAMP(_S|_MS|_NS| WITH TIME ZONE)?|UUID|FLOAT|DOUBLE"
    r"|DECIMAL\(\d+,\d+\)|U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)"
)


def group_columns(source: Source, names: Sequence[str] | None) -> list[Column]:
    columns = [source.column(name, "`group_by`") for name in names or ()]
    if len(set(columns)) < len(columns):
        raise DbclustError(f"group_by names a column twice in {names}. Name each once.")
    return columns


def group_key_sql(column: Column) -> str:
    """A group column's value as text that casts back to it, whatever the session's settings."""
    if column.type_id == _ZONED:
        utc = f"make_timestamp(epoch_us({column.sql}))::VARCHAR || '+00'"
        return f"CASE WHEN isfinite({column.sql}) THEN {utc} ELSE {column.sql}::VARCHAR END"
    if column.type_id in ("float", "double"):
        return f"coalesce({text_sql(column)}, {column.sql}::VARCHAR)"  # NaN is not NULL
    return text_sql(column)


def group_keys_sql(
    source: Source, names: Sequence[str] | None, fitted_types: Sequence[str] = ()
) -> list[str]:
    """The keys as a fit on columns of those types spelt them: a file's '1.0' is its group 1."""
    pairs = zip_longest(group_columns(source, names), fitted_types)
    return [_key_as(column, kind or column.type) for column, kind in pairs]


def _key_as(column: Column, kind: str) -> str:
    own = group_key_sql(column)
    if kind == column.type or not _CONVERTIBLE.fullmatch(kind):
        return own
    value = f"try_cast({own} AS {kind})"
    family = kind.partition("(")[0].lower()
    key = group_key_sql(replace(column, type=kind, type_id=family, sql=value))
    # A cast that rounds must not put a new group into a known one.
    wide = "TIMESTAMP" if kind == "DATE" else "DOUBLE"
    is_exact = f"try_cast({own} AS {wide}) = try_cast({value} AS {wide})"
    if kind in ("FLOAT", "BOOLEAN", "TIME", "UUID") or kind.startswith("TIMESTAMP"):
        is_exact = f"{value} IS NOT NULL"
    return f"CASE WHEN {is_exact} THEN {key} ELSE {own} END"


def or_in_groups_sql(condition: str, keys_sql: Sequence[str], keys: Collection[GroupKey]) -> str:
    """`condition`, which the rows of these groups need not meet."""
    if not keys:
        return condition
    # Each value follows its length, so that no two keys join to one text.
    joined = " || ".join(f"coalesce(strlen({each}) || ':' || ({each}), '-')" for each in keys_sql)
    texts = (
        "".join("-" if value is None else f"{len(value.encode())}:{value}" for value in key)
        for key in keys
    )
    return f"(({condition}) OR {joined} IN ({', '.join(map(literal, texts))}))"


def group_text(key: GroupKey) -> str:
    return ", ".join("NULL" if value is None else value for value in key)


def count_groups(source: Source, names: Sequence[str] | None) -> dict[GroupKey, int]:
    """The rows that take part in each group, in the order of the groups' values, NULL last."""
    columns = group_columns(source, names)
    if not columns:
        return {(): source.row_count}
    keys = ", ".join(map(group_key_sql, columns))
    order = ", ".join(f"min({column.sql}) ASC NULLS LAST" for column in columns)
    sql = f"SELECT count(*), {keys} FROM {source.rows} GROUP BY {keys} ORDER BY {order}, {keys}"
    return {tuple(key): rows for rows, *key in source.session.rows(sql)}


def list_groups(source: Source, names: Sequence[str] | None) -> list[GroupKey]:
    return list(count_groups(source, names))


def split_groups(keys: Sequence[pa.Array]) -> tuple[Array | None, list[tuple[GroupKey, slice]]]:
    """An order of the rows that brings each group together (None if they are), and its spans."""
    count = len(keys[0])
    if not count:
        return None, []
    # Dictionaries number values as they first appear, so sorted rows give rising numbers.
    numbers = np.zeros(count, np.int64)
    for at, texts in enumerate(keys):
        places = texts.dictionary_encode(null_encoding="encode").indices.to_numpy()
        numbers = numbers * count + places
        if at:
            numbers = pa.array(numbers).dictionary_encode().indices.to_numpy().astype(np.int64)
    order = None
    if (numbers[1:] < numbers[:-1]).any():
        order = np.argsort(numbers.astype(np.min_scalar_type(count)), kind="stable")
    edges = np.r_[0, np.cumsum(np.bincount(numbers))]
    firsts = edges[:-1] if order is None else order[edges[:-1]]
    found = zip(*(texts.take(firsts).to_pylist() for texts in keys), strict=True)
    spans = (slice(*span) for span in pairwise(edges.tolist()))
    return order, list(zip(found, spans, strict=True))
