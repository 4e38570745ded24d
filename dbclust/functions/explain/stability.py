"""Whether fitting again on part of the rows gives the same clusters again."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.agreement import adjusted_rand
from ...core.errors import DbclustError
from ...core.options import MIN_SIZE, SAMPLE, SEED, K
from ...core.rows import Array, Rows, collapse, cross_table
from ...core.settings import Settings
from ...core.work import Work
from ...methods.dpcm.declaration import RHO_MIN
from ...methods.method import Method
from .labelled import LabelledRows
from .silhouette import Score

KEPT = 0.7  # of the rows, in each refit
_MIN_ROWS, _ROWS_PER_CLUSTER = 2_000, 50  # enough that a refit can find every cluster


def stability(
    labelled: LabelledRows, method: Method, settings: Settings, resamples: int, work: Work
) -> Score:
    """The mean adjusted Rand index of the labels with the refits'.

    By cluster, it is the mean Jaccard index with the most alike of a refit's clusters.
    """
    k, random = len(labelled.ids), np.random.default_rng(settings[SEED])
    rows, labels = labelled.subsample(max(_MIN_ROWS, _ROWS_PER_CLUSTER * k), random)
    counts = rows.counts / (rows.counts.mean() if rows.is_sample else labelled.unit)
    tables = [
        cross_table(labels, found, counts, (k, found.max() + 1))
        for [found] in refits(method, rows, settings, [k], resamples, work)
        if found is not None
    ]
    used = len(rows) if rows.is_sample else int(labelled.row_counts.sum())
    if not tables:
        return Score(None, np.full(k, np.nan), used)
    overlaps = np.mean([_best_jaccard(table) for table in tables], axis=0)
    return Score(float(np.mean([adjusted_rand(table) for table in tables])), overlaps, used)


def _best_jaccard(table: Array) -> Array:
    sizes = table.sum(axis=1, keepdims=True)
    union = np.where(sizes > 0, sizes + table.sum(axis=0) - table, np.nan)
    return np.asarray((table / union).max(axis=1))


def refits(
    method: Method, rows: Rows, settings: Settings, ks: Sequence[int | None], count: int, work: Work
) -> list[list[Array | None]]:
    """[refit][k]: the labels that a fit on some of the rows, with another seed, gives them all.

    None where those rows are too few for that k.
    """
    defaults = Settings.checked(method.name, method.options, {})
    settings = defaults | {each: settings[each] for each in method.options if each in settings}
    if None not in ks:
        settings |= {RHO_MIN: None}
    if (least := settings[MIN_SIZE] or 0) >= 1:
        settings |= {MIN_SIZE: max(least * KEPT, 1)}

    def refit(number: int) -> list[Array | None]:
        random = np.random.default_rng([settings[SEED], number])
        part = _part(rows, random)
        possible = [k for k in ks if (k or 1) <= len(part)]
        own = settings | {SEED: int(random.integers(2**31)), SAMPLE: None, K: None}
        try:
            with Work() as alone:  # the refits already fill the threads
                alone.cancelled = work.cancelled
                fits = dict(zip(possible, method.fit_each(part, own, possible, alone), strict=True))
        except DbclustError:  # such as a `min_size` that these rows cannot meet
            fits = {}
        return [
            method.assigner(fits[k].arrays, rows.space)(rows.numbers, rows.codes).labels
            if k in fits
            else None
            for k in ks
        ]

    return list(work.map(refit, range(count)))


def _part(rows: Rows, random: np.random.Generator) -> Rows:
    """A row that stands for copies keeps some of them."""
    least = rows.counts.min()
    copies = np.clip(np.round(rows.counts / least), 1, 2**31).astype(np.int64)
    kept = random.binomial(copies, KEPT)
    kept = kept if kept.any() else copies
    some, counts = rows.take(kept > 0), (rows.counts * kept / copies)[kept > 0]
    return replace(collapse(some.numbers, some.codes, counts, rows.space), is_sample=rows.is_sample)
