"""The columns that the forms read. Groups share a column wherever they read the same feature."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from ...core.rows import Array
from ...features.blocks import Block
from ...features.categories import Category
from ...features.encoding import Feature
from ...features.numbers import Number
from ...features.readings import Reading
from ...models.segmentation import Segmentation
from .blocks import coordinates, has_block_sql, value_column
from .curves import Axis, curve_sql, logarithm_sql, pieces_of
from .forms import Form, Mass
from .levels import UNSEEN_CELL, Vocabulary, cells_sql, has_level_sql, ordinal_places, text_column
from .query import Query

_BLOCK_ROUNDING = 1e-14  # on the unit sphere, between two orders of the same arithmetic


class Term(NamedTuple):
    column: str
    places: dict[int, int]  # by group, among its form's amounts or levels


@dataclass
class Terms:
    query: Query
    groups: Sequence[Segmentation]
    forms: Sequence[Form]

    def __post_init__(self) -> None:
        self.encodings = [each.encoding for each in self.groups]
        self._ordinals: dict[tuple[str, ...], Vocabulary] = {}
        self._coordinates: Callable[[Hashable], Callable[[int], str]] = cache(self._placed)

    def amounts(self) -> list[Term]:
        shared: dict[tuple[Hashable, int, int], dict[int, int]] = defaultdict(dict)
        for group, form in enumerate(self.forms):
            for place, amount in enumerate(form.amounts):
                feature = self._owner(group, amount.column)
                mass = amount.place + 1 if isinstance(amount, Mass) else 0
                shared[_way(feature), amount.column - feature.numbers.start, mass][group] = place
        return [Term(self._amount(*key, places), places) for key, places in shared.items()]

    def levels(self) -> list[Term]:
        shared: dict[tuple[str, bool, bool], dict[int, tuple[int, Vocabulary, Array]]] = {}
        for group, form in enumerate(self.forms):
            columns, codes = self.groups[group].baseline.private_levels.T
            for place, (column, cell_of_code) in enumerate(form.levels):
                category = self.encodings[group].categories[column]
                private = set(codes[columns == column].tolist())
                known = Vocabulary.of(category, self.query.dialect, private)
                key = category.reading.name, known.is_folded, known.is_numeric
                shared.setdefault(key, {})[group] = place, known, cell_of_code
        terms = []
        for (name, *_), by_group in shared.items():
            cells = {group: each[1:] for group, each in by_group.items()}
            sql = cells_sql(self.query, text_column(self.query, name), cells, str(UNSEEN_CELL))
            places = {group: each[0] for group, each in by_group.items()}
            terms.append(Term(self.query.add("coded", name, "level", sql), places))
        return terms

    def presence(self) -> list[str]:
        """The conditions under which a row has no gap, in a column that its group uses."""

        def is_present(feature: Feature) -> str:
            if isinstance(feature.coder, Category):
                return has_level_sql(self.query, feature.coder)
            if isinstance(feature.coder, Block):
                return has_block_sql(self.query, feature.coder)
            return f"{self._value(feature.coder)} IS NOT NULL"

        used = [{each.name for each in own.features} for own in self.encodings]

        def is_present_or_unused(feature: Feature) -> str:
            is_used = self.query.constant([feature.name in names for names in used])
            present = is_present(feature)
            return present if is_used == "1" else f"({is_used} = 0 OR ({present}))"

        features = {each.name: each for own in self.encodings for each in own.features}
        return list(map(is_present_or_unused, features.values()))

    def _owner(self, group: int, column: int) -> Feature:
        encoding = self.encodings[group]
        return encoding.features[encoding.owners[column]]  # type: ignore[no-any-return]

    def _amount(self, way: Hashable, coordinate: int, mass: int, places: dict[int, int]) -> str:
        amounts = {group: self.forms[group].amounts[place] for group, place in places.items()}
        features = {group: self._owner(group, each.column) for group, each in amounts.items()}
        first = next(iter(features.values()))
        name = first.name
        if isinstance(first.coder, Number):
            value = self._value(first.coder)
            numbers = {at: f.coder for at, f in features.items() if isinstance(f.coder, Number)}
            if units := {at: each.log_unit for at, each in numbers.items() if each.log_unit}:
                value = self.query.add(
                    "coded", name, "log", logarithm_sql(self.query, value, units)
                )
        else:
            value, name = self._coordinates(way)(coordinate), f"{name} {coordinate + 1}"
        pieces = {at: pieces_of(_axis(features[at]), each) for at, each in amounts.items()}
        role = f"mass {mass}" if mass else "scaled"
        return self.query.add("scaled", name, role, curve_sql(self.query, name, value, pieces))

    def _value(self, number: Number) -> str:
        query, name = self.query, number.reading.name
        if not number.levels:
            return value_column(query, number.reading, may_be_truth=number.width == 1)
        if number.levels not in self._ordinals:
            self._ordinals[number.levels] = ordinal_places(number)
        text = query.add("inputs", name, "text", query.dialect.text(query.column(name)))
        place = query.dialect.double(self._ordinals[number.levels].sql(query.dialect, text))
        return query.add("coded", name, "place", place)

    def _placed(self, way: Hashable) -> Callable[[int], str]:
        blocks = {
            group: feature.coder
            for group, encoding in enumerate(self.encodings)
            for feature in encoding.features
            if isinstance(feature.coder, Block) and _way(feature) == way
        }
        return coordinates(self.query, blocks)


def _way(feature: Feature) -> Hashable:
    """Equal for the features of two groups whose values one column can hold."""
    coder = feature.coder
    reading = replace(coder.reading, blanks=())
    return reading, feature.kind, isinstance(coder, Number) and bool(coder.log_unit)


def _axis(feature: Feature) -> Axis:
    if isinstance(feature.coder, Number):
        return Axis.of(feature.coder)
    assert isinstance(feature.coder, Block)
    projection = feature.coder.projection
    unchanged = Number(Reading(feature.name, "number"), projection.gap_mark, 1.0)
    return Axis(unchanged, projection.gap_mark, _BLOCK_ROUNDING * projection.scale)
