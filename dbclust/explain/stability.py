"""Whether fitting again on part of the rows gives these clusters again."""

from contextlib import suppress

import numpy as np

from ..agreement import adjusted_rand, overlap
from ..calls import Call
from ..errors import DbclustError
from ..features.encoding import Encoding
from ..methods import METHODS
from ..options import Settings
from ..pipeline.fitting import fit_source
from .labelled import labelled_source, roles_of

_MOST_ROWS = 4_000
_KEPT = 0.7


def stability(call: Call, encoding: Encoding, k: int) -> tuple[float | None, int]:
    """The mean adjusted Rand index of the labels with the refits', and on how many rows."""
    source, label = labelled_source(call)
    source = source.at_most(_MOST_ROWS, call.settings["seed"])
    name = source.column(call.settings["label_column"], "`label_column`").fitted_by
    method = METHODS.get(call.settings["method"] or name or "", METHODS["dpcm"])
    settings: Settings = {"weights": call.settings["weights"]}
    if call.settings["model"]:
        model = call.models.load(call.settings["model"])
        method, settings = model.method, model.settings
    defaults = {option.name: option.default for option in method.options}
    settings = defaults | settings | roles_of(encoding) | {"k": k, "rho_min": None, "sample": None}
    scores = []
    for number in range(call.settings["resamples"]):
        part = source.thinned(str(_KEPT), call.settings["seed"] + number + 1)
        with suppress(DbclustError):  # a resample of a tiny table may have fewer than k rows
            fitted, _ = fit_source(method, part, settings)
            selected = ", ".join([label, *fitted.encoding.values_sql(source)])
            ids, *values = call.session.columns(f"SELECT {selected} FROM {source.rows}")
            given = np.unique(ids.to_numpy(), return_inverse=True)[1]
            found = fitted.assign(*fitted.encoding.encode(values)).labels
            scores.append(adjusted_rand(overlap(given, found, np.ones(len(given)))))
    return float(np.mean(scores)) if scores else None, source.row_count
