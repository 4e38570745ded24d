"""How the fitted rows lay around their centres: the yardstick for outliers and drift."""

from typing import NamedTuple, Self

import numpy as np

from .. import udfs
from ..core.rows import Array, Rows, Space, quantiles

_USUAL = 0.99
_LEEWAY = 1.25


class Moments(NamedTuple):
    """Sums per cluster. A row's offsets are its numbers less the centre's, then 1 per mismatch."""

    rows: Array
    outliers: Array
    offsets: Array  # [cluster, column]
    squares: Array

    def plus(self, other: "Moments") -> "Moments":
        return Moments(*(ours + theirs for ours, theirs in zip(self, other, strict=True)))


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
    moments: Moments  # of as many rows as were fitted

    def arrays(self) -> dict[str, Array]:
        return self.fences._asdict() | self.moments._asdict()

    @classmethod
    def of(cls, arrays: dict[str, Array]) -> Self:
        fences, moments = ([arrays[name] for name in kind._fields] for kind in (Fences, Moments))
        return cls(Fences(*fences), Moments(*moments))


def measure_baseline(rows: Rows, labels: Array, centres: tuple[Array, Array]) -> Baseline:
    fences = Fences(*centres, np.zeros((2, len(centres[0]))))
    parts = fences.distance_parts(rows.space, rows.numbers, rows.codes, labels)
    for cluster in np.unique(labels):
        own = labels == cluster
        for part, values in enumerate(parts):
            fences.fences[part, cluster] = _LEEWAY * quantiles(
                values[own], rows.counts[own], _USUAL
            )
    fences.fences[:] += 1e-9
    scale = rows.counts.min() if rows.is_sample else 1
    return Baseline(fences, Moments(*(each / scale for each in fences.moments(rows, labels))))
