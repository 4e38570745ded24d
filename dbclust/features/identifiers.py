"""Telling keys and identifiers from measurements."""

import re

from ..source.relation import Column, Source
from .readings import INTEGER_TYPES, Reading, number_sql
from .statistics import Levels, Range, count_distinct

_ALWAYS = {"id", "uuid", "guid", "rowid"}
_IF_UNIQUE = {"key", "pk", "no", "nr", "num", "number", "code", "ref", "index", "idx", "row"}
_IF_UNIQUE |= {"sku", "serial", "phone", "account", "email", "name", "unnamed"}
_JOINED_ID = re.compile(r"(?!.*(?:paid|bid|valid|acid|grid|quid|fluid|lipid)$).*id")  # userid
_PANDAS_INDEX = re.compile(r"__index_level_\d+__")  # as Parquet files hold it
_NEARLY_ALL = 0.9
_MIN_ROWS = 10  # in fewer, values are all distinct by chance
_MIN_ROWS_WITH_GAPS = 50
_COUNTER_GAPS = 1.25


def name_words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)]


def is_identifier_by_name(column: Column) -> bool:
    words = name_words(column.name)
    is_named_so = bool(words) and words[-1] in _ALWAYS and column.type_id != "boolean"
    is_index = bool(_PANDAS_INDEX.fullmatch(column.name))
    return column.is_key or column.type_id == "uuid" or is_named_so or is_index


def _is_unnamed_index(source: Source, column: Column) -> bool:
    """A first column that alone has no name, as pandas and R write the rows' numbers."""
    unnamed = [each for each in source.columns if re.fullmatch(r"column\d+", each.name)]
    return len(source.columns) > 1 and unnamed == [column] and column == source.columns[0]


def _is_named_like_key(name: str) -> bool:
    words = name_words(name) or [""]
    return words[-1] in _IF_UNIQUE or words[0] == "id" or bool(_JOINED_ID.fullmatch(words[-1]))


def is_identifier_text(column: Column, found: Levels) -> bool:
    if found.like_uuids:
        return True
    is_enough = found.present >= _MIN_ROWS or (
        found.present > 2 and _is_named_like_key(column.name)
    )
    return is_enough and found.levels > _NEARLY_ALL * found.present


def is_identifier_number(source: Source, column: Column, reading: Reading, found: Range) -> bool:
    """A row counter, perhaps with rows deleted, or unique whole numbers named like a key."""
    rows, span = found.present, found.high - found.low + 1
    if reading.kind != "number" or span < rows or rows < max(source.row_count, _MIN_ROWS):
        return False
    gaps = _COUNTER_GAPS if rows >= _MIN_ROWS_WITH_GAPS else 1
    is_counter = span <= gaps * rows and (column.type_id in INTEGER_TYPES or reading.pattern)
    if not (is_counter or _is_named_like_key(column.name) or _is_unnamed_index(source, column)):
        return False
    distinct, are_whole = count_distinct(source, number_sql(reading, column))
    return distinct == rows and are_whole
