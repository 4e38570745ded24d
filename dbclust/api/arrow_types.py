"""The user's own values as Arrow, unchanged.

DuckDB's usual export is what pandas and polars read best, but it changes a few types. Only columns
of those get DuckDB's extension types, which DuckDB reads back as they were.
"""

import re
from collections.abc import Mapping, Sequence

import pyarrow as pa

from ..core import defaults
from ..core.executor import Executor
from ..core.session import IS_DUCKDB_1

_CHANGED = re.compile(r"\b(UHUGEINT|TIME WITH TIME ZONE|BIT)\b")
_VARIANT = re.compile(r"^VARIANT\b|^(STRUCT|MAP|UNION)\(.*\bVARIANT\b")
_LOSSLESS = "arrow_lossless_conversion"


def exact_table(
    executor: Executor, values: Sequence[str], types: Mapping[str, str], rows: str, ours: pa.Table
) -> pa.Table:
    """SQL `values`, named and typed by `types`, in the order of `row_key`; then `ours`."""
    kinds = list(types.values())
    if IS_DUCKDB_1:  # it cannot export a VARIANT
        values = [
            f"{value}::JSON" if _VARIANT.search(kind) else value
            for value, kind in zip(values, kinds, strict=True)
        ]
    table = _in_order(executor, values, rows)
    if changed := [at for at, kind in enumerate(kinds) if _is_changed(table[at], kind)]:
        exact = _lossless(executor, [values[at] for at in changed], rows)
        for at, field, column in zip(changed, exact.schema, exact.columns, strict=True):
            table = table.set_column(at, field, column)
    # The fields stay, since their metadata is all that marks a GEOMETRY or a VARIANT.
    fields = [field.with_name(name) for field, name in zip(table.schema, types, strict=True)]
    return pa.table([*table.columns, *ours.columns], schema=pa.schema([*fields, *ours.schema]))


def _in_order(executor: Executor, values: Sequence[str], rows: str) -> pa.Table:
    selected = ["row_key", *(f"{value} AS value{at}" for at, value in enumerate(values))]
    table = executor.arrow(f"SELECT {', '.join(selected)} FROM {rows}")
    keys = table["row_key"].to_numpy()
    return (table.sort_by("row_key") if (keys[1:] < keys[:-1]).any() else table).remove_column(0)


def _is_changed(column: pa.ChunkedArray, kind: str) -> bool:
    if _CHANGED.search(kind):
        return True
    try:
        if "HUGEINT" in kind:  # it comes as a decimal, which has room for 38 of its 39 digits
            column.validate(full=True)
    except pa.ArrowInvalid:
        return True
    return False


def _lossless(executor: Executor, values: Sequence[str], rows: str) -> pa.Table:
    if defaults.is_locked(executor, _LOSSLESS):
        return _in_order(executor, [f"{value}::VARCHAR" for value in values], rows)
    defaults.apply(executor, {_LOSSLESS: True})
    try:
        return _in_order(executor, values, rows)
    finally:
        defaults.restore(executor, {_LOSSLESS: False})
