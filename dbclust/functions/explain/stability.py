"""Whether fitting again on part of the rows gives the same clusters again."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ...core.agreement import adjusted_rand
from ...core.errors import DbclustError
from ...core.options import SEED
from ...core.rows import Array, Rows, collapse, cross_table
from ...core.settings import Settings
from ...core.work import Work
from ...methods.method import Fit, Method
from ...pipeline.fitting import with_k
from ...pipeline.inline_work import InlineWork
from ...pipeline.preparing import Prepared
from ...pipeline.sizing import LeastSize, fit_large_enough
from .labelled import LabelledRows
from .silhouette import Score

_KEPT = 0.7  # of the rows, in each refit
REFITTED_ROWS, _ROWS_PER_CLUSTER = 2_000, 50  # enough that a refit can find every cluster

# From some rows, the settings with another seed, and a thread's own work. None is a fit that fails.
Fitting = Callable[[Rows, Settings, Work], Sequence[Fit | None]]


def rows_to_refit(k: int, usual: int = REFITTED_ROWS) -> int:
    return max(usual, _ROWS_PER_CLUSTER * k)


def settings_for(method: Method, settings: Settings) -> Settings:
    """The method's defaults, for what `settings` do not say."""
    defaults = Settings.checked(method.name, method.options, {})
    return defaults | {each: settings[each] for each in method.options if each in settings}


def stability(
    labelled: LabelledRows, method: Method, settings: Settings, resamples: int, work: Work
) -> Score:
    """The mean adjusted Rand index of the labels with the refits'.

    By cluster, it is the mean Jaccard index with the most alike of a refit's clusters.
    """
    k, row_count = len(labelled.ids), int(labelled.row_counts.sum())
    settings, least = with_k(settings_for(method, settings), k), LeastSize.of(settings)
    rows, labels = labelled.subsample(rows_to_refit(k), np.random.default_rng(settings[SEED]))

    def fit(part: Rows, settings: Settings, work: Work) -> list[Fit | None]:
        if k > len(part):
            return [None]
        if not least:
            return [method.fit(part, settings, work)]
        prepared = Prepared(labelled.encoding, part, [], row_count, part.counts)
        return [fit_large_enough(method, prepared, settings, least, work)[0].fit]

    tables = [
        cross_table(labels, found, rows.evidence, (k, found.max() + 1))
        for [found] in refits(method, fit, rows, row_count, settings, resamples, work)
        if found is not None
    ]
    used = len(rows) if rows.is_sample else row_count
    if not tables:
        return Score(None, np.full(k, np.nan), used)
    overlaps = np.mean([_best_jaccard(table) for table in tables], axis=0)
    return Score(float(np.mean([adjusted_rand(table) for table in tables])), overlaps, used)


def _best_jaccard(table: Array) -> Array:
    sizes = table.sum(axis=1, keepdims=True)
    union = np.where(sizes > 0, sizes + table.sum(axis=0) - table, np.nan)
    return np.asarray((table / union).max(axis=1))


def refits(
    method: Method,
    fit: Fitting,
    rows: Rows,
    row_count: int,
    settings: Settings,
    count: int,
    work: Work,
) -> list[list[Array | None]]:
    """The labels that fits on some of the rows give them all. Those that fail are left out.

    `rows` stand for `row_count` rows of the table.
    """

    def refit(number: int) -> list[Array | None]:
        random = np.random.default_rng([settings[SEED], number])
        part, seed = _part(rows, row_count, random), int(random.integers(2**31))
        try:
            fits = fit(part, settings | {SEED: seed}, InlineWork(work))
        except DbclustError:  # fewer rows may differ too little for k clusters
            return []
        return [labels_of(method, each, rows) if each else None for each in fits]

    return [found for found in work.map(refit, range(count)) if found]


def labels_of(method: Method, fit: Fit, rows: Rows) -> Array:
    return method.assigner(fit.arrays, rows.space)(rows.numbers, rows.codes).labels


def _part(rows: Rows, row_count: int, random: np.random.Generator) -> Rows:
    """A row that stands for several keeps some of them."""
    one = max(rows.counts.min(), rows.counts.sum() / row_count)
    copies = np.maximum(np.round(rows.counts / one), 1).astype(np.int64)
    kept = random.binomial(copies, _KEPT)
    kept = kept if kept.any() else copies
    some, counts = rows.take(kept > 0), (rows.counts * kept / copies)[kept > 0]
    return replace(collapse(some.numbers, some.codes, counts, rows.space), is_sample=rows.is_sample)
