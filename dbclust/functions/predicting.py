"""Labelling new rows with a stored model."""

import warnings
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pyarrow as pa

from ..core.errors import DbclustError
from ..core.options import FILTER, LABEL_COLUMN, MODEL, OVERWRITE, SOURCE, SOURCE_OPTIONS
from ..core.output import Output
from ..core.rows import Array
from ..features.row_weights import row_weight_sql
from ..models.model import SUMMARY_COLUMNS, Model
from ..pipeline.calls import LABEL, Call, Effect, Function
from ..pipeline.existing import ExistingLabels
from ..pipeline.label_file import LabelFile
from ..pipeline.labeller import Labeller
from ..pipeline.labelling import CLUSTERS, Labelling, Tally, label_rows
from ..pipeline.provenance import Provenance
from ..pipeline.results import labelled_rows
from ..pipeline.streaming import Gathered
from ..pipeline.writing import check_label_column, write_labels
from ..source.relation import Source

_MEASURED = ("distance", "is_outlier")


def predict(model: Model, source: Source) -> Output:
    labeller, source = Labeller.of_model(model, source, predicts=True)
    gathered = Gathered()
    for note in label_rows(source, Labelling(labeller), gathered=gathered).group_notes():
        warnings.warn(f"dbclust gave {note}", stacklevel=1)  # the result has no column of notes
    places, found = labelled_rows(gathered)
    ids, segmentations = model.all_ids, model.segmentations.values()
    names = pa.array([name for each in segmentations for name in each.names], pa.string())

    def columns(rows: Array) -> dict[str, Any]:
        clusters = found[CLUSTERS][rows]
        measured: dict[str, Any] = {
            name: found[name][rows] if len(rows) else [] for name in _MEASURED
        }
        return {LABEL: ids[clusters], **measured, "cluster_name": names.take(clusters)}

    return Output.per_row(places, columns)


def _assign(call: Call) -> Output:
    name = call.settings[LABEL_COLUMN]
    model = call.models.load(call.settings.required(MODEL))
    check_label_column(call.source, name, call.settings[OVERWRITE], model.settings)
    existing = ExistingLabels.checked(call.source, call.settings, model.fit_id)
    labeller, source = Labeller.of_model(model, call.source)
    weight_sql = None
    with suppress(DbclustError):  # new rows need no weights to be labelled
        weight_sql = row_weight_sql(source, model.settings)
    notes = existing.notes(source)
    file = LabelFile(call.session.cleanups, labeller.k, every_row=bool(existing.cleared(source)))
    tally = label_rows(source, Labelling(labeller, weight_sql), file)
    if existing.column and existing.are_kept and existing.outside:
        comment = existing.column.comment
    else:
        written = replace(model, settings=model.settings | {FILTER: call.settings[FILTER]})
        comment = Provenance.of(written, True).comment
    write_labels(source, name, file, model.all_ids, comment, existing.are_kept)
    return Output.of(_counted(model, labeller, tally, notes).summary())


def _counted(model: Model, labeller: Labeller, tally: Tally, notes: list[str]) -> Model:
    """The model with the sizes and notes of this pass."""
    unseen, spans = tally.level_notes(), labeller.spans
    segmentations = {
        key: replace(
            each,
            sizes=tally.sizes[spans[key]],
            weights=tally.weights[spans[key]],
            remarks=[*unseen.get(key, ()), *each.remarks],
        )
        for key, each in model.segmentations.items()
    }
    shared = [*tally.group_notes(), *notes, *model.shared_notes]
    return replace(model, segmentations=segmentations, shared_notes=shared)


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
    by_group=True,
)
