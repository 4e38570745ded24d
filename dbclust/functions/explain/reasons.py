"""`cluster_reasons`: which columns put each row in its cluster."""

import numpy as np
import pyarrow as pa

from ...core.options import SOURCE
from ...core.output import Output
from ...core.rows import Array
from ...core.settings import INTEGER, Option
from ...pipeline.calls import Call, Effect, Function
from ...pipeline.streaming import Gathered, stream
from .attributes import Attribute, attributes_of
from .bins import Bins, bins_by
from .labelled import LabelledRows
from .labels import GROUP_NUMBER, LABEL
from .origin import LABELLED_OPTIONS
from .reading import read_labelled

MOST = Option("most", INTEGER, 3, "Most columns to name per row.", minimum=1)

_SMOOTHING = 0.02  # added to both shares, so that a rare bin is no strong evidence
_MIN_EVIDENCE = np.log(1.5)


class _Evidence:
    """The log of how much commoner a value is inside a cluster than outside."""

    def __init__(self, labelled: LabelledRows) -> None:
        self._ids = labelled.ids
        bins = [Bins.learn(each, labelled.members) for each in _by_name(labelled.attributes)]
        self._marks = [each.marks for each in bins]
        self._tables = [
            np.log((each.inside + _SMOOTHING) / (each.outside + _SMOOTHING)) * (len(self._ids) > 1)
            for each in bins
        ]

    def strongest(self, ids: Array, attributes: list[Attribute], most: int) -> Array:
        """[row, place]: the columns, and then -1."""
        clusters = np.searchsorted(self._ids[:-1], ids)
        scores = np.empty((len(attributes), len(ids)), np.float32)
        for at, attribute in enumerate(_by_name(attributes)):
            table, bins = self._tables[at], bins_by(self._marks[at], attribute)
            scores[at] = table.take(clusters * table.shape[1] + bins)
        scores = np.ascontiguousarray(scores.T)
        scores[self._ids[clusters] != ids] = 0  # a cluster that weighs nothing
        columns, rows = np.empty((len(ids), most), np.int16), np.arange(len(ids))
        for place in range(most):
            best = scores.argmax(axis=1)
            columns[:, place] = np.where(scores[rows, best] > _MIN_EVIDENCE, best, -1)
            scores[rows, best] = 0
        return columns


def _by_name(attributes: list[Attribute]) -> list[Attribute]:
    """The first wins a tie."""
    return sorted(attributes, key=lambda each: each.name)


def _reasons(call: Call) -> Output:
    table = read_labelled(call, with_distance=False)
    encoding, source = table.encoding, table.labels.labelled.where([f"{GROUP_NUMBER} IS NOT NULL"])
    evidence = [_Evidence(each) for each in table.groups]
    most = min(call.settings[MOST], len(encoding.features))

    def strongest(batch: list[pa.Array]) -> Array:
        groups, ids = batch[0].to_numpy(), batch[1].to_numpy()
        columns = np.empty((len(ids), most), np.int16)
        for group in np.unique(groups):
            rows = np.flatnonzero(groups == group)
            values = batch[2:] if len(rows) == len(ids) else [each.take(rows) for each in batch[2:]]
            attributes = attributes_of(encoding, values, *encoding.encode(values))
            columns[rows] = evidence[group].strongest(ids[rows], attributes, most)
        return columns

    gathered = Gathered()
    with call.session.work.stage("reasons"):
        for batch in stream(
            source,
            [GROUP_NUMBER, LABEL, *encoding.values_sql(source)],
            strongest,
            values_per_row=encoding.values_per_row,
            order_by=[GROUP_NUMBER] * (len(table.groups) > 1),  # so that a batch holds few groups
        ):
            gathered.add(batch.keys, batch.chosen, {"columns": batch.found})
    places, found = gathered.finish()
    names = pa.array(sorted(feature.name for feature in encoding.features))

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
