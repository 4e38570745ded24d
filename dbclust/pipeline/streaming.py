"""Passing every row of a source through Python, in Arrow batches, on all threads."""

from collections.abc import Callable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from ..core.rows import Array
from ..source.relation import Source

Found = TypeVar("Found")

_VALUES_PER_BATCH = 1 << 20
_MAX_ROWS_PER_BATCH = 1 << 15


class Batch(NamedTuple, Generic[Found]):
    keys: Array
    chosen: Array  # which rows take part
    found: Found  # for those rows


def stream(
    source: Source, values: Sequence[str], process: Callable[[list[pa.Array]], Found]
) -> Iterator[Batch[Found]]:
    """`process` gets the SQL expressions `values` of the rows that take part: perhaps of none."""

    def run(batch: pa.RecordBatch) -> Batch[Found]:
        chosen = batch.column(1).to_numpy(zero_copy_only=False)
        taking_part = batch if chosen.all() else batch.filter(batch.column(1))
        keys = batch.column(0).to_numpy().copy()  # a view would keep the whole batch alive
        return Batch(keys, chosen, process(taking_part.columns[2:]))

    size = min(_VALUES_PER_BATCH // (len(values) + 2), _MAX_ROWS_PER_BATCH)
    selected = ", ".join(f"{value} AS value{at}" for at, value in enumerate(values))
    sql = f"SELECT row_key, chosen, {selected} FROM {source.relation}"
    expected = -(-source.row_count // size)
    yield from source.session.work.map(run, source.session.batches(sql, size), expected)


class Gathered:
    """Per-row arrays from a stream, put in source order."""

    def __init__(self) -> None:
        self._keys: list[Array] = [np.empty(0, np.int64)]
        self._chosen: list[Array] = [np.empty(0, bool)]
        self._parts: dict[str, list[Array]] = {}

    def add(self, keys: Array, chosen: Array, values: dict[str, Array]) -> None:
        self._keys.append(keys)
        self._chosen.append(chosen)
        for name, part in values.items():
            self._parts.setdefault(name, []).append(part)

    def finish(self) -> tuple[Array, dict[str, Array]]:
        """Per source row its place among the rows that took part, or -1; and those rows' values."""
        keys, chosen = np.concatenate(self._keys), np.concatenate(self._chosen)
        values = {name: np.concatenate(parts) for name, parts in self._parts.items()}
        if (keys[1:] < keys[:-1]).any():  # preserve_insertion_order is off
            order = np.argsort(keys[chosen])
            values = {name: column[order] for name, column in values.items()}
            chosen = chosen[np.argsort(keys)]
        return np.where(chosen, np.cumsum(chosen, dtype=np.int32) - 1, -1), values
