"""From prepared rows to a fit, at any k."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.caching import cached_property
from ...core.options import ROBUST, SEED, WEIGHTS, K
from ...core.rows import Array, Rows, priority_sample
from ...core.settings import Settings
from ...core.work import Work
from ..method import Arrays, Fit
from ..prototypes.fitting import STARTS, fit_prototypes
from ..prototypes.problem import Problem
from . import notes
from .mixture import run_em
from .mixtures import Mixture, Mixtures
from .preparation import Prepared, prepare
from .rules import mixture_arrays, stored_rule, summary_arrays
from .search import Search, Verdict
from .shapes import Terrain
from .starts import Seeds, Starts

_MAX_PROFILES = 200  # more clusters leave too few of the searched rows to each
_POLISHING_ROWS, _POLISHING_STEPS = 20_000, 5


def prepare_for(rows: Rows, settings: Settings, work: Work) -> Prepared:
    weighted = {name.lower() for name in settings[WEIGHTS] or ()}
    is_weighted = np.array([name.lower() in weighted for name in rows.space.names] or [False])
    with work.stage("screen"):
        return prepare(rows, settings[ROBUST], is_weighted, settings[SEED], work)


@dataclass(frozen=True)
class Fitter:
    """The stages that do not depend on k are run once."""

    rows: Rows
    prepared: Prepared
    seeds: Seeds
    settings: Settings
    work: Work

    @cached_property
    def search(self) -> Search:
        rows, terrain = self.prepared.search, Terrain.of(self.prepared.even, self.work)
        return Search(Mixtures(rows, Starts(rows, self.seeds, terrain), self.work), terrain)

    def fit(self, k: int | None) -> tuple[Fit, Array]:
        """The fit, and its label for each row."""
        with self.work.stage("search"):
            said = []
            if k is None:
                natural = self.search.natural_k
                k = natural or self.search.convenient_k()
                said.append(notes.about_k(k, natural is not None))
            fit, labels = self._fit_model(k) or self._fit_centres(k)
            said += [*fit.notes, *notes.about_columns(self.prepared, self.rows.space.names)]
            if k == 1:
                return replace(fit, notes=said), labels
            verdict = self.search.verdict(min(k, _MAX_PROFILES, len(self.prepared.search)))
        has_structure = verdict is not Verdict.CLOUD
        return replace(
            fit, notes=said, warnings=notes.WARNINGS[verdict], has_structure=has_structure
        ), labels

    def _fit_model(self, k: int) -> tuple[Fit, Array] | None:
        """None if no rule leaves every cluster some row."""
        rows = self.prepared.search
        if k > min(_MAX_PROFILES, len(rows)):
            return None
        if k == 1:
            costs = run_em(rows, rows.sums(np.zeros(len(rows)), 1), 0.0, 1).costs
            return self._checked(1, mixture_arrays(rows.columns, costs, 1), [])
        found = self.search.at(k)
        if found.mixture is None:
            assert self.search.terrain
            assert found.cut is not None
            return self._checked(
                k, summary_arrays(self.search.terrain.summarise(found.cut)), [notes.SHAPES]
            )
        for rule in self._polished(found.mixture), found.mixture.outcome.costs:
            arrays = None if rule is None else mixture_arrays(rows.columns, rule, k)
            if arrays and (fit := self._checked(k, arrays, [notes.MIXTURE])):
                return fit
        return None

    def _polished(self, mixture: Mixture) -> Array | None:
        """The costs after a few more steps, on more rows than were searched."""
        whole, searched = self.prepared.rows, self.prepared.search
        if len(whole) == len(searched) or not mixture.is_settled:
            return None
        random = np.random.default_rng(self.settings[SEED])
        rows = whole.take(*priority_sample(self.rows.evidence, _POLISHING_ROWS, random))
        # The rows' own sums under the mixture, since their margins differ from the sample's.
        labels = mixture.labels_of(rows)
        polished = run_em(rows, rows.sums(labels, mixture.k), mixture.coupling, _POLISHING_STEPS)
        shares = np.bincount(polished.labels, rows.counts, mixture.k) / rows.total
        return polished.costs if (2 * shares > mixture.sizes / searched.total).all() else None

    def _checked(self, k: int, arrays: Arrays, said: list[str]) -> tuple[Fit, Array] | None:
        labels, _ = stored_rule(arrays, self.rows.space)(self.rows.numbers, self.rows.codes)
        return (Fit(k, arrays, said), labels) if np.bincount(labels, minlength=k).all() else None

    def _fit_centres(self, k: int) -> tuple[Fit, Array]:
        fit = fit_prototypes(Problem.of, self.rows, self.settings | {K: k, STARTS: 3}, self.work)
        arrays = fit.arrays | {"k": np.array([k])}
        labels, _ = stored_rule(arrays, self.rows.space)(self.rows.numbers, self.rows.codes)
        return Fit(k, arrays, [notes.CENTRES]), labels
