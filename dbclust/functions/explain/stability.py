"""Whether fitting again on part of the rows gives these clusters again."""

from contextlib import suppress

import numpy as np

from ...core.agreement import adjusted_rand, overlap
from ...core.errors import DbclustError
from ...core.options import LABEL_COLUMN, MODEL, SAMPLE, SEED, WEIGHTS, K
from ...core.settings import INTEGER, TEXT, Option, Settings
from ...features.encoding import Encoding
from ...methods import METHODS
from ...methods.dpcm.declaration import RHO_MIN
from ...pipeline.calls import Call
from ...pipeline.fitting import fit_source
from .labelled import labelled_source, roles_of

RESAMPLES = Option(
    "resamples", INTEGER, 5, "Refits that measure stability.", minimum=0, maximum=1000
)
METHOD = Option(
    "method",
    TEXT,
    None,
    "The method to refit; by default the one that wrote the labels, or else dpcm.",
    tuple(METHODS),
)
_MAX_ROWS = 4_000
_KEPT = 0.7


def stability(call: Call, encoding: Encoding, k: int) -> tuple[float | None, int]:
    """The mean adjusted Rand index of the labels with the refits', and on how many rows."""
    source, label = labelled_source(call)
    source = source.at_most(_MAX_ROWS, call.settings[SEED])
    name = source.column(call.settings[LABEL_COLUMN], "`label_column`").fitted_by
    method = METHODS.get(call.settings[METHOD] or name or "", METHODS["dpcm"])
    settings = Settings.checked(method.name, method.options, {}) | {WEIGHTS: call.settings[WEIGHTS]}
    if name := call.settings[MODEL]:
        model = call.models.load(name)
        method, settings = model.method, model.settings
    settings |= roles_of(encoding)
    settings |= {K: k, RHO_MIN: None, SAMPLE: None}
    scores = []
    for number in range(call.settings[RESAMPLES]):
        part = source.thinned(str(_KEPT), call.settings[SEED] + number + 1)
        with suppress(DbclustError):  # a resample of a tiny table may have fewer than k rows
            fitted, _ = fit_source(method, part, settings)
            selected = ", ".join([label, *fitted.encoding.values_sql(source)])
            ids, *values = call.session.columns(f"SELECT {selected} FROM {source.rows}")
            given = np.unique(ids.to_numpy(), return_inverse=True)[1]
            found = fitted.assign(*fitted.encoding.encode(values)).labels
            scores.append(adjusted_rand(overlap(given, found, np.ones(len(given)))))
    return float(np.mean(scores)) if scores else None, source.row_count
