"""The SQL type that holds a column of text without changing a value.

This is storage, for filters and results. It never guesses: whatever is in doubt stays text, and
features/meaning.py decides what that means, as it does for a table's text.
"""

from collections.abc import Iterable
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

_DAY = r"\d{4}-\d\d-\d\d"
_CLOCK = r"\d\d:\d\d(:\d\d(\.\d{1,6})?)?"
PLAIN_TIMESTAMP = rf"{_DAY}([ T]{_CLOCK})?"  # without a UTC offset, which a type would drop
# Leading zeros mark a code, as does 1E5; a double keeps 15 digits of a whole number.
_DECIMAL = r"-?((0|[1-9]\d{0,14})(\.\d*)?|\.\d+)([eE][-+]\d+)?|-?\d\.\d+[eE]\d+"
_SHAPES = {
    pa.int64(): r"0|-?[1-9]\d*",
    pa.float64(): rf"{_DECIMAL}|(?i:-?(nan|inf|infinity))",
    pa.bool_(): r"(?i:true|false)",
    pa.date32(): _DAY,
    pa.timestamp("us"): PLAIN_TIMESTAMP,
    pa.time64("us"): _CLOCK,
}
_TOO_PRECISE = r"-?[0.]*[1-9](\.?\d){17,}"  # a double has 17 digits at most
_GROUPED_BY_POINTS = r"-?([1-9]\d{0,2}\.\d{3}|\d+)"
_DECIMAL_COMMA = r"-?\d[\d.]*,(\d{1,2}|\d{4,})"
_GLANCE = 64  # rows that rule out most types at no cost


class Typed(NamedTuple):
    rows: pa.Table
    has_decimal_points: bool  # so that 1.234 is no thousand


def with_types(cells: pa.Table, is_comma_separated: bool) -> Typed:
    columns = [_typed(text) for text in cells.columns]
    doubles = (at for at, values in enumerate(columns) if values.type == pa.float64())
    decimals = [at for at in doubles if pc.any(pc.match_substring(cells[at], ".")).as_py()]
    doubtful = [at for at in decimals if _all_match(_trimmed(cells[at]), _GROUPED_BY_POINTS)]
    has_points = len(doubtful) < len(decimals) or (
        is_comma_separated and not _has_decimal_commas(cells.columns)
    )
    for at in () if has_points else doubtful:
        columns[at] = cells[at]
    return Typed(pa.table(columns, cells.column_names), has_points)


def _typed(text: pa.ChunkedArray) -> pa.ChunkedArray:
    glance = _trimmed(text.slice(0, _GLANCE))
    kinds = [kind for kind, shape in _SHAPES.items() if _all_match(glance, shape)]
    values = _trimmed(text) if kinds else text
    if values.null_count == len(values):
        return text
    kind = next((kind for kind in kinds if _all_match(values, _SHAPES[kind])), None)
    try:
        if kind == pa.time64("us"):
            moments = pc.binary_join_element_wise("1970-01-01", values, " ")
            return moments.cast(pa.timestamp("us")).cast(kind)
        typed = text if kind is None else values.cast(kind)
    except pa.ArrowInvalid:  # such as 20 digits, or the 30th of February
        return text
    return text if kind == pa.float64() and _loses_digits(values, typed) else typed


def _trimmed(text: pa.ChunkedArray) -> pa.ChunkedArray:
    trimmed = pc.ascii_trim_whitespace(text)
    is_blank = pc.equal(trimmed, "")
    return pc.if_else(is_blank, None, trimmed) if pc.any(is_blank).as_py() else trimmed


def _matches(text: pa.ChunkedArray, shape: str) -> pa.ChunkedArray:
    return pc.match_substring_regex(text, f"^(?:{shape})$")


def _all_match(text: pa.ChunkedArray, shape: str) -> bool:
    parts = (text.slice(0, _GLANCE), text.slice(_GLANCE))
    return all(pc.all(_matches(part, shape), min_count=0).as_py() for part in parts)


def _loses_digits(text: pa.ChunkedArray, numbers: pa.ChunkedArray) -> bool:
    """As it would of an 18-place amount, or of the versions 1.1 and 1.10."""
    if pc.max(pc.binary_length(text)).as_py() > 18 and pc.any(_matches(text, _TOO_PRECISE)).as_py():
        return True
    zero_ended = text.filter(pc.ends_with(text, "0")).unique()
    padded = zero_ended.filter(_matches(zero_ended, r".*\.\d*[1-9]0+"))
    shortest = pc.ascii_rtrim(padded, "0")
    is_merged = len(padded) > 0 and pc.any(pc.is_in(text, value_set=shortest)).as_py()
    return is_merged or not pc.any(pc.is_finite(numbers)).as_py()


def _has_decimal_commas(columns: Iterable[pa.ChunkedArray]) -> bool:
    glances = (_trimmed(text.slice(0, _GLANCE)) for text in columns)
    return any(
        pc.any(_matches(glance, _DECIMAL_COMMA)).as_py() and _all_match(glance, r"[-\d.,]+")
        for glance in glances
    )
