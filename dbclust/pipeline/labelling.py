"""Labelling every row of a source, and what that shows: sizes, and overlap with earlier labels."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import pairwise
from tempfile import SpooledTemporaryFile
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..core.rows import Array
from ..features.encoding import Encoding
from ..methods.method import Assigner, Assignment
from ..source.relation import Source
from .streaming import Batch, Gathered, stream

_RECORD = np.dtype([("key", np.int64), ("label", np.int16)])
_BYTES_IN_MEMORY = 32 << 20
_ROWS_PER_READ = 1 << 20


class Earlier(NamedTuple):
    """Earlier labels: what to select, and how that becomes cluster ids (-1 for none).

    With the ids comes how much each row counts when clusters are matched.
    """

    values: list[str]
    ids: Callable[[Sequence[pa.Array]], tuple[Array, Array | int]]


class LabelFile:
    """Row keys and labels. Ids depend on final sizes, so all wait here: on disk if many."""

    def __init__(self, cleanups: ExitStack) -> None:
        self._file = cleanups.enter_context(SpooledTemporaryFile(_BYTES_IN_MEMORY))  # noqa: SIM115
        self.row_count = 0

    def add(self, batch: Batch[Array]) -> None:
        records = np.empty(len(batch.keys), _RECORD)
        records["key"], records["label"] = batch.keys, -1
        records["label"][batch.chosen] = batch.found
        self._file.write(records.tobytes())
        self.row_count += len(records)

    def read(self, ids: Array) -> Iterator[pa.Table]:
        self._file.seek(0)
        while data := self._file.read(_ROWS_PER_READ * _RECORD.itemsize):
            records = np.frombuffer(data, _RECORD)
            labels = pa.array(ids[records["label"]], pa.int32(), mask=records["label"] < 0)
            yield pa.table({"row_key": records["key"].copy(), "label": labels})


@dataclass
class Tally:
    sizes: Array
    # Per earlier labelling, the rows of each (cluster, earlier id).
    overlaps: list[Counter[tuple[int, int]]] = field(default_factory=list)


def label_rows(
    source: Source,
    encoding: Encoding,
    assign: Assigner,
    k: int,
    earlier: Sequence[Earlier] = (),
    file: LabelFile | None = None,
    gathered: Gathered | None = None,
) -> Tally:
    selections = [encoding.values_sql(source), *(each.values for each in earlier)]
    edges = np.cumsum([0, *map(len, selections)])

    def process(values: list[pa.Array]) -> tuple[Assignment, list[Counter[tuple[int, int]]]]:
        own, *others = (values[start:stop] for start, stop in pairwise(edges))
        found = assign(*encoding.encode(own))
        ids = (each.ids(part) for each, part in zip(earlier, others, strict=True))
        return found, [count_pairs(found.labels, *old, k) for old in ids]

    tally = Tally(np.zeros(k, np.int64), [Counter() for _ in earlier])
    with source.session.work.stage("label"):
        values = [value for selection in selections for value in selection]
        for keys, chosen, (found, overlaps) in stream(source, values, process):
            tally.sizes += np.bincount(found.labels, minlength=k)
            for total, part in zip(tally.overlaps, overlaps, strict=True):
                total.update(part)
            if file:
                file.add(Batch(keys, chosen, found.labels))
            if gathered:
                gathered.add(keys, chosen, {"labels": found.labels, **found.extras})
    return tally


def count_pairs(
    labels: Array, old_ids: Array, weights: Array | int, k: int
) -> Counter[tuple[int, int]]:
    has_id = old_ids >= 0
    pairs, which = np.unique((old_ids.astype(np.int64) * k + labels)[has_id], return_inverse=True)
    counts = np.bincount(which, np.broadcast_to(weights, len(labels))[has_id]).astype(np.int64)
    cells = zip((pairs % k).tolist(), (pairs // k).tolist(), strict=True)
    return Counter(dict(zip(cells, counts.tolist(), strict=True)))
