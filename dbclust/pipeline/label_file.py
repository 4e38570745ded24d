"""Where labels wait between the label pass and the write, as their ids depend on final sizes."""

from collections.abc import Iterator
from contextlib import ExitStack
from tempfile import SpooledTemporaryFile

import numpy as np
import pyarrow as pa

from ..core.rows import Array
from .streaming import Batch, Keys, key_array

_BYTES_IN_MEMORY = 32 << 20  # the rest goes to disk, so memory stays flat
# Eight of DuckDB's row groups, for an UPDATE to share among threads. DuckDB copies a list of labels
# for every 2,048 rows, so one that outgrows the processor's cache is slower than a join.
_ROWS_PER_READ = 8 * 122_880
_KEY = np.dtype(np.int64)


class LabelFile:
    def __init__(self, cleanups: ExitStack, k: int, every_row: bool) -> None:
        """With `every_row`, the rows that take no part are kept too, with no label."""
        self._file = cleanups.enter_context(SpooledTemporaryFile(_BYTES_IN_MEMORY))  # noqa: SIM115
        self._label = np.min_scalar_type(-k - 1)
        self._batches: list[range | int] = []  # the keys, or how many the file holds
        self.every_row = every_row
        self.row_count = 0

    def add(self, batch: Batch[Array]) -> None:
        keys, labels = batch.keys, batch.found.astype(self._label)
        if len(labels) < len(keys) and self.every_row:
            labels = np.full(len(keys), -1, self._label)
            labels[batch.chosen] = batch.found
        elif len(labels) < len(keys):
            keys = key_array(keys)[batch.chosen]
        if not len(keys):
            return
        if not isinstance(keys, range):
            self._file.write(keys.astype(_KEY).tobytes())
        self._file.write(labels.tobytes())
        self._batches.append(keys if isinstance(keys, range) else len(keys))
        self.row_count += len(keys)

    def read(self, ids: Array) -> Iterator[tuple[Keys, pa.Array]]:
        """Row keys with their ids, about a million at a time, in the narrowest type."""
        self._file.seek(0)
        keys: list[Keys] = []
        labels, rows, ids = [], 0, ids.astype(np.min_scalar_type(-int(ids.max()) - 1))
        for at, batch in enumerate(self._batches, 1):
            keys.append(batch if isinstance(batch, range) else self._next(batch, _KEY))
            labels.append(self._next(len(keys[-1]), self._label))
            rows += len(keys[-1])
            if rows >= _ROWS_PER_READ or at == len(self._batches):
                found = np.concatenate(labels)
                mask = found < 0 if found.min() < 0 else None
                yield _joined(keys), pa.array(ids.take(found, mode="clip"), mask=mask)
                keys, labels, rows = [], [], 0

    def _next(self, count: int, kind: np.dtype[np.generic]) -> Array:
        return np.frombuffer(self._file.read(count * kind.itemsize), kind)


def _joined(parts: list[Keys]) -> Keys:
    start = stop = int(parts[0][0])
    for part in parts:
        if not isinstance(part, range) or part.start != stop:
            return np.concatenate([key_array(each) for each in parts])
        stop = part.stop
    return range(start, stop)
