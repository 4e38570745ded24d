"""Labelling new rows with a stored model."""

from dataclasses import replace
from typing import Any

import pyarrow as pa

from ..core.options import FILTER, LABEL_COLUMN, MODEL, OVERWRITE, SOURCE, SOURCE_OPTIONS
from ..core.output import Output
from ..core.rows import Array
from ..models.model import SUMMARY_COLUMNS, Model
from ..pipeline.calls import LABEL, Call, Effect, Function
from ..pipeline.labelling import LabelFile, label_rows
from ..pipeline.provenance import Provenance
from ..pipeline.streaming import Gathered
from ..pipeline.writing import check_label_column, write_labels
from ..source.relation import Source


def predict(model: Model, source: Source) -> Output:
    encoding, source = model.encoding.adapt(source)
    gathered = Gathered()
    label_rows(source, encoding, model.only.predict, model.k, gathered=gathered)
    places, found = gathered.finish()
    names = pa.array(model.names, pa.string())

    def columns(rows: Array) -> dict[str, Any]:
        labels = found["labels"][rows]
        measured = {name: found[name][rows] for name in ("distance", "is_outlier")}
        return {LABEL: model.ids[labels], **measured, "cluster_name": names.take(labels)}

    return Output.per_row(places, columns)


def _assign(call: Call) -> Output:
    name = call.settings[LABEL_COLUMN]
    model = call.models.load(call.settings.required(MODEL))
    check_label_column(call.source, name, call.settings[OVERWRITE])
    encoding, source = model.encoding.adapt(call.source)
    file = LabelFile(call.session.cleanups)
    sizes = label_rows(source, encoding, model.only.assign, model.k, file=file).sizes
    counted = replace(model.only, sizes=sizes, weights=sizes.astype(float))
    write_labels(source, name, file, model.ids, Provenance.of(model, True).comment)
    return Output.of(replace(model, segmentations={(): counted}).summary())


CLUSTER_PREDICT = Function(
    "cluster_predict",
    "The source's rows with a model's labels, their distance to the centre, and an outlier flag.",
    Effect.ROWS,
    (MODEL, SOURCE),
    (*SOURCE_OPTIONS, LABEL_COLUMN),
    {LABEL: "INTEGER", "distance": "DOUBLE", "is_outlier": "BOOLEAN", "cluster_name": "VARCHAR"},
    lambda call: predict(call.models.load(call.settings.required(MODEL)), call.source),
)
CLUSTER_ASSIGN = Function(
    "cluster_assign",
    "Write a model's labels into a table, with no new fit.",
    Effect.WRITE,
    (MODEL, SOURCE),
    (FILTER, LABEL_COLUMN, OVERWRITE),
    SUMMARY_COLUMNS,
    _assign,
    instead="FROM cluster_predict(...)",
)
