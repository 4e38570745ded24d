"""Density peaks on the mixed distance: DPC_M (Liu et al., 2017), and the default built on it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...core.options import ROBUST, SEED, K
from ...core.rows import Array, Rows
from ...core.settings import Settings
from ...core.work import Work
from ..method import Arrays, Fit, Method
from ..structure.fitting import Fitter, prepare_for
from ..structure.rules import recoding_arrays
from .centres import above_thresholds, by_gamma, follow_parents, knee
from .cutoff import choose_cutoff
from .graph import DecisionGraph, decision_graph
from .options import CENTRE_OPTIONS, DC, DELTA_MIN, KERNEL, RHO_MIN, P, check_options
from .peaks import Peaks
from .stored import (
    DISTANCE,
    PER_ROW,
    assigner,
    follows_parents,
    present,
    stored_graph,
    without_rows,
)

_BY_HAND = "rho_min and delta_min chose the centres, and every row follows its nearest denser row"


def _fit(rows: Rows, settings: Settings, work: Work) -> Fit:
    fit_at = _staged(rows, settings, work)
    if settings[RHO_MIN] is None:
        return fit_at(settings[K])
    return _by_thresholds(fit_at(None).arrays, settings, fit_at, work)


def recut(arrays: Arrays, rows: Rows, settings: Settings, work: Work) -> Fit:
    """Other centres for a stored model's rows."""
    if follows_parents(arrays):
        if settings[RHO_MIN] is None:
            return _by_gamma(arrays, settings[K])
        return _by_thresholds(arrays, settings, lambda k: _by_gamma(arrays, k), work)
    fit_at = _staged(rows, settings, work)
    if settings[RHO_MIN] is None:
        return fit_at(settings[K])
    return _by_thresholds(arrays, settings, fit_at, work)


def _staged(rows: Rows, settings: Settings, work: Work) -> Callable[[int | None], Fit]:
    arrays = {"numbers": rows.numbers, "codes": rows.codes, "counts": rows.counts}
    if settings[ROBUST]:
        return _settled_peaks(rows, arrays, settings, work)
    with work.stage("index"):
        index = rows.index()
    with work.stage("cutoff"):
        cutoff = settings[DC] or choose_cutoff(rows, index, settings[P], settings[SEED], work)
    graph = decision_graph(rows, index, cutoff, settings[KERNEL], work)
    arrays |= graph._asdict() | {"cutoff": np.array([cutoff])}
    return lambda k: _by_gamma(arrays, k)


def _settled_peaks(
    rows: Rows, arrays: Arrays, settings: Settings, work: Work
) -> Callable[[int | None], Fit]:
    """The default: clusters grow from the peaks, and the shared search settles their borders."""
    prepared = prepare_for(rows, settings, work)
    is_gaussian = settings[KERNEL] == "gaussian"
    peaks = Peaks.of(prepared, settings[P], settings[DC], is_gaussian, settings[SEED], work)
    fitter = Fitter(rows, prepared, peaks.seeds, settings, work)
    space = peaks.rows.space
    distance = recoding_arrays(prepared.rows.columns)
    distance |= {"scales": space.number_weights, "weights": space.mismatch_weights}
    arrays |= {DISTANCE + name: array for name, array in distance.items()}
    arrays |= {"density": peaks.density, "cutoff": np.array([peaks.cutoff])}

    def fit_at(k: int | None) -> Fit:
        fit, labels = fitter.fit(k)
        return _with_centres(
            replace(fit, arrays=arrays | fit.arrays), peaks.centres(labels), labels
        )

    return fit_at


def _by_gamma(arrays: Arrays, k: int | None) -> Fit:
    graph = stored_graph(arrays)
    centres = by_gamma(graph, k or knee(graph, arrays["counts"]))
    notes = [] if k else [f"chose k = {len(centres)} at the knee of gamma"]
    return _following_parents(arrays, graph, centres, notes)


def _by_thresholds(
    arrays: Arrays, settings: Settings, fit_at: Callable[[int | None], Fit], work: Work
) -> Fit:
    graph = stored_graph(arrays, work)
    centres = above_thresholds(graph, settings.required(RHO_MIN), settings.required(DELTA_MIN))
    if follows_parents(arrays):
        return _following_parents(arrays, graph, centres, [])
    fit = fit_at(len(centres))
    if set(fit.arrays["centres"]) == set(centres):
        return fit
    return _following_parents(arrays, graph, centres, [_BY_HAND])


def _following_parents(
    arrays: Arrays, graph: DecisionGraph, centres: Array, notes: list[str]
) -> Fit:
    kept = {
        name: arrays[name]
        for name in arrays
        if name in (*PER_ROW, "cutoff") or name.startswith(DISTANCE)
    }
    fit = Fit(len(centres), kept | graph._asdict(), notes)
    return _with_centres(fit, centres, follow_parents(graph.parent, centres))


def _with_centres(fit: Fit, centres: Array, labels: Array) -> Fit:
    arrays = fit.arrays | {"centres": centres, "labels": labels}
    return replace(
        fit, arrays=arrays, centres=(arrays["numbers"][centres], arrays["codes"][centres])
    )


DPCM = Method(
    name="dpcm",
    summary="Density peaks on mixed data: clusters of any shape around real rows. Start here.",
    fit=_fit,
    staged=_staged,
    assigner=assigner,
    own_options=(P, DC, KERNEL, *CENTRE_OPTIONS, ROBUST),
    row_columns={
        "rho": "DOUBLE",
        "delta": "DOUBLE",
        "gamma": "DOUBLE",
        "is_centre": "BOOLEAN",
        "is_halo": "BOOLEAN",
    },
    present=present,
    check=check_options,
    screens_columns=True,
    without_rows=without_rows,
)
