"""A method's fit of prepared rows, and whether another sample would give the same."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from ..core.agreement import adjusted_rand, overlap
from ..core.caching import cached_property
from ..core.errors import DbclustError
from ..core.options import SEED, K
from ..core.rows import Array, Rows, cross_table
from ..core.settings import Settings
from ..core.work import Work
from ..features.encoding import Encoding
from ..features.sample import Sample
from ..methods.dpcm.options import CENTRE_OPTIONS
from ..methods.method import Assigner, Fit, Method
from ..models.assigning import LazyAssigner
from .preparing import Prepared

_STABLE = 0.9  # adjusted Rand index
_QUICK_ROWS = 3_000  # a partition that so few rows find again needs no larger test
_JUDGED_ROWS = 2_000  # enough to tell the index within about 0.02


@dataclass(frozen=True)
class Fitted:
    method: Method
    settings: Settings
    prepared: Prepared
    fit: Fit
    remarks: list[str] = field(default_factory=list)  # beside those of `prepared` and `fit`
    failure: str | None = None  # why a group could not be divided

    @property
    def k(self) -> int:
        return self.fit.k

    @property
    def encoding(self) -> Encoding:
        return self.prepared.encoding

    @property
    def rows(self) -> Rows:
        return self.prepared.rows

    @property
    def sample(self) -> Sample | None:
        return self.prepared.sample

    @property
    def notes(self) -> list[str]:
        """Without the warnings."""
        return self.prepared.notes + self.fit.notes + self.remarks

    @property
    def rows_fitted(self) -> int:
        return len(self.rows) if self.rows.is_sample else round(self.prepared.copies.sum())

    @cached_property
    def assign(self) -> Assigner:
        return LazyAssigner(self.method.name, self.fit.arrays, self.rows.space)

    @cached_property
    def labels(self) -> Array:
        """Of the fitted rows."""
        return self.assign(self.rows.numbers, self.rows.codes).labels

    @cached_property
    def centres(self) -> tuple[Array, Array]:
        return self.fit.centres or means_and_modes(self.rows, self.labels, self.k)

    def noting(self, *notes: str) -> "Fitted":
        noted = replace(self, remarks=[*self.remarks, *notes])
        vars(noted).update(vars(self) | vars(noted))  # what is cached still holds
        return noted


def means_and_modes(rows: Rows, labels: Array, k: int) -> tuple[Array, Array]:
    sizes = np.bincount(labels, rows.counts, k)
    shares = rows.counts / sizes[labels]
    means = np.zeros((k, rows.numbers.shape[1]))
    for column, values in enumerate(rows.numbers.T):
        means[:, column] = np.bincount(labels, values * shares, k)
    modes = np.zeros((k, rows.codes.shape[1]), np.int32)
    for column, levels in enumerate(rows.space.levels):
        table = cross_table(labels, rows.codes[:, column], rows.counts, (k, levels))
        modes[:, column] = table.argmax(axis=1)
    return means, modes


def with_k(settings: Settings, k: int) -> Settings:
    """`k` in place of whatever else chose the number of clusters."""
    return settings | {K: k} | {option: None for option in CENTRE_OPTIONS if option in settings}


def fit_prepared(method: Method, prepared: Prepared, settings: Settings, work: Work) -> Fitted:
    prepared.require_rows_for(settings[K])
    return Fitted(method, settings, prepared, method.fit(prepared.rows, settings, work))


def sampling_notes(fitted: Fitted, fitted_rows: Rows, work: Work) -> list[str]:
    """`fitted_rows` are those that the method was given."""
    if not fitted.rows.is_sample:
        return []
    notes = [f"fitted on a sample of {len(fitted.rows):,} of {fitted.prepared.row_count:,} rows"]
    if (agreement := _agreement_of_a_refit(fitted, fitted_rows, work)) < _STABLE:
        notes.append(
            f"unstable: another sample gives a different partition (adjusted Rand index "
            f"{agreement:.2f}); try a larger `sample`, or 0 for all rows"
        )
    return notes


def _agreement_of_a_refit(fitted: Fitted, rows: Rows, work: Work) -> float:
    """At the same k: on a few rows first, and on half the sample only if those disagree."""
    half, agreement = len(rows) // 2, 1.0
    if fitted.k == 1 or half < 2 * fitted.k:
        return agreement
    settings = with_k(fitted.settings, fitted.k)
    random = np.random.default_rng(settings[SEED])
    judged = rows.subsample(_JUDGED_ROWS, random)
    own = fitted.assign(judged.numbers, judged.codes).labels
    is_quick_worthwhile = 20 * fitted.k <= _QUICK_ROWS < half // 2
    for size in [_QUICK_ROWS] * is_quick_worthwhile + [half]:
        with suppress(DbclustError):  # fewer rows may differ too little for k clusters
            part = rows.subsample(size, random)
            refit = fitted.method.fit(part, settings, work)
            other = fitted.method.assigner(refit.arrays, rows.space)(judged.numbers, judged.codes)
            agreement = adjusted_rand(overlap(own, other.labels, judged.counts))
            if agreement >= _STABLE:
                break
    return agreement
