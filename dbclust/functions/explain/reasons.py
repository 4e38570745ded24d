"""`cluster_reasons`: which columns put each row in its cluster."""

import numpy as np
import pyarrow as pa

from ...core.options import SOURCE
from ...core.output import Output
from ...core.rows import Array
from ...core.settings import INTEGER, Option
from ...pipeline.calls import Call, Effect, Function
from ...pipeline.streaming import Gathered, stream
from .bins import Bins, inside_and_outside
from .labelled import LABELLED_OPTIONS, labelled_source, read_labelled

MOST = Option("most", INTEGER, 3, "Most columns to name per row.", minimum=1)

_SMOOTHING = 0.02
_MIN_EVIDENCE = np.log(1.5)


def _evidence(table: Array) -> Array:
    """[cluster, bin]: the log of how much commoner a bin is inside the cluster than outside."""
    inside, outside = inside_and_outside(table)
    return np.asarray(np.log((inside + _SMOOTHING) / (outside + _SMOOTHING)) * (len(table) > 1))


def _reasons(call: Call) -> Output:
    labelled = read_labelled(call)
    source, label = labelled_source(call)
    encoding, source = labelled.encoding.adapt(source)
    bins = Bins(labelled)
    evidence = [_evidence(table) for table in bins.tables]

    def strongest(values: list[pa.Array]) -> Array:
        clusters = np.searchsorted(labelled.ids[:-1], values[0].to_numpy())
        binned = bins.of(*encoding.encode(values[1:]))
        scores = np.array(
            [table[clusters, at] for table, at in zip(evidence, binned, strict=True)]
        ).T
        columns = np.argsort(-scores, axis=1, kind="stable")[:, : call.settings[MOST]]
        is_strong = np.take_along_axis(scores, columns, axis=1) > _MIN_EVIDENCE
        return np.where(is_strong, columns, -1).astype(np.int16)

    gathered = Gathered()
    for batch in stream(source, [label, *encoding.values_sql(source)], strongest):
        gathered.add(batch.keys, batch.chosen, {"columns": batch.found})
    places, found = gathered.finish()
    names = pa.array([reading.name for reading in encoding.readings])

    def named(rows: Array) -> dict[str, pa.Array]:
        columns = found["columns"][rows]
        offsets = np.r_[0, np.cumsum((columns >= 0).sum(axis=1))].astype(np.int32)
        return {"reasons": pa.ListArray.from_arrays(offsets, names.take(columns[columns >= 0]))}

    return Output.per_row(places, named)


CLUSTER_REASONS = Function(
    "cluster_reasons",
    "The source's rows, each with the columns that put it in its cluster, strongest first.",
    Effect.ROWS,
    (SOURCE,),
    (MOST, *LABELLED_OPTIONS),
    {"reasons": "VARCHAR[]"},
    _reasons,
)
