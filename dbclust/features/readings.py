"""How a column's values become numbers or category keys, in SQL, and numbers become text again."""

import math
import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Context, Decimal

from ..core.query import literals
from ..source.relation import Column
from .spellings import SPACES, parse_sql, plain_number_sql

INTEGER_TYPES = frozenset(
    f"{sign}{size}" for sign in ("", "u") for size in ("tinyint", "smallint", "integer", "bigint")
) | {"hugeint", "uhugeint", "bignum"}
EXACT_TYPES = INTEGER_TYPES | {"decimal"}
_KINDS = {
    **dict.fromkeys(EXACT_TYPES | {"float", "double"}, "number"),
    "date": "date",
    "interval": "interval",
    "varchar": "text",
    "boolean": "text",
    "enum": "exact text",
}
# Replaced by its groups, this turns 1.50 into 1.5 and 1.0 into 1.
TRAILING_ZEROS = r"^(-?\d+)(?:(\.\d*[1-9])|\.)0*$"
_EPOCH = datetime(1970, 1, 1)
_WIDE = Context(prec=60)


@dataclass(frozen=True)
class Reading:
    name: str
    kind: str  # number, date, timestamp, time, interval; text, exact text
    weight: float = 1.0
    pattern: str | None = None  # how numbers are written in text; see spellings.py
    origin: str | None = None  # subtracted exactly, where a double could not tell values apart
    blanks: tuple[str, ...] = ()  # keys that mean a missing value

    def __post_init__(self) -> None:
        # It goes into SQL as a number, and may come from an imported model.
        if self.origin is not None and not re.fullmatch(r"-?[0-9]*\.?[0-9]+", self.origin):
            raise ValueError(f"origin {self.origin!r} is not a number")

    @property
    def is_numeric(self) -> bool:
        return self.kind not in ("text", "exact text")


def natural_kind(column: Column) -> str | None:
    """None for nested and binary types, and for UUIDs."""
    if column.type_id.startswith("time"):
        return "timestamp" if column.type_id.startswith("timestamp") else "time"
    return _KINDS.get(column.type_id)


def holds_text(column: Column) -> bool:
    return column.type_id in ("varchar", "enum")


def number_sql(reading: Reading, column: Column) -> str:
    """A finite double, or NULL. Dates and times are in seconds."""
    if column.type_id in EXACT_TYPES | {"boolean"}:
        value = f"{column.sql}::DOUBLE"
        if reading.origin is None:
            return value
        exact = f"try(({column.sql} - ({reading.origin}))::DOUBLE)"
        return f"coalesce({exact}, {value} - ({reading.origin})::DOUBLE)"
    if holds_text(column):
        text, pattern = text_sql(column), reading.pattern or "point"
        value = plain_number_sql(text, pattern, parse_sql(folded_sql(text), pattern))
    elif column.type_id in ("float", "double"):
        value = f"{column.sql}::DOUBLE"
    elif column.type_id in ("timestamp_s", "timestamp_ms"):  # they reach years that epoch cannot
        value = f"epoch(try_cast({column.sql} AS TIMESTAMP))"
    elif natural_kind(column):
        value = f"epoch({column.sql})"
    else:
        return "NULL::DOUBLE"
    if reading.origin is not None:
        value = f"({value} - ({reading.origin})::DOUBLE)"
    return f"CASE WHEN isfinite({value}) THEN {value} END"


def text_sql(column: Column) -> str:
    """A category as it is spelt. 1 and 1.0 are one level."""
    text = f"{column.sql}::VARCHAR"
    if column.type_id in ("float", "double", "decimal"):
        whole = rf"regexp_replace(({column.sql} + 0)::VARCHAR, '\.0+$', '')"
        return f"CASE WHEN isfinite({column.sql}::DOUBLE) THEN {whole} END"
    return f'{text} COLLATE "binary"' if column.type_id == "varchar" else text


def trimmed_sql(text: str) -> str:
    """Also one kind of space between words, and one encoding of each accented letter."""
    return f"trim(regexp_replace(nfc_normalize({text}), '[{SPACES}]+', ' ', 'g'))"


def folded_sql(text: str, may_be_padded: bool = True) -> str:
    return f"lower({trimmed_sql(text) if may_be_padded else text})"


def key_sql(reading: Reading, text: str, may_be_padded: bool = True) -> str:
    """What a category is compared by; '' if it is missing."""
    key = text if reading.kind == "exact text" else folded_sql(text, may_be_padded)
    if reading.pattern:
        key = rf"regexp_replace({key}, '{TRAILING_ZEROS}', '\1\2')"
    if reading.blanks:
        key = f"CASE WHEN {key} NOT IN ({literals(reading.blanks)}) THEN {key} END"
    return f"coalesce({key}, '')"


def present_sql(reading: Reading, column: Column) -> str:
    if reading.is_numeric:
        return f"({number_sql(reading, column)}) IS NOT NULL"
    return f"{key_sql(reading, text_sql(column))} <> ''"


def number_text(reading: Reading, value: float, precision: float) -> str:
    """A number in the column's own units, with no digits finer than `precision`."""
    try:
        if reading.kind == "date":
            return (_EPOCH + timedelta(days=round(value / 86_400))).date().isoformat()
        if reading.kind != "number":
            span = timedelta(seconds=round(value, 0 if precision > 1e-6 else 6))
            if reading.kind == "interval":
                return str(span)
            return str(_EPOCH + span if reading.kind == "timestamp" else (_EPOCH + span).time())
    except OverflowError:
        return f"{value:.0f} seconds"
    places = max(-math.floor(math.log10(precision)), 0) if precision > 0 else 12
    number = Decimal(repr(round(float(value), places) + 0.0))
    if reading.origin is not None:
        number = _WIDE.add(number, Decimal(reading.origin))
    text = f"{number:f}" if abs(number.adjusted()) < 40 else f"{number:e}"
    return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text
