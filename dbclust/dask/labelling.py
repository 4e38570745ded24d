"""What a worker does with a fit: label a partition, and later write it with the public ids."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..core.executor import Executor
from ..core.rows import Array
from ..core.session import Session, unique_name
from ..core.work import Work
from ..features.encoding import Encoding
from ..methods import METHODS
from ..methods.method import Arrays, Assigner
from ..pipeline.labelling import Earlier, LabelFile, Tally, label_rows
from ..source.relation import Source
from ..source.saving import save_parquet
from .partitions import Partition
from .tasks import Shared


@dataclass(frozen=True)
class Labeller:
    method: str
    arrays: Arrays
    k: int
    encoding: Encoding
    earlier: list[Earlier]
    relation: str  # of the source, narrowed to the rows that take part

    @cached_property
    def assign(self) -> Assigner:
        return METHODS[self.method].assigner(self.arrays, self.encoding.space)


class Labelled(NamedTuple):
    tally: Tally
    labels: pa.ChunkedArray  # in the method's own order; NULL for rows that take no part


def label_partition(partition: Partition, shared: Shared[Labeller]) -> Labelled:
    fit = shared.value
    with partition.opened() as con, Work() as work:
        session = Session(con, work)
        with session.cleanups:
            source = Source(session, str(partition.file), fit.relation, partition.schema.columns)
            file = LabelFile(session.cleanups)
            tally = label_rows(source, fit.encoding, fit.assign, fit.k, fit.earlier, file)
            chunks = [each["label"].combine_chunks() for each in file.read(np.arange(fit.k))]
    return Labelled(tally, pa.chunked_array(chunks, pa.int32()))


def tally_of(labelled: Labelled) -> Tally:
    return labelled.tally


def add_tallies(tallies: list[Tally]) -> Tally:
    total, *others = tallies
    for other in others:
        overlaps = zip(total.overlaps, other.overlaps, strict=True)
        total = Tally(total.sizes + other.sizes, [ours + theirs for ours, theirs in overlaps])
    return total


def write_partition(
    partition: Partition, labelled: Labelled, ids: Array, label_column: str, folder: Path
) -> Path:
    """Each attempt writes a file of its own, so one that was cut short is never taken for whole."""
    target = folder / unique_name()
    labels = pa.table({label_column: pa.array(ids, pa.int32()).take(labelled.labels)})
    with partition.opened() as con:
        save_parquet(Executor(con), partition.file, labels, target, without=label_column)
    return target
