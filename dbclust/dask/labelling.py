"""What a worker does with a fit: label a partition, and later write it with the public ids."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..core.query import literal, quote
from ..core.rows import Array
from ..core.session import Session, unique_name
from ..core.work import Work
from ..features.encoding import Encoding
from ..methods import METHODS
from ..methods.method import Arrays, Assigner
from ..pipeline.labelling import Earlier, LabelFile, Tally, label_rows
from ..source.names import fold_name
from ..source.relation import Source
from .partitions import Partition, parquet_sql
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
    target, rows = folder / unique_name(), parquet_sql([partition.file])
    with partition.opened() as con:
        con.register("labels", pa.table({"label": pa.array(ids).take(labelled.labels)}))
        names = con.sql(f"FROM {rows}").columns
        kept = [quote("own", name) for name in names if fold_name(name) != fold_name(label_column)]
        selected = ", ".join([*kept, f"labels.label AS {quote(label_column)}"])
        con.execute(
            f"COPY (SELECT {selected} FROM {rows} AS own POSITIONAL JOIN labels) "
            f"TO {literal(str(target))} (FORMAT parquet)"
        )
    return target
