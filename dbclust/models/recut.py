"""`cluster_recut`: other centres in a stored decision graph, with no density computed again."""

from dataclasses import replace

import numpy as np

from ..calls import Call, Effect, Function
from ..errors import DbclustError
from ..methods import dpcm
from ..options import MODEL, REPLACE_MODEL, K, Option, Settings
from ..output import Output
from ..pipeline.fitting import Fitted, require_enough_rows
from ..pipeline.labelling import Tally, count_pairs
from ..pipeline.numbering import Predecessor, number_clusters
from .making import make_model
from .model import SUMMARY_COLUMNS


def _check(settings: Settings) -> None:
    dpcm.check_centre_options(settings)
    if not (settings["new_model"] or settings["replace_model"]):
        raise DbclustError(
            "Give new_model := 'name' to keep both cuts, or replace_model := true to replace this."
        )


def _recut(call: Call) -> Output:
    old = call.models.load(call.settings["model"])
    if old.method is not dpcm.DPCM:
        raise DbclustError(
            f"Model {old.name!r} is a {old.method.name} model, and only dpcm models can be cut "
            "again. Fit again with another k."
        )
    name, database = call.settings["new_model"] or old.name, call.models.database_of(old.name)
    call.models.require_free(name, database, call.settings["replace_model"])
    settings = old.settings | {each: call.settings[each] for each in ("k", "rho_min", "delta_min")}
    rows = dpcm.stored_rows(old.arrays, old.encoding.space)
    rows = replace(rows, is_sample=rows.counts.sum() != old.rows_fitted)
    require_enough_rows(rows, settings["k"])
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
        Option("new_model", "text", None, "The name of the new cut; by default the model's own."),
        REPLACE_MODEL,
    ),
    SUMMARY_COLUMNS,
    _recut,
    _check,
)
