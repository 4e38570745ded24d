"""The user's own values as Arrow, unchanged.

DuckDB's usual export is what pandas and polars read best, but it changes a few types. Only columns
of those get DuckDB's extension types, which DuckDB reads back as they were.
"""

import re
from collections.abc import Sequence

import pyarrow as pa

from ..core import defaults
from ..core.executor import Executor

_CHANGED = re.compile(r"\b(UHUGEINT|TIME WITH TIME ZONE|BIT)\b")
_LOSSLESS = "arrow_lossless_conversion"


def exact_columns(
    executor: Executor, values: Sequence[str], types: Sequence[str], rows: str
) -> list[pa.ChunkedArray]:
    """`values` are SQL expressions of those `types`. The order is that of `row_key` in `rows`."""
    columns = _in_order(executor, values, rows)
    changed = [at for at, kind in enumerate(types) if _is_changed(columns[at], kind)]
    if changed:
        exact = _lossless(executor, [values[at] for at in changed], rows)
        for at, column in zip(changed, exact, strict=True):
            columns[at] = column
    return columns


def _in_order(executor: Executor, values: Sequence[str], rows: str) -> list[pa.ChunkedArray]:
    selected = ["row_key", *(f"{value} AS value{at}" for at, value in enumerate(values))]
    table = executor.arrow(f"SELECT {', '.join(selected)} FROM {rows}")
    keys = table["row_key"].to_numpy()
    return list((table.sort_by("row_key") if (keys[1:] < keys[:-1]).any() else table).columns[1:])


def _is_changed(column: pa.ChunkedArray, kind: str) -> bool:
    if _CHANGED.search(kind):
        return True
    try:
        if "HUGEINT" in kind:  # it comes as a decimal, which has room for 38 of its 39 digits
            column.validate(full=True)
    except pa.ArrowInvalid:
        return True
    return False


def _lossless(executor: Executor, values: Sequence[str], rows: str) -> list[pa.ChunkedArray]:
    if defaults.is_locked(executor, _LOSSLESS):
        return _in_order(executor, [f"{value}::VARCHAR" for value in values], rows)
    defaults.apply(executor, {_LOSSLESS: True})
    try:
        return _in_order(executor, values, rows)
    finally:
        defaults.restore(executor, {_LOSSLESS: False})
