"""A column's values as the user knows them: not scaled, not clipped, and with their gaps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ...core.caching import cached_property
from ...core.rows import Array
from ...features import tags
from ...features.blocks import Block, Cycle, Place
from ...features.categories import TRUTHS as TRUTHS
from ...features.categories import Category
from ...features.encoding import Encoding
from ...features.numbers import Number, doubles
from ...features.readings import Reading, number_text

_TIME_UNITS = (86_400, 3_600, 60, 1)  # in seconds: the steps in which a time is round
_HALF_TURN = 180.0


@dataclass(frozen=True, eq=False)
class Numbers:
    """Amounts, dates and times; also the places of ordered levels, and numbers that wrap."""

    name: str
    reading: Reading
    values: Array  # NaN where missing
    levels: tuple[str, ...] = ()  # of an ordinal
    period: float = 0.0  # of a number that wraps: its values lie from `start` to a period later
    start: float = 0.0

    @property
    def units(self) -> tuple[int, ...]:
        return (1,) if self.levels or self.reading.kind == "number" else _TIME_UNITS

    @property
    def is_amount(self) -> bool:
        """Whether a mean and a total say anything."""
        return self.reading.kind == "number" and not self.levels and not self.period

    @property
    def is_time(self) -> bool:
        return self.reading.kind in ("date", "timestamp", "time")

    @cached_property
    def is_rate(self) -> bool:
        """Whether it is a flag, stored as 0 and 1."""
        is_other = (self.values != 0) & (self.values != 1) & ~np.isnan(self.values)
        return self.is_amount and self.reading.origin is None and not is_other.any()

    @property
    def amounts(self) -> Array:
        return self.values

    @cached_property
    def order(self) -> Array:
        """The rows that have a value, the least first."""
        return np.argsort(self.values)[: np.count_nonzero(~np.isnan(self.values))]

    @cached_property
    def has_missing(self) -> bool:
        return bool(np.isnan(self.values).any())

    @cached_property
    def distinct(self) -> Array:
        rising = self.values[self.order]
        return np.asarray(rising[np.r_[True, rising[1:] > rising[:-1]][: len(rising)]])

    @cached_property
    def are_whole(self) -> bool:
        return self.reading.kind == "number" and bool((self.distinct % 1 == 0).all())

    @cached_property
    def _precision(self) -> float:
        """Eight digits of the middle half's width: finer ones are the noise of arithmetic."""
        distinct = self.distinct
        if len(distinct) < 2:
            return 0.0
        quarter = len(distinct) // 4
        return float(distinct[-1 - quarter] / 2 - distinct[quarter] / 2) * 2e-8

    def text(self, value: float) -> str:
        if self.levels:
            return self.levels[int(np.clip(value, 0, len(self.levels) - 1))]
        return number_text(self.reading, value, self._precision)


@dataclass(frozen=True, eq=False)
class Levels:
    name: str
    category: Category
    codes: Array

    @property
    def level_count(self) -> int:
        return len(self.category.keys)

    @property
    def amounts(self) -> Array | None:
        """Per row, what a mean is taken of."""
        return None if self.truths is None else np.append(self.truths, np.nan)[self.codes]

    @cached_property
    def truths(self) -> Array | None:
        """Of a column of yes and no, per level 1, 0, or NaN if it is missing. Else None."""
        amounts = dict.fromkeys(TRUTHS[0], 1.0) | dict.fromkeys(TRUTHS[1], 0.0) | {"": np.nan}
        if self.level_count > len(amounts):
            return None
        keys = [key.lower() for key in self.category.keys.to_pylist()]
        is_yes_or_no = any(keys) and set(keys) <= amounts.keys()
        return np.array([amounts[key] for key in keys]) if is_yes_or_no else None


@dataclass(frozen=True, eq=False)
class Vectors:
    """Several numbers that mean nothing alone."""

    name: str
    points: Array  # [row, number], as the fit encodes them


@dataclass(frozen=True, eq=False)
class Places(Vectors):
    latitude: Numbers
    longitude: Numbers
    coder: Place

    @property
    def degrees(self) -> tuple[Numbers, Numbers]:
        return self.latitude, self.longitude


@dataclass(frozen=True, eq=False)
class Tags(Vectors):
    category: Category
    rows: Array  # with `codes`, each pair of a row and a tag that it holds
    codes: Array


Attribute = Numbers | Levels | Vectors


def heaviest(codes: Array, weights: Array, most: int) -> Array:
    """The codes that weigh most, rising."""
    tally = np.bincount(codes + 1, weights)[1:]  # without unseen levels
    present = np.flatnonzero(tally)
    return np.sort(present[np.argsort(-tally[present], kind="stable")[:most]])


def places_among(on: Levels | Tags, codes: Array, otherwise: int) -> Array:
    places = np.full(len(on.category.keys) + 1, otherwise)  # the last is for unseen levels
    places[codes] = np.arange(len(codes))
    return np.asarray(places[on.codes])


def attributes_of(
    encoding: Encoding, values: Sequence[pa.Array], numbers: Array, codes: Array
) -> list[Attribute]:
    """In the order of the features. `numbers` and `codes` are the encoded `values`."""
    return [
        Levels(each.name, each.coder, np.ascontiguousarray(codes[:, each.code]))
        if isinstance(each.coder, Category)
        else _numeric(each.name, each.coder, values[each.values], numbers[:, each.numbers])
        for each in encoding.features
    ]


def _numeric(
    name: str, coder: Number | Block, values: Sequence[pa.Array], points: Array
) -> Attribute:
    if isinstance(coder, Number):
        return Numbers(name, coder.reading, doubles(values[0]), coder.levels)
    if isinstance(coder, Cycle):
        return _wrapped(Numbers(name, coder.reading, doubles(values[0])), coder.period, coder.start)
    if isinstance(coder, Place):
        latitude, longitude = (
            Numbers(name, reading, doubles(each))
            for reading, each in zip(coder.readings, values, strict=True)
        )
        east = longitude.values[~np.isnan(longitude.values)]
        if len(east) and np.ptp(east) > _HALF_TURN:  # a cluster may then lie across the seam
            longitude = _wrapped(longitude, 2 * _HALF_TURN, -_HALF_TURN * (east.min() < 0))
        return Places(name, points, latitude, longitude, coder)
    if isinstance(coder, tags.Tags):
        return Tags(name, points, coder.tags, *coder.members(values[0]))
    return Vectors(name, points)


def _wrapped(numbers: Numbers, period: float, start: float) -> Numbers:
    values = numbers.values - np.floor((numbers.values - start) / period) * period
    return replace(numbers, values=values, period=float(period), start=float(start))
