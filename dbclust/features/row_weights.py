"""How much each row counts: the `row_weight` column, checked."""

import math
from dataclasses import dataclass

from ..core.errors import DbclustError
from ..core.options import ROW_WEIGHT
from ..core.settings import Settings
from ..source.relation import Column, Source
from .meaning import read_as_numbers
from .readings import Reading, natural_kind, number_sql
from .statistics import measure_ranges
from .strays import first_value

_SUM_BITS = 62  # every sum of ticks fits a BIGINT


@dataclass(frozen=True)
class RowWeights:
    sql: str  # a DOUBLE: finite, 0 or more, never NULL
    tick: float  # a power of two, so that whole weights are whole numbers of ticks
    has_zeros: bool

    @property
    def ticks_sql(self) -> str:
        """The weight as a BIGINT of ticks, whose sums are exact in any order of rows."""
        ticks = f"ceil({self.sql} / {self.tick!r}::DOUBLE)::BIGINT"
        return f"greatest({ticks}, ({self.sql} > 0)::BIGINT)"  # the division may underflow


def row_weights(source: Source, settings: Settings) -> RowWeights | None:
    """None without `row_weight`. Checks the rows that take part, in one scan."""
    if (name := settings[ROW_WEIGHT]) is None:
        return None
    source.require_rows()
    column = source.column(name, "`row_weight`")
    reading = _reading(source, column)
    sql = number_sql(reading, column)
    [found] = measure_ranges(source, [(reading, column)])
    if found.present < source.row_count or found.low < 0:
        shown = f"coalesce({column.sql}::VARCHAR, 'NULL')"
        stray = first_value(source, shown, f"({sql} >= 0) IS NOT TRUE")
        raise DbclustError(
            f"Column {column.name!r} holds {stray}, but a `row_weight` is a number, 0 or more. "
            "Correct those rows, or leave them out with `filter`."
        )
    if not found.high:
        raise DbclustError(
            f"Column {column.name!r} is 0 in every row, so as the `row_weight` it leaves nothing "
            "to cluster. Give some rows a weight above 0."
        )
    bits = math.frexp(found.high)[1] + source.row_count.bit_length() - _SUM_BITS
    return RowWeights(f"({sql})", max(math.ldexp(1, bits), math.ulp(0)), found.low == 0)


def row_weight_sql(source: Source, settings: Settings) -> str | None:
    found = row_weights(source, settings)
    return found.sql if found else None


def _reading(source: Source, column: Column) -> Reading:
    reading = Reading(column.name, natural_kind(column) or "nested")
    if not reading.is_numeric:
        reading = read_as_numbers(source, reading, column)
    if reading.kind != "number":
        raise DbclustError(
            f"Column {column.name!r} is {column.type}, but a `row_weight` is a number. "
            "Name a column of numbers."
        )
    return reading
