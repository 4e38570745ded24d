"""`cluster_recut`: other centres for a dpcm model, among its stored rows."""

from dataclasses import replace

import numpy as np

from ..core.errors import DbclustError
from ..core.options import MIN_SIZE, MODEL, REPLACE_MODEL, ROBUST, K
from ..core.output import Output
from ..core.rows import cross_table
from ..core.settings import TEXT, Option, Settings
from ..core.work import Work
from ..methods.dpcm.declaration import DPCM, recut
from ..methods.dpcm.options import CENTRE_OPTIONS, check_centre_options
from ..methods.dpcm.stored import stored_rows
from ..models.model import SUMMARY_COLUMNS, Model
from ..models.segmentation import Segmentation
from ..models.sharing import holds_rows
from ..pipeline.calls import Call, Effect, Function
from ..pipeline.fitting import Fitted, with_k
from ..pipeline.labelling import count_pairs
from ..pipeline.making import make_model, make_segmentation
from ..pipeline.numbering import Predecessor
from ..pipeline.preparing import Prepared

NEW_MODEL = Option("new_model", TEXT, None, "The name of the new cut; by default the model's own.")


def _check(settings: Settings) -> None:
    check_centre_options(settings)
    if not (settings[NEW_MODEL] or settings[REPLACE_MODEL]):
        raise DbclustError(
            "Give new_model := 'name' to keep both cuts, or replace_model := true to replace this."
        )


def _recut(call: Call) -> Output:
    old = call.models.load(call.settings.required(MODEL))
    if old.method is not DPCM:
        raise DbclustError(
            f"Model {old.name!r} is a {old.method.name} model, and only dpcm models can be cut "
            "again. Fit again with another k."
        )
    if not all(map(holds_rows, old.segmentations.values())):
        raise DbclustError(
            f"Model {old.name!r} was exported without its rows, and with them went the decision "
            "graph that a new cut needs. Cut the original, or export it with with_rows := true."
        )
    name, database = call.settings[NEW_MODEL] or old.name, call.models.database_of(old.name)
    call.models.require_free(name, database, call.settings[REPLACE_MODEL])
    settings = old.settings | {each: call.settings[each] for each in (K, *CENTRE_OPTIONS)}
    settings |= {MIN_SIZE: None}
    cuts = {
        key: _cut(old, each, settings, call.session.work) for key, each in old.segmentations.items()
    }
    model = replace(make_model(old.method, old.source, settings, cuts, old.group_types), name=name)
    call.models.save(model, database)
    return Output.of(model.summary())


def _cut(model: Model, old: Segmentation, settings: Settings, work: Work) -> Segmentation:
    rows = stored_rows(old.arrays, old.encoding.space)
    row_count, notes = int(old.sizes.sum()), [f"cut from {model.name}"]
    rows = replace(rows, is_sample=old.rows_fitted < row_count)
    count_per_row = rows.counts.sum() / old.baseline.moments.rows.sum()
    prepared = Prepared(
        old.encoding,
        rows,
        notes,
        row_count,
        rows.counts * (old.rows_fitted / rows.counts.sum()),  # the counts may be weights
        count_per_row,
        old.baseline.gaps,
        marks_gaps=settings[ROBUST],
    )
    if model.is_grouped and (settings[K] or 1) > len(rows):
        notes.append(f"too few rows for k = {settings[K]}, so k is {len(rows)}")
    if model.is_grouped and (settings[K] or 1) >= len(rows):
        settings = with_k(settings, len(rows))
    prepared.require_rows_for(settings[K])
    fitted = Fitted(old.method, settings, prepared, recut(old.arrays, rows, settings, work))
    before = old.assign(rows.numbers, rows.codes).labels
    # Each old cluster's true size is shared out as its stored rows are.
    shared = cross_table(fitted.labels, before, rows.counts, (fitted.k, old.k))
    shared /= np.maximum(shared.sum(axis=0), np.finfo(float).tiny)
    overlap = count_pairs(fitted.labels, old.ids[before], rows.evidence, fitted.k)
    earlier = Predecessor(overlap, dict(zip(old.ids.tolist(), old.names, strict=True)))
    sizes = np.round(shared @ old.sizes).astype(np.int64)
    return make_segmentation(fitted, sizes, shared @ old.weights, [earlier])


CLUSTER_RECUT = Function(
    "cluster_recut",
    "Cut a stored dpcm model at another k, without reading the table again.",
    Effect.WRITE,
    (MODEL,),
    (K, *CENTRE_OPTIONS, NEW_MODEL, REPLACE_MODEL),
    SUMMARY_COLUMNS,
    _recut,
    _check,
    by_group=True,
)
