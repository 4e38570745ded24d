"""From a source to a fit: roles, sample, encoding, guards, and the method itself."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..core.agreement import adjusted_rand, overlap
from ..core.errors import DbclustError, listed
from ..core.options import MISSING, ROBUST, SAMPLE, SCALE, SEED, WEIGHTS, K
from ..core.rows import Array, Rows, collapse, cross_table
from ..core.settings import Settings
from ..core.work import Work
from ..features.association import unrelated_categories
from ..features.encoding import Encoding, learn_encoding
from ..features.roles import Survey, survey
from ..features.sample import Sample, draw_sample
from ..methods.dpcm.declaration import RHO_MIN
from ..methods.method import Assigner, Fit, Method
from ..source.relation import Source

_STABLE = 0.9  # adjusted Rand index


@dataclass(frozen=True)
class Fitted:
    method: Method
    settings: Settings
    encoding: Encoding
    rows: Rows
    fit: Fit
    notes: list[str]  # without the fit's warnings
    sample: Sample | None = None  # the values that `rows` came from; a stored model has none

    @cached_property
    def assign(self) -> Assigner:
        return self.method.assigner(self.fit.arrays, self.rows.space)

    @cached_property
    def labels(self) -> Array:
        """Of the fitted rows."""
        return self.assign(self.rows.numbers, self.rows.codes).labels

    @property
    def rows_fitted(self) -> int:
        return len(self.rows) if self.rows.is_sample else int(self.rows.counts.sum())

    @cached_property
    def centres(self) -> tuple[Array, Array]:
        return self.fit.centres or means_and_modes(self.rows, self.labels, self.fit.k)


def means_and_modes(rows: Rows, labels: Array, k: int) -> tuple[Array, Array]:
    sizes = np.maximum(np.bincount(labels, rows.counts, k), 1)
    means = np.zeros((k, rows.numbers.shape[1]))
    for column, values in enumerate(rows.numbers.T):
        means[:, column] = np.bincount(labels, values * rows.counts, k) / sizes
    modes = np.zeros((k, rows.codes.shape[1]), np.int32)
    for column, levels in enumerate(rows.space.levels):
        table = cross_table(labels, rows.codes[:, column], rows.counts, (k, levels))
        modes[:, column] = table.argmax(axis=1)
    return means, modes


def fit_source(method: Method, source: Source, settings: Settings) -> tuple[Fitted, Source]:
    """The fit, and the source narrowed to the rows that take part."""
    work = source.session.work
    with work.stage("columns"):
        found = survey(source, settings)
        found.require_columns()
    with work.stage("sample"):
        sample = draw_sample(found, settings[SAMPLE], settings[SEED])
    return fit_sample(method, found, sample, settings, work), found.source


def fit_sample(
    method: Method, found: Survey, sample: Sample, settings: Settings, work: Work
) -> Fitted:
    with work.stage("encode"):
        encoding, rows, notes = encode_sample(
            found, sample, settings, ROBUST in settings and settings[ROBUST], work
        )
        if (settings[K] or 1) > len(rows):  # the guards may have merged rows
            encoding, rows, notes = encode_sample(found, sample, settings, False, work)
    require_enough_rows(rows, settings[K])
    fit = method.fit(rows, settings, work)
    fitted = Fitted(method, settings, encoding, rows, fit, found.notes + notes + fit.notes, sample)
    if not rows.is_sample:
        return fitted
    sampled = f"fitted on a sample of {len(rows):,} of {found.source.row_count:,} rows"
    return replace(fitted, notes=[*fitted.notes, sampled, *_instability(fitted, work)])


def require_enough_rows(rows: Rows, k: int | None) -> None:
    if k and k > len(rows):
        where = "in the sample; raise `sample`, or use" if rows.is_sample else "to cluster. Use"
        raise DbclustError(
            f"k is {k}, but there are only {len(rows):,} distinct rows {where} a k of at most "
            f"{len(rows)}."
        )


def encode_sample(
    found: Survey, sample: Sample, settings: Settings, robust: bool, work: Work
) -> tuple[Encoding, Rows, list[str]]:
    skips_missing = settings[MISSING] == "skip"
    encoding, numbers, codes = learn_encoding(found, sample, settings[SCALE], robust, skips_missing)
    rows = collapse(numbers, codes, sample.counts, encoding.space)
    rows = replace(rows, is_sample=sample.is_partial)
    notes = []
    if clipped := [each.reading.name for each in encoding.numbers if each.is_clipped]:
        notes.append(f"clipped far outliers in {listed(sorted(clipped))}")
    if not robust:
        return encoding, rows, notes
    weighted = {found.source.column(name, "`weights`").name for name in settings[WEIGHTS] or ()}
    names = np.array([each.reading.name for each in encoding.categories], object)
    unrelated = unrelated_categories(rows, np.random.default_rng(settings[SEED]), work)
    unrelated &= np.array([name not in weighted for name in names], bool)
    if unrelated.any():
        notes.append(
            f"left out {listed(sorted(names[unrelated]))}: unrelated to every other column"
        )
        encoding = encoding.keeping_categories(np.flatnonzero(~unrelated))
        codes = np.ascontiguousarray(rows.codes[:, ~unrelated])
        rows = collapse(rows.numbers, codes, rows.counts, encoding.space)
    return encoding, replace(rows, is_sample=sample.is_partial), notes


def refit_labels(method: Method, part: Rows, rows: Rows, settings: Settings, work: Work) -> Array:
    """The labels that a fit on `part` gives `rows`."""
    assign = method.assigner(method.fit(part, settings, work).arrays, rows.space)
    return assign(rows.numbers, rows.codes).labels


def _instability(fitted: Fitted, work: Work) -> list[str]:
    """Fit again on each half of the sample: two samples that share no row."""
    rows, settings = fitted.rows, fitted.settings
    if len(rows) < 4 * fitted.fit.k:
        return []
    if settings[RHO_MIN] is not None:
        settings = settings | {K: fitted.fit.k, RHO_MIN: None}
    random = np.random.default_rng(settings[SEED])
    is_first = random.permutation(len(rows)) % 2 == 0
    # A row of many copies is in every sample.
    halves = [rows.take(half | (rows.twins > 0)) for half in (is_first, ~is_first)]
    judged = rows.subsample(5_000, random)
    labels = [refit_labels(fitted.method, half, judged, settings, work) for half in halves]
    own = fitted.assign(judged.numbers, judged.codes).labels
    agreement = min(adjusted_rand(overlap(own, other, judged.counts)) for other in labels)
    if agreement >= _STABLE:
        return []
    return [
        f"unstable: another sample gives a different partition (adjusted Rand index "
        f"{agreement:.2f}); try a larger `sample`, or 0 for all rows"
    ]
