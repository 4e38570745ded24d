"""Passing every row of a source through Python, in Arrow batches, on all threads."""

from collections.abc import Callable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from ..core.rows import Array
from ..source.relation import Source

Found = TypeVar("Found")
Keys = Array | range  # a range where the keys follow each other, as a table's mostly do

_VALUES_PER_BATCH = 1 << 20  # 8 MB of doubles: a few such batches are in flight per thread
_MAX_ROWS_PER_BATCH = 1 << 15  # a column of it stays in the processor's cache


class Batch(NamedTuple, Generic[Found]):
    keys: Keys
    chosen: Array  # which rows take part
    found: Found  # for those rows


def stream(
    source: Source,
    values: Sequence[str],
    process: Callable[[list[pa.Array]], Found],
    *,
    values_per_row: int = 0,
    every_row: bool = True,
    order_by: Sequence[str] = (),
) -> Iterator[Batch[Found]]:
    """`process` gets the SQL expressions `values` of the rows that take part: perhaps of none.

    `values_per_row` counts the items of lists. Without `every_row`, the other rows are not read.
    """

    def run(batch: pa.RecordBatch) -> Batch[Found]:
        chosen = batch.column(1).to_numpy(zero_copy_only=False)
        taking_part = batch if chosen.all() else batch.filter(batch.column(1))
        return Batch(_compact(batch.column(0).to_numpy()), chosen, process(taking_part.columns[2:]))

    width = max(len(values), values_per_row) + 2
    size = max(min(_VALUES_PER_BATCH // width, _MAX_ROWS_PER_BATCH), 1)
    rows = source.relation if every_row else source.rows
    selected = ", ".join(f"{value} AS value{at}" for at, value in enumerate(values))
    order = f" ORDER BY {', '.join(order_by)}" if order_by else ""
    expected = -(-source.session.count(rows) // size)
    batches = source.session.batches(f"SELECT row_key, chosen, {selected} FROM {rows}{order}", size)
    yield from source.session.work.map(run, batches, expected)


def _compact(keys: Array) -> Keys:
    """Keys are distinct. A view would keep the whole batch alive."""
    if len(keys) and keys[-1] - keys[0] == len(keys) - 1 and (keys[1:] > keys[:-1]).all():
        return range(int(keys[0]), int(keys[-1]) + 1)
    return keys.copy()


def key_array(keys: Keys) -> Array:
    return np.arange(keys.start, keys.stop) if isinstance(keys, range) else keys


class Gathered:
    """Per-row arrays from a stream of every row, put in source order."""

    def __init__(self) -> None:
        self._keys: list[Keys] = []
        self._chosen: list[Array] = [np.empty(0, bool)]
        self._values: list[dict[str, Array]] = []

    def add(self, keys: Keys, chosen: Array, values: dict[str, Array]) -> None:
        self._keys += [keys] if len(keys) else []
        self._chosen.append(chosen)
        self._values.append(values)

    def finish(self) -> tuple[Array, dict[str, Array]]:
        """Per source row its place among the rows that took part, or -1; and those rows' values."""
        chosen = np.concatenate(self._chosen)
        names = dict.fromkeys(name for each in self._values for name in each)
        values = {name: self._joined(name) for name in names}
        self._values = [values]  # so that the pieces are freed
        if not self._is_in_order():
            keys = np.concatenate([key_array(each) for each in self._keys])
            order = np.argsort(keys[chosen])
            values = {name: column[order] for name, column in values.items()}
            chosen = chosen[np.argsort(keys)]
        if chosen.all():
            return np.arange(len(chosen), dtype=np.int32), values
        return np.where(chosen, np.cumsum(chosen, dtype=np.int32) - 1, -1), values

    def _joined(self, name: str) -> Array:
        """With zeros for a batch that lacks it, as one does whose groups do not give it."""
        like = next(each[name] for each in self._values if name in each)

        def zeros(values: dict[str, Array]) -> Array:
            return np.zeros((len(next(iter(values.values()))), *like.shape[1:]), like.dtype)

        return np.concatenate(
            [each[name] if name in each else zeros(each) for each in self._values]
        )

    def _is_in_order(self) -> bool:
        last = -1
        for keys in self._keys:
            if keys[0] <= last or not (isinstance(keys, range) or (keys[1:] > keys[:-1]).all()):
                return False
            last = keys[-1]
        return True
