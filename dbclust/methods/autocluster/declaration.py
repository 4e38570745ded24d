"""autocluster: a latent-class mixture, or a cut of the neighbour graph if clearly cleaner."""

from dataclasses import replace
from functools import partial

import numpy as np

from ...core.options import ROBUST, SEED, K
from ...core.rows import Array, Rows
from ...core.settings import Settings
from ...core.work import Work
from ..method import Fit, Method, Table
from ..prototypes.fitting import STARTS, fit_prototypes
from ..prototypes.problem import Problem
from . import notes
from .columns import Columns, Recoded, learn_columns
from .mixture import Estimate, improve, one_cluster, totals_of_mixture
from .rules import assigner, mixture_arrays, shape_arrays
from .screening import screen_columns
from .search import Search
from .shapes import better_shape
from .starts import embed

_SEARCH_ROWS = 2_000
_MAX_PROFILES = 100  # more clusters than this are left to k-means
_POLISHING_STEPS = 10


def _fit(rows: Rows, settings: Settings, work: Work) -> Fit:
    with work.stage("screen"):
        columns = learn_columns(rows, work)
        some = _search_rows(rows, settings[SEED])
        screen = screen_columns(columns.recode(some), work)
    columns, has_signal = columns.keep(screen.is_used), screen.has_signal[screen.is_used]
    if fit := _fit_model(rows, some, columns, has_signal, settings, work):
        fit = replace(fit, notes=[*fit.notes, *notes.about_columns(screen)])
    else:
        fit = _fit_centres(rows, settings, has_signal, work)
    return replace(fit, tables={"signal": partial(notes.signal_table, screen)})


def _search_rows(rows: Rows, seed: int) -> Rows:
    """Their counts add up to the evidence that they hold, and tests take them at their word."""
    some = rows.subsample(_SEARCH_ROWS, np.random.default_rng(seed))
    seen = some.counts.sum() / (rows.counts.min() if rows.is_sample else 1)
    return replace(some, counts=some.counts * (min(seen, _SEARCH_ROWS) / some.counts.sum()))


def _fit_model(
    rows: Rows, some: Rows, columns: Columns, has_signal: Array, settings: Settings, work: Work
) -> Fit | None:
    k, plain = settings[K], columns.recode(some)
    if k == 1 or len(rows) == 1:
        return Fit(1, mixture_arrays(columns, one_cluster(plain, work).mixture))
    if k and k > min(_MAX_PROFILES, len(some)):
        return None
    with work.stage("search"):
        piled = columns.with_piles(rows, work).recode(some)
        search = Search(plain, piled, embed(plain, has_signal, work), settings[SEED], work)
        found = search.best_mixture(k) if k else search.choose_mixture()
        if found is None:
            return None
        # A k that suits the table badly is no sign that it has no clusters.
        is_real = has_signal.any() and (
            search.is_evident(found) or (k and search.is_evident(search.choose_mixture()))
        )
    with work.stage("shapes"):
        piles = piled.columns.recoding.piles
        shape = better_shape(some, columns, piles, has_signal, found.labels(piled), k, work)
    if shape:
        count, is_real = int(shape.labels.max()) + 1, is_real or shape.is_beyond_chance
        fit = Fit(count, shape_arrays(shape), notes.about_shape(None if k else count))
    else:
        if len(some) < len(rows):
            with work.stage("polish"):
                found = _polished(found, piled.columns.recode(rows), work)
        arrays = mixture_arrays(piled.columns, found.mixture)
        fit = Fit(found.k, arrays, notes.about_mixture(None if k else found.k))
    return fit if is_real else replace(fit, notes=[notes.NO_STRUCTURE])


def _polished(found: Estimate, rows: Recoded, work: Work) -> Estimate:
    polished = improve(rows, totals_of_mixture(rows, found.mixture, work), work, _POLISHING_STEPS)
    return polished if polished.is_full else found


def _fit_centres(rows: Rows, settings: Settings, has_signal: Array, work: Work) -> Fit:
    fit = fit_prototypes(Problem.of, rows, settings | {K: settings[K] or 2, STARTS: 3}, work)
    said = [notes.CENTRES] if has_signal.any() else [notes.NO_STRUCTURE, notes.CENTRES]
    return Fit(fit.k, fit.arrays | {"k": np.array([fit.k])}, said)


AUTOCLUSTER = Method(
    name="autocluster",
    summary="Clusters with no options: chooses the model, the columns that matter, and k.",
    fit=_fit,
    assigner=assigner,
    own_options=(ROBUST,),
    row_columns={"confidence": "DOUBLE"},
    tables={
        "signal": Table(
            "What `autocluster` finds in each column: signal, noise, copy or surplus.",
            {"column_name": "VARCHAR", "finding": "VARCHAR"},
        )
    },
)
