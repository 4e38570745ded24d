"""A function's result, served by rows so that a large one is never built whole."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from .rows import Array

# The types that results have, as SQL spells them.
ARROW_TYPES = {
    "BOOLEAN": pa.bool_(),
    "INTEGER": pa.int32(),
    "BIGINT": pa.int64(),
    "DOUBLE": pa.float64(),
    "VARCHAR": pa.string(),
    "TIMESTAMP": pa.timestamp("us"),
    "DOUBLE[]": pa.list_(pa.float64()),
    "VARCHAR[]": pa.list_(pa.string()),
    "MAP(VARCHAR, VARCHAR)": pa.map_(pa.string(), pa.string()),
}


class Output(NamedTuple):
    """A result, by rows: `take` gives the values of its columns at some row numbers."""

    size: int
    take: Callable[[Array], Mapping[str, Any]]

    @classmethod
    def of(cls, columns: Mapping[str, Any]) -> "Output":
        def take(rows: Array) -> dict[str, Any]:
            return {
                name: values[rows]
                if isinstance(values, np.ndarray)
                else [values[at] for at in rows]
                for name, values in columns.items()
            }

        return cls(len(next(iter(columns.values()))), take)

    @classmethod
    def of_records(cls, records: list[dict[str, Any]]) -> "Output":
        return cls(
            len(records),
            lambda rows: {name: [records[at][name] for at in rows] for name in records[0]},
        )

    @classmethod
    def per_row(cls, places: Array, take: Callable[[Array], Mapping[str, Any]]) -> "Output":
        """For every source row, from `take` over those that took part; NULL for the others."""

        def spread(rows: Array) -> Mapping[str, Any]:
            at = places[rows]
            is_absent = at < 0
            if not is_absent.any():
                return take(at)
            order = pa.array(np.cumsum(~is_absent) - 1, mask=is_absent)
            return {
                name: _to_arrow(each).take(order) for name, each in take(at[~is_absent]).items()
            }

        return cls(len(places), spread)

    def arrow(
        self, columns: Mapping[str, str], rows: Array | None = None, optional: str = ""
    ) -> pa.StructArray:
        """The column `optional` is NULL if this output lacks it."""
        rows = np.arange(self.size) if rows is None else rows
        values = self.take(rows) if len(rows) else dict.fromkeys(columns, ())
        values = {optional: pa.nulls(len(rows)), **values}
        arrays = [_to_arrow(values[name], ARROW_TYPES[kind]) for name, kind in columns.items()]
        return pa.StructArray.from_arrays(arrays, list(columns))

    def table(self, columns: Mapping[str, str]) -> pa.Table:
        return pa.table(self.arrow(columns).flatten(), list(columns))


def _to_arrow(values: Any, kind: pa.DataType | None = None) -> pa.Array:
    if isinstance(values, pa.Array):
        return values if kind is None else values.cast(kind)
    if isinstance(values, np.ndarray) and values.ndim == 2:
        offsets = np.arange(len(values) + 1, dtype=np.int32) * values.shape[1]
        return _to_arrow(pa.ListArray.from_arrays(offsets, values.ravel()), kind)
    return pa.array(values, kind)
