"""Whole numbers that name things, as a zip code does, and so have no order or distance."""

from ..source.relation import Column, Source
from .identifiers import name_words
from .readings import INTEGER_TYPES, Reading, number_sql
from .statistics import Range, count_distinct

_CODES = {"code", "cd", "type", "kind", "category", "zip", "zipcode", "postcode", "postal", "plz"}
_CODES |= {"postalcode", "pincode", "fips", "naics", "sic", "mcc", "icd"}
# These also name amounts, such as an industry's output; as codes, their values repeat.
_CODES_IF_REPEATED = {
    *("region", "state", "province", "county", "country", "district", "zone", "territory"),
    *("ward", "precinct", "tract", "store", "branch", "site", "department", "dept", "channel"),
    *("segment", "sector", "industry", "occupation", "brand", "status", "gender", "sex", "race"),
    "ethnicity",
}
_MIN_REPEATS = 3  # rows per value
_NUMBERING = {"no", "nr", "num", "number"}  # after the noun, as in store_no; before it, a count
_MEASURES = _NUMBERING | {"n", "count", "total", "sum", "avg", "mean", "median", "pct", "percent"}
_PREPOSITIONS = {"of", "per", "by", "in", "to", "from", "for", "at", "since", "with", "on"}


def is_code(source: Source, column: Column, reading: Reading, found: Range) -> bool:
    noun = _noun(column.name)
    if reading.kind != "number" or not found.present or noun not in _CODES | _CODES_IF_REPEATED:
        return False
    few = found.present / _MIN_REPEATS
    if column.type_id in INTEGER_TYPES and (noun in _CODES or found.high - found.low < few):
        return True
    distinct, are_whole = count_distinct(source, number_sql(reading, column))
    return are_whole and (noun in _CODES or distinct <= few)


def _noun(name: str) -> str | None:
    """What the column is of: `type_of_meal` is a type, and `sales_by_region` is sales."""
    words = name_words(name)
    for at, word in enumerate(words):
        if at and word in _PREPOSITIONS:
            words = words[:at]
            break
    if words[1:] and words[-1] in _NUMBERING:
        words.pop()
    return words[-1] if words and not _MEASURES.intersection(words) else None
