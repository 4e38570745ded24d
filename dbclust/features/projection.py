"""How a feature of several columns is turned, clipped and scaled: all its columns together."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .. import udfs
from ..core.components import principal_components
from ..core.rows import Array
from .numbers import GAP_NUDGE, read_only
from .tallies import MARGIN, Tally

MAX_WIDTH = 32  # enough for dozens of groups, and every distance costs that many columns
_FULL_WIDTH = 3  # a circle or a sphere keeps every axis, so that far points stay far
_NEGLIGIBLE = 1e-4  # the share of variance in the last axes that are dropped
_VALUES_FOR_AXES = 4_000_000  # 10,000 rows of 384 numbers settle the leading axes
_MIN_ROWS_FOR_AXES = 2_000
_NO_SPREAD = 1e-12  # on the unit sphere: rounding, or 6 micrometres on the globe


@dataclass(frozen=True)
class Projection:
    """A point p becomes z = (p / |p| - centre) @ axes, then z * min(1, radius / |z|) * scale.

    The axes are orthonormal, so distances keep their proportions. A gap is `gap_mark` throughout.
    """

    centre: Array
    axes: Array  # [element, column]
    scale: float = 1.0  # with the user's weight
    radius: float = math.inf
    gap_mark: float = 0.0

    def __eq__(self, other: object) -> bool:
        return have_equal_fields(self, other)

    @property
    def width(self) -> int:
        return int(self.axes.shape[1])

    def scaled(self, points: Array) -> Array:
        """A point that is not finite is a gap."""
        placed = np.empty((len(points), self.width))
        dtype = np.float32 if points.dtype == np.float32 else np.float64
        udfs.encoding.project_directions(
            read_only(points, dtype), read_only(self.axes, np.float64), placed
        )
        placed -= (self.centre[:, None] * self.axes).sum(axis=0)
        if self.radius < math.inf:
            placed *= self.radius / np.maximum(_lengths(placed), self.radius)[:, None]
        placed *= self.scale
        placed += 0.0  # -0.0 becomes 0.0
        placed[np.isnan(placed[:, 0])] = self.gap_mark
        return placed

    def unscaled(self, scaled: Array) -> Array:
        return np.asarray(self.centre + scaled / self.scale @ self.axes.T)

    @classmethod
    def learn(
        cls, points: Array, counts: Array, scale: str, clip: bool, weight: float, unit: float
    ) -> tuple[Self, Array]:
        """With these points scaled. `unit` is the sphere's radius under the scale 'none'."""
        is_present = np.isfinite(points.sum(axis=1))
        is_tame, radius = is_present.copy(), math.inf
        turn = cls._turn(points, counts * is_present)
        placed = turn.scaled(points)
        if clip and is_present.any():
            is_tame[is_present] = _are_tame(placed[is_present], counts[is_present])
        if (is_tame != is_present).any():
            turn = cls._turn(points, counts * is_tame)
            reach = _lengths(turn.scaled(points[is_tame])).max()
            radius = float(reach * (1 + 2 * MARGIN)) if reach > _NO_SPREAD else math.inf
            placed = replace(turn, radius=radius).scaled(points)
        size = 1 / unit if scale == "none" else _size(placed[is_tame], counts[is_tame], scale)
        factor = weight / (size if size > _NO_SPREAD else 1.0)
        gap_mark = GAP_NUDGE * weight * clip
        placed *= factor
        placed[~is_present] = gap_mark
        return replace(turn, scale=factor, radius=radius, gap_mark=gap_mark), placed

    @classmethod
    def _turn(cls, points: Array, counts: Array) -> Self:
        length = points.shape[1]
        if not counts.any():
            return cls(np.zeros(length), np.eye(length, 1))
        chosen, counts = _thinned(counts, max(_VALUES_FOR_AXES // length, _MIN_ROWS_FOR_AXES))
        directions = points[chosen].astype(np.float64)
        lengths = _lengths(directions)
        directions /= np.where(lengths > 0, lengths, 1)[:, None]
        mean, axes, variances = principal_components(directions, counts, MAX_WIDTH)
        if length > _FULL_WIDTH:
            remaining = np.cumsum(variances[::-1])[::-1]
            axes = axes[:, : max(int((remaining > _NEGLIGIBLE * remaining[0]).sum()), 1)]
        return cls(mean, np.ascontiguousarray(axes))


def have_equal_fields(one: object, other: object) -> bool:
    """`==` for dataclasses that hold arrays."""
    if type(one) is not type(other):
        return False
    pairs = ((getattr(one, name), getattr(other, name)) for name in vars(one))
    return all(np.array_equal(a, b) if isinstance(a, np.ndarray) else a == b for a, b in pairs)


def _lengths(points: Array) -> Array:
    return np.asarray(np.sqrt((points * points).sum(axis=1)))


def _thinned(counts: Array, most: int) -> tuple[Array, Array]:
    """Rows that count, and their counts: all, or those at equal steps of the running count."""
    if np.count_nonzero(counts) <= most:
        return np.flatnonzero(counts), counts[counts > 0]
    running = np.cumsum(counts)
    steps = (np.arange(most) + 0.5) / most * running[-1]
    return np.unique(running.searchsorted(steps), return_counts=True)


def _are_tame(placed: Array, counts: Array) -> Array:
    chosen, weights = _thinned(counts, _MIN_ROWS_FOR_AXES)
    middle = [Tally.of(column, weights).quantile(0.5) for column in placed[chosen].T]
    distances = _lengths(placed - middle)
    return np.asarray(distances <= Tally.of(distances, counts).tame_radius())


def _size(placed: Array, counts: Array, scale: str) -> float:
    """The length that becomes 1, so that the feature spreads as one column would."""
    if not len(placed):
        return 0.0
    radii = _lengths(placed)
    if scale == "minmax":  # the diameter, nearly: from the outermost point to the farthest from it
        return float(_lengths(placed - placed[radii.argmax()]).max())
    deviation = math.sqrt(np.average(radii**2, weights=counts))
    return deviation * math.sqrt(12) if scale == "rank" else deviation  # ranks have variance 1/12
