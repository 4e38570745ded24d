"""The kinds of column that options declare, checked against each other and against the types."""

from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple

from ..core.errors import DbclustError
from ..core.options import CATEGORICAL, CYCLIC, GEO, NUMERICAL, ORDINAL
from ..core.settings import Option, Settings
from ..source.frames import OrderedColumn
from ..source.relation import Column, Source
from .blocks import Block, Cycle, Vector
from .lists import list_kind
from .meaning import read_as_numbers
from .ordinals import are_sorted_numbers, enum_order
from .readings import Reading
from .tags import Tags

DAY = 86_400.0  # seconds
_WAYS_TO_SAY_A_DAY = (24, 1_440, DAY)


class Kind(NamedTuple):
    reading: Reading
    order: tuple[str, ...] = ()  # the levels of an ordinal column
    block: Block | None = None


class Declarations:
    def __init__(self, source: Source, settings: Settings) -> None:
        self._source = source
        self.options: dict[Column, Option[Any]] = {}  # the option that gives a column its kind
        self._details: dict[Column, Any] = {}
        # `numerical` comes first, as the last three only say which kind of number.
        options: tuple[Option[Any], ...] = (NUMERICAL, CATEGORICAL, ORDINAL, CYCLIC, GEO)
        for option in options:
            given = settings[option] or ()
            for name in given:
                column = source.column(name, f"`{option.name}`")
                self._declare(column, option)
                self._details[column] = given[name] if isinstance(given, dict) else None
        self.geo = [source.column(name, "`geo`") for name in settings[GEO] or ()]
        if settings[GEO] and not len(self.geo) == len(set(self.geo)) == 2:
            raise DbclustError(
                "geo must name two columns, the latitude and then the longitude, such as "
                f"['lat', 'lon'], not {settings[GEO]!r}."
            )

    def _declare(self, column: Column, option: Option[Any]) -> None:
        earlier = self.options.get(column, option)
        if earlier is not option and (earlier is not NUMERICAL or option is CATEGORICAL):
            first, second = sorted([earlier.name, option.name])
            raise DbclustError(
                f"{column.name!r} cannot be both `{first}` and `{second}`. Name it in one."
            )
        self.options[column] = option

    def kind(self, column: Column, reading: Reading) -> Kind:
        """`reading` is the one that the column's type gives."""
        option, nested = self.options.get(column), list_kind(column)
        if option is CATEGORICAL:
            return Kind(replace(reading, kind="text") if reading.is_numeric else reading)
        if option is ORDINAL:
            return self._ordinal(column, reading, tuple(self._details[column]))
        if nested == "vector" and option in (None, NUMERICAL):
            reading = replace(reading, kind="vector")
            return Kind(reading, block=Vector(reading))
        if nested == "tags" and option is None:
            return Kind(reading, block=Tags(reading))
        is_ordered = option is None and isinstance(column, OrderedColumn)
        if column.type_id == "enum" and (option is NUMERICAL or is_ordered):
            order = enum_order(self._source, column)
            if is_ordered or not are_sorted_numbers(order):
                return self._ordinal(column, reading, order)
        if option is None:
            return Kind(reading)
        if not reading.is_numeric:
            reading = read_as_numbers(self._source, reading, column)
        if option is CYCLIC:
            return Kind(reading, block=Cycle(reading, _period(reading, self._details[column])))
        if option is GEO and reading.kind != "number":
            raise DbclustError(
                f"Column {column.name!r} holds {reading.kind}s, but `geo` takes degrees. "
                "Name columns of numbers."
            )
        return Kind(reading)

    def _ordinal(self, column: Column, reading: Reading, order: tuple[str, ...]) -> Kind:
        repeated = [level for level, times in Counter(order).items() if times > 1]
        if repeated or not order:
            fault = f"lists {repeated[0]!r} twice" if repeated else "lists no level"
            raise DbclustError(f"`ordinal` {fault} for {column.name!r}. List each level once.")
        return Kind(replace(reading, kind="ordinal"), order)


def _period(reading: Reading, period: float) -> float:
    if reading.kind == "number":
        return period
    if reading.kind == "time" and period in _WAYS_TO_SAY_A_DAY:
        return DAY
    raise DbclustError(
        f"Column {reading.name!r} holds {reading.kind}s, and `cyclic` takes numbers, or times of "
        "day with the period 24. Make a column of the part that wraps, for example with "
        "dayofweek(), month() or a cast to TIME."
    )
