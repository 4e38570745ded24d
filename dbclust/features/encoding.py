"""The frozen way from a source's columns to arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa

from ..core.errors import DbclustError
from ..core.options import CATEGORICAL, COLUMNS, EXCLUDE, NUMERICAL
from ..core.rows import Array, Space
from ..core.settings import Option
from ..source.relation import Column, Source
from .categories import Category
from .numbers import Number
from .readings import MARKERS, Reading, holds_text, natural_kind, number_sql, present_sql, text_sql
from .roles import Role, Survey
from .sample import Sample
from .text_values import read_text

_FEW_ROWS = 5_000


@dataclass(frozen=True)
class Feature:
    """One column as the user sees it, and where it lies in the arrays."""

    name: str
    kind: str  # number, ordinal, cyclic, geo, tags, vector or category
    columns: tuple[str, ...]  # of the source: two for geo, else one
    coder: Number | Category
    values: slice  # of `Encoding.values_sql`
    numbers: slice  # of the columns of `numbers`; empty for a category
    code: int | None = None  # a category's column of `codes`


@dataclass(frozen=True)
class Encoding:
    numbers: tuple[Number, ...]
    categories: tuple[Category, ...]
    names: tuple[str, ...]  # in the source's order; the arrays' order depends on contents alone
    skips_missing: bool

    @property
    def readings(self) -> list[Reading]:
        return [each.reading for each in self.numbers] + [each.reading for each in self.categories]

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        """In the order of the arrays: those in `numbers`, then those in `codes`."""
        features, split = [], len(self.numbers)
        coders: list[Number | Category] = [*self.numbers, *self.categories]
        for at, coder in enumerate(coders):
            name, own = coder.reading.name, slice(at, at + 1)
            if at < split:
                features.append(Feature(name, "number", (name,), coder, own, own))
            else:
                empty = slice(0, 0)
                features.append(Feature(name, "category", (name,), coder, own, empty, at - split))
        return tuple(features)

    @cached_property
    def owners(self) -> Array:
        """Per column of `numbers` and then of `codes`, the place of its feature in `features`."""
        widths = [each.numbers.stop - each.numbers.start or 1 for each in self.features]
        return np.repeat(np.arange(len(widths)), widths)

    @property
    def clipped(self) -> list[str]:
        """The features whose far outliers are clipped."""
        return [each.reading.name for each in self.numbers if each.is_clipped]

    @property
    def role_options(self) -> dict[Option[Any], Any]:
        """The options that choose these columns again, in the same roles."""
        return {
            COLUMNS: list(self.names),
            EXCLUDE: None,
            NUMERICAL: [each.reading.name for each in self.numbers],
            CATEGORICAL: [each.reading.name for each in self.categories],
        }

    @cached_property
    def space(self) -> Space:
        weights = np.array([each.reading.weight for each in self.categories])
        return Space(
            np.array([len(each.keys) for each in self.categories], np.int64),
            entropy_weights([each.entropy for each in self.categories]) * weights,
            weights,
            np.array([each.reading.weight for each in self.numbers]),
            np.array([each.scaled(np.array([np.nan]))[0] for each in self.numbers]),
            np.arange(len(self.numbers)),
        )

    def keeping_categories(self, kept: Array) -> Self:
        categories = tuple(self.categories[at] for at in kept)
        used = {each.reading.name for each in self.numbers} | {
            each.reading.name for each in categories
        }
        names = tuple(name for name in self.names if name in used)
        return replace(self, categories=categories, names=names)

    def describe(self, numbers: Array, codes: Array) -> dict[str, str | None]:
        """One encoded row, in the user's units and spellings."""
        texts: dict[str, str | None] = {}
        for number, value in zip(self.numbers, numbers, strict=True):
            texts[number.reading.name] = number.text(float(number.unscaled(value)))
        for category, code in zip(self.categories, codes, strict=True):
            texts[category.reading.name] = category.text(code)
        return {name: texts[name] for name in self.names}

    def values_sql(self, source: Source) -> list[str]:
        """What to select for `encode`."""
        pairs = [(each, source.column(each.name, "the model")) for each in self.readings]
        return [number_sql(*pair) if pair[0].is_numeric else text_sql(pair[1]) for pair in pairs]

    def encode(self, values: Sequence[pa.Array]) -> tuple[Array, Array]:
        count, split = len(values[0]), len(self.numbers)
        numbers = np.empty((split, count))
        for at, number in enumerate(self.numbers):
            numbers[at] = number.scaled(values[at].to_numpy(zero_copy_only=False))
        codes = np.empty((len(self.categories), count), np.int32)
        for at, category in enumerate(self.categories):
            codes[at] = category.codes(values[split + at])
        return np.ascontiguousarray(numbers.T), np.ascontiguousarray(codes.T)

    def adapt(self, source: Source) -> tuple[Self, Source]:
        """This encoding for another source, whose columns may be typed or spelt differently."""
        numbers = [replace(each, reading=_reread(source, each.reading)) for each in self.numbers]
        categories = [_with_blanks(source, each) for each in self.categories]
        adapted = replace(self, numbers=tuple(numbers), categories=tuple(categories))
        pairs = [(each, source.column(each.name, "the model")) for each in adapted.readings]
        if self.skips_missing:
            source = source.where(present_sql(*pair) for pair in pairs)
        return adapted, source


def entropy_weights(entropies: Sequence[float]) -> Array:
    return np.array(entropies, float) / (sum(sorted(entropies)) or 1.0)


def _reread(source: Source, reading: Reading) -> Reading:
    column = source.column(reading.name, "the model")
    if holds_text(column):
        is_date = reading.kind != "number"
        return read_text(source, column, reading, dates=is_date, required=True) or reading
    if not _is_compatible(reading, column) and _has_values(source, column):
        raise DbclustError(
            f"Column {column.name!r} of {source.name} is {column.type}, but the model was fitted "
            f"on a {reading.kind} there. Convert the column."
        )
    return reading


def _is_compatible(reading: Reading, column: Column) -> bool:
    kinds = {reading.kind, "number" if column.type_id == "boolean" else natural_kind(column)}
    return len(kinds) == 1 or kinds == {"date", "timestamp"}


def _has_values(source: Source, column: Column) -> bool:
    return bool(source.session.rows(f"SELECT count({column.sql}) FROM {source.rows}")[0][0])


def _with_blanks(source: Source, category: Category) -> Category:
    """In a file, a marker that the fit never saw as a level is a missing value."""
    if not source.is_text_file:
        return category
    keys = set(category.keys.to_pylist())
    blanks = tuple(marker for marker in MARKERS if marker not in keys)
    return replace(category, reading=replace(category.reading, blanks=blanks))


def learn_encoding(
    survey: Survey, sample: Sample, scale: str, clip: bool, skips_missing: bool
) -> tuple[Encoding, Array, Array]:
    """The encoding, and the sample's numbers and codes."""
    counts = sample.counts

    def learn(role: Role) -> tuple[Number | Category, Array]:
        values = sample.values[role.column.sql].combine_chunks()
        if role.levels:
            keys = sample.values[f"{role.column.sql}_key"].combine_chunks()
            return Category.learn(role.reading, role.levels.entropy, values, keys, counts)
        assert role.numbers
        raw = values.to_numpy(zero_copy_only=False)
        number = Number.learn(role.reading, role.numbers, raw, counts, scale, clip)
        return number, number.scaled(raw)

    spread = survey.source.session.work.map if len(counts) > _FEW_ROWS else map
    learnt = list(spread(learn, survey.used))
    numbers = [(each, values) for each, values in learnt if isinstance(each, Number)]
    categories = [(each, values) for each, values in learnt if isinstance(each, Category)]
    numbers.sort(
        key=lambda each: (round(float(np.average(each[1], weights=counts)), 5), _name(each[0]))
    )
    categories.sort(key=lambda each: (each[0].entropy, len(each[0].keys), _name(each[0])))
    encoding = Encoding(
        tuple(number for number, _ in numbers),
        tuple(category for category, _ in categories),
        tuple(role.column.name for role in survey.used),
        skips_missing,
    )
    return (
        encoding,
        _side_by_side([scaled for _, scaled in numbers], len(counts), np.float64),
        _side_by_side([codes for _, codes in categories], len(counts), np.int32),
    )


def _name(feature: Number | Category) -> str:
    return feature.reading.name.lower()


def _side_by_side(columns: list[Array], count: int, dtype: type) -> Array:
    return np.ascontiguousarray(np.array(columns, dtype).reshape(len(columns), count).T)
