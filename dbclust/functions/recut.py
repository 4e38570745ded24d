"""`cluster_recut`: other centres in a stored decision graph, with no density computed again."""

from dataclasses import replace

import numpy as np

from ..core.errors import DbclustError
from ..core.options import MODEL, REPLACE_MODEL, K
from ..core.output import Output
from ..core.settings import TEXT, Option, Settings
from ..methods.dpcm import declaration as dpcm
from ..models.model import SUMMARY_COLUMNS
from ..pipeline.calls import Call, Effect, Function
from ..pipeline.fitting import Fitted, require_enough_rows
from ..pipeline.labelling import Tally, count_pairs
from ..pipeline.making import make_model
from ..pipeline.numbering import Predecessor, number_clusters

NEW_MODEL = Option("new_model", TEXT, None, "The name of the new cut; by default the model's own.")


def _check(settings: Settings) -> None:
    dpcm.check_centre_options(settings)
    if not (settings[NEW_MODEL] or settings[REPLACE_MODEL]):
        raise DbclustError(
            "Give new_model := 'name' to keep both cuts, or replace_model := true to replace this."
        )


def _recut(call: Call) -> Output:
    old = call.models.load(call.settings.required(MODEL))
    if old.method is not dpcm.DPCM:
        raise DbclustError(
            f"Model {old.name!r} is a {old.method.name} model, and only dpcm models can be cut "
            "again. Fit again with another k."
        )
    name, database = call.settings[NEW_MODEL] or old.name, call.models.database_of(old.name)
    call.models.require_free(name, database, call.settings[REPLACE_MODEL])
    settings = old.settings | {each: call.settings[each] for each in (K, *dpcm.CENTRE_OPTIONS)}
    rows = dpcm.stored_rows(old.arrays, old.encoding.space)
    rows = replace(rows, is_sample=rows.counts.sum() != old.rows_fitted)
    require_enough_rows(rows, settings[K])
    fit = dpcm.cut(old.arrays, settings)
    fitted = Fitted(
        old.method, settings, old.encoding, rows, fit, [f"cut from {old.name}", *fit.notes]
    )
    sizes = np.bincount(fitted.labels, rows.counts) * old.sizes.sum() / rows.counts.sum()
    overlap = count_pairs(fitted.labels, old.ids[old.arrays["labels"]], rows.counts, fit.k)
    tally = Tally(np.round(sizes).astype(np.int64), [overlap])
    ids, names = number_clusters(tally, [Predecessor(fit.k == old.k, old)])
    model = replace(make_model(fitted, old.source, tally.sizes, ids, names), name=name)
    call.models.save(model, database)
    return Output.of(model.summary())


CLUSTER_RECUT = Function(
    "cluster_recut",
    "Cut a stored dpcm model at another k, without computing densities again.",
    Effect.WRITE,
    (MODEL,),
    (
        K,
        *dpcm.CENTRE_OPTIONS,
        NEW_MODEL,
        REPLACE_MODEL,
    ),
    SUMMARY_COLUMNS,
    _recut,
    _check,
)
