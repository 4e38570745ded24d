"""What a worker does with a fit: label a partition, and later write it with the public ids."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..core.executor import Executor
from ..core.rows import Array
from ..core.session import Session, unique_name
from ..core.work import Work
from ..pipeline.label_file import LabelFile
from ..pipeline.labelling import Labelling, Tally, label_rows
from ..source.relation import Source
from ..source.saving import save_parquet
from .partitions import Partition
from .tasks import Shared


class LabelPass(NamedTuple):
    labelling: Labelling
    relation: str  # of the source, narrowed to the rows that take part


class Labelled(NamedTuple):
    tally: Tally
    labels: pa.ChunkedArray  # in the method's own order; NULL for rows that take no part


def label_partition(partition: Partition, shared: Shared[LabelPass]) -> Labelled:
    labelling, relation = shared.value
    k = labelling.labeller.k
    with partition.opened() as con, Work() as work:
        session = Session(con, work)
        with session.cleanups:
            source = Source(session, str(partition.file), relation, partition.schema.columns)
            file = LabelFile(session.cleanups, k, every_row=True)
            tally = label_rows(source, labelling, file)
            chunks = [labels.cast(pa.int32()) for _, labels in file.read(np.arange(k))]
    return Labelled(tally, pa.chunked_array(chunks, pa.int32()))


def tally_of(labelled: Labelled) -> Tally:
    return labelled.tally


def write_partition(
    partition: Partition, labelled: Labelled, ids: Array, label_column: str, folder: Path
) -> Path:
    """Each attempt writes a file of its own, so one that was cut short is never taken for whole."""
    target = folder / unique_name()
    labels = pa.table({label_column: pa.array(ids, pa.int32()).take(labelled.labels)})
    with partition.opened() as con:
        save_parquet(Executor(con), partition.file, labels, target)
    return target
