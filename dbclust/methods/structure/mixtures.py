"""The best mixture for each k, and whether its clusters are groups or a division of a continuum."""

from dataclasses import dataclass, field

import numpy as np

from ... import udfs
from ...core.agreement import adjusted_rand, overlap
from ...core.caching import cached_property
from ...core.rows import Array
from ...core.work import Work
from .columns import Recoded
from .mixture import price_per_cluster, run_em, valleys
from .shapes import is_balanced
from .starts import Starts

# The share of each covariance that a mixture keeps. With nearly all of it, a cluster must stand
# apart from what correlation explains. With little, clusters follow the columns' common factors.
_GROUPS, _DIVISION = 0.85, 0.15
MIN_GAIN = 0.03  # nats a row; one cloud of skewed, correlated numbers reaches 0.02
DEEP = 0.65  # the valley between normal clusters 3.5 deviations apart, in some hundred rows
MOST = 0.6  # of what twice as many clusters gain
_ELBOW = 0.1  # what one more cluster gains, over what each so far has
_SCARCITY = 4  # rows a cluster at which its price doubles
_SPARE = 0.5  # of a cluster's price
_CRISP = 0.07  # overlap over gain; so little shows groups, though small ones have no clear valley
MIN_ROWS = 5  # fewer are outliers, not a group
_MIN_SEGMENT = 0.02  # of the rows, in a division
_SAME_ROWS = 0.75  # Jaccard index
_MANY_VALUES = 12  # more than a rating has
_SAME_PARTITION = 0.65  # adjusted Rand index
_MOSTLY_AMOUNTS = 0.75  # of the columns
_DIVISION_STEPS = 8  # on a continuum, more steps only grow one segment at the others' cost
_ALL_STEPS = 30
_ROUGH_STEPS = 8  # enough to see what more clusters would gain


@dataclass(frozen=True)
class Mixture:
    rows: Recoded
    outcome: "udfs.mixture.Outcome"
    coupling: float
    is_settled: bool  # whether it was left to converge
    gain: float  # in likelihood over one cluster, less the price of the parameters; nats a row

    @property
    def k(self) -> int:
        return len(self.outcome.sums)

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.outcome.labels, self.rows.counts, self.k)

    @cached_property
    def smallest(self) -> float:
        """How many observations the smallest cluster has."""
        return float(np.bincount(self.outcome.labels, self.rows.observations, self.k).min())

    @cached_property
    def valleys(self) -> Array:
        return valleys(self.rows, self.outcome)

    @property
    def is_distinct(self) -> bool:
        """Whether a valley parts every two clusters."""
        return bool(self.gain > MIN_GAIN and self.valleys.max() < DEEP)

    @property
    def is_balanced(self) -> bool:
        return is_balanced(self.sizes)

    @property
    def sets_a_value_apart(self) -> bool:
        """Whether a cluster is the rows with an amount's commonest value, as one-time buyers are.

        The other rows then still spread along that amount.
        """
        counts, labels = self.rows.counts, self.outcome.labels
        for amounts in self.rows.amounts.T:
            values, which = np.unique(amounts, return_inverse=True)
            is_common = which == np.bincount(which, counts).argmax()
            shared = np.bincount(labels, counts * is_common, self.k)
            either = self.sizes + shared.sum() - shared
            is_large = len(values) > _MANY_VALUES and shared.sum() > self.rows.total / 4
            if is_large and (shared > _SAME_ROWS * either).any():
                return True
        return False

    def labels_of(self, rows: Recoded) -> Array:
        return udfs.mixture.classify(self.outcome.costs, rows.amounts, rows.cells)[0]

    @property
    def worth(self) -> float:
        return self.gain - self.outcome.overlap


@dataclass(frozen=True)
class Mixtures:
    rows: Recoded
    starts: Starts
    work: Work
    _groups: dict[int, Mixture] = field(default_factory=dict)
    _rough: dict[tuple[int, int], Mixture] = field(default_factory=dict)
    _divisions: dict[int, Mixture] = field(default_factory=dict)

    def at(self, k: int) -> Mixture:
        """Groups if the table has k of them, and else a division. A cluster may be empty."""
        groups = self.groups(k)
        if self.is_natural(groups):
            return groups
        division = self.division(k)
        # Covariances settle borders better, unless they leave categories alone to draw them.
        if self.rows.amounts.shape[1] < _MOSTLY_AMOUNTS * len(self.rows.columns.weights):
            return division
        for rival in groups, self.fit(division.outcome.sums, _GROUPS):
            table = overlap(division.outcome.labels, rival.outcome.labels, self.rows.counts)
            is_even = rival.sizes.min() >= min(division.sizes.min(), self._min_segment(k)) / 2
            if is_even and adjusted_rand(table) > _SAME_PARTITION:
                return rival
        return division

    def is_natural(self, found: Mixture) -> bool:
        """Whether these are the table's own groups: they are clear, and more would add little."""
        if found.gain < MIN_GAIN or not found.sizes.all():
            return False
        finer = self._finer(found.k)
        if found.gain < MOST * max((each.gain for each in finer), default=0):
            return False
        # Half the price is what chance gains, and what is beyond chance shows a continuum.
        spare = _SPARE * price_per_cluster(self.rows)
        slopes = ((each.gain - found.gain) / (each.k - found.k) + spare for each in finer)
        is_elbow = max(slopes, default=0) < _ELBOW * found.gain / (found.k - 1)
        if is_elbow and found.outcome.overlap < _CRISP * found.gain:
            return True
        return (is_elbow or found.is_balanced) and found.is_distinct

    def _finer(self, k: int) -> list[Mixture]:
        """Rough fits of a few more clusters, and of twice as many."""
        keys = [(count, self.starts.piece_count(k)) for count in (k + 2, 2 * k + 2)]
        for key in keys:
            if key not in self._rough and (sums := self.starts.from_pieces(*key)) is not None:
                self._rough[key] = self.fit(sums, _GROUPS, _ROUGH_STEPS)
        return [self._rough[key] for key in keys if key in self._rough]

    def groups(self, k: int) -> Mixture:
        if k not in self._groups:
            min_rows = min(MIN_ROWS, self.rows.total / k / 4)
            fits = self._filled(self.starts.all(k), _GROUPS, min_rows)
            self._groups[k] = max(fits, key=lambda each: each.worth)
        return self._groups[k]

    def division(self, k: int) -> Mixture:
        if k not in self._divisions:
            start = self.starts.along_shared_directions(k)
            fits = self._filled([start], _DIVISION, self._min_segment(k), _DIVISION_STEPS)
            self._divisions[k] = fits[0]
        return self._divisions[k]

    def fit(
        self, sums: Array, coupling: float, steps: int = _ALL_STEPS, by_size: bool = True
    ) -> Mixture:
        self.work.check()
        outcome = run_em(self.rows, sums, coupling, steps, by_size)
        # Among a few rows, a cluster gains more by chance than a large-sample price allows for.
        scarcity = 1 + _SCARCITY * len(sums) / self.rows.total
        price = (len(sums) - 1) * price_per_cluster(self.rows) * scarcity
        return Mixture(
            self.rows,
            outcome,
            coupling,
            steps == _ALL_STEPS,
            outcome.likelihood - self._baseline - price,
        )

    @cached_property
    def _baseline(self) -> float:
        return run_em(self.rows, self.rows.sums(np.zeros(len(self.rows)), 1), _GROUPS, 1).likelihood

    def _min_segment(self, k: int) -> float:
        return self.rows.total * min(_MIN_SEGMENT, 0.2 / k)

    def _filled(
        self, starts: list[Array], coupling: float, min_rows: float, steps: int = _ALL_STEPS
    ) -> list[Mixture]:
        """Those that leave no cluster too small; on one cloud, only the starts' own borders do."""
        fits = [self.fit(sums, coupling, steps) for sums in starts]
        if not any(each.smallest >= min_rows for each in fits):
            fits += [self.fit(sums, coupling, 1, by_size=False) for sums in starts]
        enough = min(min_rows, max(each.smallest for each in fits))
        return [each for each in fits if each.smallest >= enough]
