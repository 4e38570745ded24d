"""How each cluster differs from the other rows, feature by feature, from a few rows of each."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..core.caching import cached_property
from ..core.rows import Array, Rows, cross_table
from ..features.encoding import Encoding

_ROWS = 3_000
_MIN_ROWS_PER_CLUSTER = 50  # enough to tell a share within about 7 points


@dataclass(frozen=True)
class Contrasts:
    encoding: Encoding
    rows: Rows  # by cluster, with counts that add up to 1
    labels: Array
    k: int

    @classmethod
    def of(cls, encoding: Encoding, rows: Rows, labels: Array, k: int) -> Self:
        order = np.argsort(labels, kind="stable")
        rows, labels = rows.take(order), labels[order]
        shares = rows.counts / rows.counts.sum()
        if len(rows) > _ROWS:
            # Systematic sampling by weight within each cluster: no seed, and no cluster is missed.
            masses, draws = np.bincount(labels, shares, k), max(_ROWS // k, _MIN_ROWS_PER_CLUSTER)
            steps = (np.arange(draws) + 0.5) / draws
            points = (np.cumsum(masses) - masses)[:, None] + masses[:, None] * steps
            drawn = np.searchsorted(np.cumsum(shares)[:-1], points[masses > 0].ravel())
            chosen, copies = np.unique(drawn, return_counts=True)
            rows, labels = rows.take(chosen), labels[chosen]
            shares = masses[labels] * copies / draws
        return cls(encoding, replace(rows, counts=shares), labels, k)

    @cached_property
    def shares(self) -> Array:
        return np.bincount(self.labels, self.rows.counts, self.k)

    def means(self, values: Array) -> Array:
        """From [row, column] to [cluster, column]."""
        present, starts = self._starts
        means = np.zeros((self.k, values.shape[1]))
        sums = np.add.reduceat(values * self.rows.counts[:, None], starts)
        means[present] = sums / self.shares[present, None]
        return means

    @cached_property
    def _starts(self) -> tuple[Array, Array]:
        starts = np.flatnonzero(np.diff(self.labels, prepend=-1))
        return self.labels[starts], starts

    def others(self, means: Array) -> Array:
        """From each cluster's means to those of the rows outside it."""
        shares = self.shares[:, None]
        return np.asarray((self.shares @ means - shares * means) / np.maximum(1 - shares, 1e-12))

    @cached_property
    def below_and_above(self) -> tuple[Array, Array]:
        """For each number, the share of the rows that are less, and of those that are greater."""
        order = np.argsort(self.rows.numbers, axis=0)
        values, counts = np.take_along_axis(self.rows.numbers, order, 0), self.rows.counts[order]
        ends = np.cumsum(counts, axis=0)
        starts, is_tied = ends - counts, values[1:] == values[:-1]
        starts[1:][is_tied], ends[:-1][is_tied] = 0, 1
        below, above = np.empty_like(ends), np.empty_like(ends)
        np.put_along_axis(below, order, np.maximum.accumulate(starts), 0)
        np.put_along_axis(above, order, 1 - np.minimum.accumulate(ends[::-1])[::-1], 0)
        return below, above

    @cached_property
    def ranks(self) -> "Spread":
        """From 0 to 1; equal numbers share the middle of their ranks."""
        below, above = self.below_and_above
        return self._spread((1 + below - above) / 2)

    @cached_property
    def numbers(self) -> "Spread":
        return self._spread(self.rows.numbers)

    def _spread(self, values: Array) -> "Spread":
        means = self.means(values)
        variances = self.means((values - means[self.labels]) ** 2)
        between = self.shares @ (means - self.shares @ means) ** 2
        return Spread(means, variances, between, between + self.shares @ variances)

    @cached_property
    def levels(self) -> list[tuple[Array, Array]]:
        """Per category: the codes that occur, and their shares [cluster, code] in each cluster."""
        found = []
        for codes in self.rows.codes.T:
            present, places = np.unique(codes, return_inverse=True)
            table = cross_table(self.labels, places, self.rows.counts, (self.k, len(present)))
            found.append((present, table / np.maximum(self.shares, 1e-300)[:, None]))
        return found

    @cached_property
    def explained(self) -> Array:
        """Per feature, the share of its variation that lies between the clusters."""
        explained = []
        for feature in self.encoding.features:
            if feature.code is None:
                spreads = (self.numbers, self.ranks)
                explained.append(max(each.explained(feature.numbers) for each in spreads))
            else:  # by Gini's impurity, the variance of the dummy codes
                shares = self.levels[feature.code][1]
                total = 1 - ((self.shares @ shares) ** 2).sum()
                within = 1 - self.shares @ (shares**2).sum(axis=1)
                explained.append(1 - within / total if total > 1e-9 else 0.0)
        return np.array(explained)


@dataclass(frozen=True)
class Spread:
    means: Array  # [cluster, column]
    variances: Array
    between: Array  # per column, the variance of the clusters' means
    total: Array

    def explained(self, columns: slice) -> float:
        total = self.total[columns].sum()
        return float(self.between[columns].sum() / total) if total > 1e-20 else 0.0
