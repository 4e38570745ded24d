"""Features that fill several columns of `numbers`. Each is a direction: a point on a sphere."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core.errors import DbclustError
from ..core.rows import Array
from ..source.relation import Column, Source
from .lists import check_lists, element_family, list_sql
from .numbers import doubles
from .projection import Projection
from .readings import Reading, number_sql, number_text
from .strays import first_value

_UNLEARNT = Projection(np.zeros(0), np.zeros((0, 0)))
_DEGREE_PRECISION = 1e-6  # a tenth of a metre
_ELEMENTS_SHOWN = 4


@dataclass(frozen=True)
class Block(ABC):
    """Before `learn`, it knows only how to read its columns."""

    kind: ClassVar[str]
    reading: Reading
    projection: Projection = field(default=_UNLEARNT, kw_only=True)

    @property
    def readings(self) -> tuple[Reading, ...]:
        return (self.reading,)

    @property
    def name(self) -> str:
        return ", ".join(each.name for each in self.readings)

    @property
    def is_clipped(self) -> bool:
        return self.projection.radius < math.inf

    @property
    def natural_radius(self) -> float:
        """Of the sphere, in the column's own units."""
        return 1.0

    def columns(self, source: Source) -> list[Column]:
        return [source.column(each.name, "the model") for each in self.readings]

    def values_sql(self, source: Source) -> list[str]:
        """What to select for `encode`: an expression for each of `readings`."""
        return list(map(number_sql, self.readings, self.columns(source)))

    def present_sql(self, source: Source) -> str:
        return " AND ".join(f"({value}) IS NOT NULL" for value in self.values_sql(source))

    def reread(self, adapted: Callable[[Reading], Reading]) -> Self:
        """With its readings of single numbers adapted to another source."""
        return self

    def check(self, source: Source) -> None:  # noqa: B027
        """Refuse values that the feature cannot have."""

    @abstractmethod
    def points(self, values: Sequence[pa.Array]) -> Array:
        """[row, element], of any length; NaN for a gap."""

    @abstractmethod
    def describe(self, scaled: Array) -> dict[str, str]:
        """One encoded row in the user's terms, by column."""

    def encode(self, values: Sequence[pa.Array]) -> Array:
        return self.projection.scaled(self.points(values))

    def gaps(self, values: Sequence[pa.Array]) -> Array:
        return np.asarray(~np.isfinite(self.points(values).sum(axis=1)))

    def learn(
        self, values: Sequence[pa.Array], counts: Array, scale: str, clip: bool
    ) -> tuple[Self, Array]:
        """With these rows encoded."""
        projection, scaled = Projection.learn(
            self.points(values), counts, scale, clip, self.reading.weight, self.natural_radius
        )
        return replace(self, projection=projection), scaled


@dataclass(frozen=True)
class Cycle(Block):
    """The point is (cos a, sin a), where a is 2 pi times the value over the period."""

    kind = "cyclic"
    period: float
    start: float = 0.0  # of the turn in which the user writes values: months start at 1

    @property
    def natural_radius(self) -> float:
        return self.period / math.tau

    def reread(self, adapted: Callable[[Reading], Reading]) -> Self:
        return replace(self, reading=adapted(self.reading))

    def points(self, values: Sequence[pa.Array]) -> Array:
        angles = doubles(values[0]) % self.period / self.natural_radius
        return np.column_stack([np.cos(angles), np.sin(angles)])

    def learn(
        self, values: Sequence[pa.Array], counts: Array, scale: str, clip: bool
    ) -> tuple[Self, Array]:
        low, high = (each.as_py() or 0.0 for each in pc.min_max(values[0]).values())
        is_one_turn = high - low <= self.period
        start = low if low > 0 and high >= self.period else -self.period / 2 if low < 0 else 0.0
        return Block.learn(replace(self, start=start * is_one_turn), values, counts, scale, clip)

    def unscaled(self, scaled: Array) -> Array:
        points = self.projection.unscaled(scaled)
        angles = np.arctan2(points[..., 1], points[..., 0])
        # Twice, since a tiny negative number rounds up to the period itself.
        return np.asarray(angles * self.natural_radius % self.period % self.period)

    def text(self, value: float, digits: int = 8) -> str:
        precision = self.period * 10.0**-digits
        within = (value - self.start) % self.period
        is_full_turn = self.period - within < precision
        return number_text(self.reading, self.start + (0 if is_full_turn else within), precision)

    def describe(self, scaled: Array) -> dict[str, str]:
        return {self.name: self.text(float(self.unscaled(scaled)))}


@dataclass(frozen=True)
class Place(Block):
    """The point is (cos lat cos lon, cos lat sin lon, sin lat). `reading` is the latitude's."""

    kind = "geo"
    longitude: Reading

    @property
    def readings(self) -> tuple[Reading, ...]:
        return self.reading, self.longitude

    @property
    def natural_radius(self) -> float:
        return math.degrees(1)

    def reread(self, adapted: Callable[[Reading], Reading]) -> Self:
        return replace(self, reading=adapted(self.reading), longitude=adapted(self.longitude))

    def check(self, source: Source) -> None:
        limits = (("latitude", -90, 90), ("longitude", -180, 360))
        for reading, value, (noun, least, most) in zip(
            self.readings, self.values_sql(source), limits, strict=True
        ):
            stray = first_value(source, value, f"{value} NOT BETWEEN {least} AND {most}")
            if stray is not None:
                raise DbclustError(
                    f"Column {reading.name!r} holds {stray:.12g}, but a {noun} lies between "
                    f"{least} and {most} degrees. Correct the value, and see that `geo` names "
                    "the latitude first."
                )

    def points(self, values: Sequence[pa.Array]) -> Array:
        north, east = np.radians(doubles(values[0])), np.radians(doubles(values[1]) % 360)
        across = np.cos(north)
        return np.column_stack([across * np.cos(east), across * np.sin(east), np.sin(north)])

    def unscaled(self, scaled: Array) -> Array:
        x, y, z = self.projection.unscaled(scaled).T
        return np.asarray(np.degrees([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]).T)

    def describe(self, scaled: Array) -> dict[str, str]:
        return {
            reading.name: number_text(reading, degrees, _DEGREE_PRECISION)
            for reading, degrees in zip(self.readings, self.unscaled(scaled), strict=True)
        }


@dataclass(frozen=True)
class Vector(Block):
    """The point is the list itself. One that is empty, or lacks an element, is a gap."""

    kind = "vector"
    length: int = 0

    def values_sql(self, source: Source) -> list[str]:
        [column] = self.columns(source)
        is_float = element_family(column) in ("float", "double")
        return [column.sql if is_float else list_sql(column, "DOUBLE")]

    def present_sql(self, source: Source) -> str:
        [value] = self.values_sql(source)
        is_whole = f"list_aggregate({value}, 'count') = len({value})"
        return f"({is_whole} AND isfinite(list_aggregate({value}, 'sum'))) IS TRUE"

    def check(self, source: Source) -> None:
        [column], [value] = self.columns(source), self.values_sql(source)
        check_lists(source, column, "DOUBLE", "numbers")
        is_stray = f"len({value}) NOT IN (0, {self.length})"
        length_and_start = f"[len({value})::DOUBLE] || ({value}[:{_ELEMENTS_SHOWN}])::DOUBLE[]"
        if stray := first_value(source, length_and_start, is_stray):
            length = int(stray[0])
            raise DbclustError(
                f"Column {column.name!r} holds {_vector_text(stray[1:], length)}, of length "
                f"{length:,}, but its vectors must all have one length, {self.length:,}. "
                "Correct those rows, or leave the column out with `exclude`."
            )

    def points(self, values: Sequence[pa.Array]) -> Array:
        [lists] = values
        is_whole = pc.equal(pc.list_value_length(lists), self.length).fill_null(False)
        if not is_whole.false_count:
            return doubles(lists.flatten()).reshape(len(lists), self.length)
        whole = doubles(lists.filter(is_whole).flatten())
        points = np.full((len(lists), self.length), np.nan, whole.dtype)
        points[is_whole.to_numpy(zero_copy_only=False)] = whole.reshape(-1, self.length)
        return points

    def describe(self, scaled: Array) -> dict[str, str]:
        point = self.projection.unscaled(scaled)
        direction = (point / (np.linalg.norm(point) or 1))[:_ELEMENTS_SHOWN].round(3) + 0.0
        return {self.name: _vector_text(direction.tolist(), self.length)}


def _vector_text(first: Sequence[float | None], length: int) -> str:
    shown = ["NULL" if each is None else f"{each:g}" for each in first]
    return f"[{', '.join(shown + ['...'] * (length > len(shown)))}]"
