"""Categories with an order, read as each level's place in it."""

from itertools import pairwise

from ..core.errors import DbclustError, listed
from ..core.query import literal, literals
from ..source.relation import Column, Source
from .readings import folded_sql, text_sql
from .spellings import MARKERS
from .strays import first_value


def position_sql(levels: tuple[str, ...], column: Column) -> str:
    """From 0, as a DOUBLE; NULL for any other value. Only an odd spelling pays for normalising."""
    text = text_sql(column)
    keys = ", ".join(folded_sql(literal(level)) for level in levels)
    ways = [f"[{literals(levels)}], {text}", f"[{keys}], {folded_sql(text)}"]
    if _as_numbers(levels):  # 1.0 is the level 1
        ways.append(f"try_cast([{literals(levels)}] AS DOUBLE[]), try_cast({text} AS DOUBLE)")
    return f"(coalesce({', '.join(f'list_position({way})' for way in ways)}) - 1)::DOUBLE"


def check_levels(source: Source, column: Column, levels: tuple[str, ...]) -> None:
    text = text_sql(column)
    is_stray = f"{folded_sql(text)} NOT IN ({literals(['', *MARKERS])})"
    unplaced = f"CASE WHEN {position_sql(levels, column)} IS NULL THEN {is_stray} END"
    if (stray := first_value(source, text, unplaced)) is not None:
        raise DbclustError(
            f"Column {column.name!r} holds {stray!r}, which is not among its `ordinal` levels "
            f"({listed(levels)}). Correct the value, or fit with it in the list."
        )


def enum_order(source: Source, column: Column) -> tuple[str, ...]:
    return tuple(source.session.value(f"SELECT enum_range(NULL::{column.type})"))


def are_sorted_numbers(levels: tuple[str, ...]) -> bool:
    """Levels such as '1', '10', '2', whose order says nothing that their values do not."""
    numbers = _as_numbers(levels)
    is_rising = all(first < second for first, second in pairwise(numbers))
    return bool(numbers) and (is_rising or list(levels) == sorted(levels))


def _as_numbers(levels: tuple[str, ...]) -> list[float]:
    try:
        numbers = [float(level) for level in levels]
    except ValueError:
        return []
    return numbers if not any("_" in level for level in levels) else []
