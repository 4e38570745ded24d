"""The frozen way from a source's columns to arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, Self

import numpy as np
import pyarrow as pa

from ..core.caching import cached_property
from ..core.options import CATEGORICAL, COLUMNS, CYCLIC, EXCLUDE, GEO, NUMERICAL, ORDINAL
from ..core.rows import Array, Space, relative_counts
from ..core.settings import Option
from ..source.relation import Source
from .blocks import Block, Cycle, Vector
from .categories import Category
from .feature import Coder
from .feature import Feature as Feature
from .meaning import adapt_reading, for_model, for_new_rows
from .numbers import Number, doubles
from .readings import Reading
from .role import Role
from .sample import Sample
from .survey import Survey

_FEW_ROWS = 5_000  # not worth threads
_FEW_WEIGHTED_ROWS = 20  # so few are totals, of which even the lightest stands for many


@dataclass(frozen=True)
class Encoding:
    """The arrays hold `numbers`, then `blocks`; and `categories`. Contents decide each order."""

    numbers: tuple[Number, ...]
    categories: tuple[Category, ...]
    names: tuple[str, ...]  # the source's columns, in its order
    skips_missing: bool
    blocks: tuple[Block, ...] = ()

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        """In the order of the arrays: those in `numbers`, then those in `codes`."""
        features: list[Feature] = []
        value = number = 0
        coders: list[Coder] = [*self.numbers, *self.blocks, *self.categories]
        for coder in coders:
            columns: tuple[str, ...] = (coder.reading.name,)
            code = None
            if isinstance(coder, Number):
                kind, width = "ordinal" if coder.levels else "number", 1
            elif isinstance(coder, Block):
                kind, width = coder.kind, coder.projection.width
                columns = tuple(each.name for each in coder.readings)
            else:
                kind, width = "category", 0
                code = len(features) - len(self.numbers) - len(self.blocks)
            places = slice(value, value + len(columns)), slice(number, number + width)
            value, number = places[0].stop, places[1].stop
            features.append(Feature(", ".join(columns), kind, columns, coder, *places, code))
        return tuple(features)

    @property
    def readings(self) -> list[Reading]:
        """One for each of `values_sql`."""
        return [
            *(each.reading for each in self.numbers),
            *(reading for each in self.blocks for reading in each.readings),
            *(each.reading for each in self.categories),
        ]

    @cached_property
    def owners(self) -> Array:
        """Per column of `numbers` and then of `codes`, the place of its feature in `features`."""
        widths = [each.numbers.stop - each.numbers.start or 1 for each in self.features]
        return np.repeat(np.arange(len(widths)), widths)

    @property
    def values_per_row(self) -> int:
        """About how many numbers a row takes on its way through `encode`."""
        return len(self.owners) + sum(
            each.length for each in self.blocks if isinstance(each, Vector)
        )

    @property
    def clipped(self) -> list[str]:
        """The features whose far outliers are clipped."""
        numbers = [each.reading.name for each in self.numbers if each.is_clipped]
        return numbers + [each.name for each in self.blocks if each.is_clipped]

    @property
    def role_options(self) -> dict[Option[Any], Any]:
        """The options that choose these columns again, in the same roles."""
        orders = {each.reading.name: list(each.levels) for each in self.numbers if each.levels}
        periods = {each.name: each.period for each in self.blocks if isinstance(each, Cycle)}
        return {
            COLUMNS: list(self.names),
            EXCLUDE: None,
            NUMERICAL: [each.name for each in self.features if each.kind == "number"],
            CATEGORICAL: [each.reading.name for each in self.categories],
            ORDINAL: orders or None,
            CYCLIC: periods or None,
            GEO: next((list(each.columns) for each in self.features if each.kind == "geo"), None),
        }

    @cached_property
    def space(self) -> Space:
        weights = np.array([each.coder.reading.weight for each in self.features])
        category_weights = weights[len(weights) - len(self.categories) :]
        owners = self.owners[: len(self.owners) - len(self.categories)]
        gap_marks = [each.gap_mark for each in self.numbers]
        gap_marks += [each.projection.gap_mark for each in self.blocks]
        return Space(
            np.array([len(each.keys) for each in self.categories], np.int64),
            entropy_weights([each.entropy for each in self.categories]) * category_weights,
            category_weights,
            weights[owners],
            np.array(gap_marks)[owners],
            owners,
            tuple(self.features[owner].name for owner in self.owners),
        )

    def keeping_categories(self, kept: Array) -> Self:
        narrowed = replace(self, categories=tuple(self.categories[at] for at in kept))
        used = {each.name for each in narrowed.readings}
        return replace(narrowed, names=tuple(name for name in self.names if name in used))

    def describe(self, numbers: Array, codes: Array) -> dict[str, str | None]:
        """One encoded row, in the user's units and spellings, by the source's columns."""
        texts: dict[str, str | None] = {}
        for feature in self.features:
            coder, own = feature.coder, numbers[feature.numbers]
            if isinstance(coder, Block):
                texts |= coder.describe(own)
            elif isinstance(coder, Number):
                texts[feature.name] = coder.text(float(coder.unscaled(own[0])))
            else:
                texts[feature.name] = coder.text(int(codes[feature.code]))
        return {name: texts[name] for name in self.names}

    def values_sql(self, source: Source) -> list[str]:
        """What to select for `encode`."""
        return [value for each in self.features for value in each.values_sql(source)]

    def values_in(self, sample: Sample) -> list[pa.Array]:
        """A sample's rows, as `values_sql` would give them."""
        return [values for each in self.features for values in sample.values[each.name]]

    def encode(self, values: Sequence[pa.Array]) -> tuple[Array, Array]:
        count = len(values[0])
        numbers = np.empty((count, len(self.owners) - len(self.categories)))
        codes = np.empty((len(self.categories), count), np.int32)
        for feature in self.features:
            coder, own = feature.coder, values[feature.values]
            if isinstance(coder, Number):
                coder.scale_into(doubles(own[0]), numbers, feature.numbers.start)
            elif isinstance(coder, Block):
                numbers[:, feature.numbers] = coder.encode(own)
            else:
                codes[feature.code] = coder.codes(own[0])
        return numbers, np.ascontiguousarray(codes.T)

    def gaps(self, values: Sequence[pa.Array]) -> Array:
        """[row, feature]"""
        return np.column_stack([each.gaps(values) for each in self.features])

    def adapt(self, source: Source, check: bool = True) -> tuple["Encoding", Source]:
        """This encoding for another source, whose columns may be typed or spelt differently.

        Without `check`, an unknown ordinal level or a vector of another length is just a gap.
        """
        [adapted], source = adapt_encodings([self], source, check)
        if self.skips_missing:
            source = source.where([each.present_sql(source) for each in adapted.features])
        return adapted, source


def adapt_encodings(
    encodings: Sequence[Encoding], source: Source, check: bool = True
) -> tuple[list[Encoding], Source]:
    """As `Encoding.adapt` for the groups of one fit, asking about each column only once.

    The source keeps its rows with gaps.
    """
    source = for_model(source, {each for encoding in encodings for each in encoding.readings})
    reread: Callable[[Reading], Reading] = cache(partial(adapt_reading, source))
    adapted = [
        replace(
            encoding,
            numbers=tuple(
                each if each.levels else replace(each, reading=reread(each.reading))
                for each in encoding.numbers
            ),
            blocks=tuple(each.reread(reread) for each in encoding.blocks),
            categories=tuple(map(for_new_rows, encoding.categories)),
        )
        for encoding in encodings
    ]
    for feature in {each.name: each for own in adapted for each in own.features}.values():
        feature.values_sql(source)  # refuses a source that lacks the column
        if check:
            feature.check(source)
    return adapted, source


def entropy_weights(entropies: Sequence[float]) -> Array:
    return np.array(entropies, float) / (sum(sorted(entropies)) or 1.0)


def learn_encoding(
    survey: Survey, sample: Sample, scale: str, clip: bool, skips_missing: bool
) -> tuple[Encoding, Array, Array]:
    """The encoding, and the sample's numbers and codes. It runs no SQL."""
    counts = relative_counts(sample.counts)

    def learn(role: Role) -> tuple[Coder, Array]:
        values = sample.values[role.name]
        if role.levels:
            keys = sample.keys[role.name]
            return Category.learn(role.reading, role.levels.entropy, values[0], keys, counts)
        if role.block:
            if role.name in sample.keys:
                values = [*values, sample.keys[role.name], pa.array(_are_single(survey, sample))]
            return role.block.learn(values, counts, scale, clip)
        assert role.numbers
        raw = doubles(values[0])
        number = Number.learn(role.reading, role.numbers, raw, counts, scale, clip, role.order)
        return number, number.scaled(raw)

    def by_contents(pair: tuple[Coder, Array]) -> tuple[Any, ...]:
        coder, encoded = pair
        if isinstance(coder, Category):
            contents: tuple[Any, ...] = round(coder.entropy, 12), len(coder.keys)
        elif isinstance(coder, Number):
            contents = (round(float(encoded @ counts / counts.sum()), 5),)
        else:
            contents = coder.kind, coder.projection.width
        return *contents, coder.reading.name.lower()

    spread = survey.source.session.work.map if len(counts) > _FEW_ROWS else map
    learnt = list(spread(learn, survey.used))
    groups: list[list[tuple[Any, Array]]] = [
        sorted((pair for pair in learnt if isinstance(pair[0], kind)), key=by_contents)
        for kind in (Number, Block, Category)
    ]
    numbers, blocks, categories = (tuple(coder for coder, _ in group) for group in groups)
    used = {each.name for role in survey.used for each in role.readings}
    names = tuple(column.name for column in survey.source.columns if column.name in used)
    return (
        Encoding(numbers, categories, names, skips_missing, blocks),
        _side_by_side(groups[0] + groups[1], len(counts), np.float64),
        _side_by_side(groups[2], len(counts), np.int32),
    )


def _are_single(survey: Survey, sample: Sample) -> Array:
    """Which rows stand for one row alone. A weight above the least counts as copies."""
    is_frequency_table = survey.weights is not None and len(sample.counts) <= _FEW_WEIGHTED_ROWS
    is_lightest = sample.counts <= sample.counts.min()
    return np.asarray((sample.copies <= 1) & is_lightest & (not is_frequency_table))


def _side_by_side(learnt: list[tuple[Coder, Array]], count: int, dtype: type) -> Array:
    columns = [np.empty((count, 0), dtype), *(encoded for _, encoded in learnt)]
    return np.ascontiguousarray(np.column_stack(columns), dtype)
