"""How the fitted rows lay around their centres: the yardstick for outliers and drift."""

from typing import NamedTuple, Self

import numpy as np

from .. import udfs
from ..core.rows import Array, Rows, Space, sorted_quantiles

_USUAL = 0.99  # the share of a cluster's rows that sets its fence
_LEEWAY = 1.25  # beyond those, so that rows like the fitted ones are hardly ever outliers
_ROUNDING = 1e-9  # a cluster of equal rows has a fence too
_OPTIONAL = ("gaps", "private_levels")
_NO_LEVELS = np.zeros((0, 2), np.int64)


class Moments(NamedTuple):
    """Sums per cluster. A row's offsets are its numbers less the centre's, then 1 per mismatch."""

    rows: Array
    outliers: Array
    offsets: Array  # [cluster, column]
    squares: Array

    def plus(self, other: "Moments") -> "Moments":
        return Moments(*(ours + theirs for ours, theirs in zip(self, other, strict=True)))

    def scaled(self, factor: float) -> "Moments":
        return Moments(*(each * factor for each in self))


class Fences(NamedTuple):
    centre_numbers: Array
    centre_codes: Array
    fences: Array  # [part, cluster]: the farthest usual Euclidean distance, and mismatch

    def distance_parts(self, space: Space, numbers: Array, codes: Array, labels: Array) -> Array:
        centres = space.exact(self.centre_numbers, self.centre_codes)
        rows = space.exact(numbers, codes)
        return udfs.distance.pair_parts(rows, np.arange(len(labels)), centres, labels)

    def are_outliers(self, parts: Array, labels: Array) -> Array:
        return np.asarray((parts > self.fences[:, labels]).any(axis=0))

    def moments(self, rows: Rows, labels: Array) -> Moments:
        parts = self.distance_parts(rows.space, rows.numbers, rows.codes, labels)
        k = len(self.centre_numbers)
        offsets = np.hstack(
            [rows.numbers - self.centre_numbers[labels], rows.codes != self.centre_codes[labels]]
        )

        def summed(values: Array) -> Array:
            return np.bincount(labels, values * rows.counts, k)

        return Moments(
            np.bincount(labels, rows.counts, k),
            summed(self.are_outliers(parts, labels)),
            np.array([summed(column) for column in offsets.T]).T,
            np.array([summed(column * column) for column in offsets.T]).T,
        )


class Baseline(NamedTuple):
    fences: Fences
    moments: Moments  # of as many rows as the fitted ones are worth
    gaps: Array | None = None  # per feature, its share of missing values; format 1 has none
    private_levels: Array = _NO_LEVELS  # (column, code): those that an export leaves out

    def arrays(self) -> dict[str, Array]:
        optional = {name: getattr(self, name) for name in _OPTIONAL}
        present = {name: array for name, array in optional.items() if array is not None}
        return self.fences._asdict() | self.moments._asdict() | present

    @classmethod
    def of(cls, arrays: dict[str, Array]) -> Self:
        fences, moments = ([arrays[name] for name in kind._fields] for kind in (Fences, Moments))
        optional = {name: arrays[name] for name in _OPTIONAL if name in arrays}
        return cls(Fences(*fences), Moments(*moments), **optional)


def measure_baseline(
    rows: Rows, labels: Array, centres: tuple[Array, Array]
) -> tuple[Fences, Moments]:
    fences = Fences(*centres, np.zeros((2, len(centres[0]))))
    parts = fences.distance_parts(rows.space, rows.numbers, rows.codes, labels)
    by_cluster, evidence = np.argsort(labels, kind="stable"), rows.evidence
    for own in np.split(by_cluster, np.flatnonzero(np.diff(labels[by_cluster])) + 1):
        for part, values in enumerate(parts):
            order = own[np.argsort(values[own])]
            running = np.cumsum(evidence[order])
            usual = sorted_quantiles(values[order], running, _USUAL, running[-1])
            fences.fences[part, labels[own[0]]] = _LEEWAY * usual
    fences.fences[:] += _ROUNDING
    return fences, fences.moments(rows, labels)
