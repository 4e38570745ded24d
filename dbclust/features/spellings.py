"""The ways in which people write numbers, dates and missing values, and the SQL that reads each.

A pattern is a name below, a strptime format, or several formats joined by |. All SQL here takes
trimmed, lower-case text.
"""

import re

from ..core.query import literal

# What people write in place of any value.
MARKERS = ("?", "na", "n/a", "#n/a", "n.a.", "nan", "null", "<na>", "\\n")
# These are missing among numbers, but may be true levels of a category.
NUMBER_MARKERS = (
    *MARKERS,
    *("none", "-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "..", "..."),
    *("unknown", "missing", "nat", "inf", "-inf", "+inf", "infinity", "-infinity"),
    *("#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "0000-00-00"),
)
SPACES = r"\s\x{a0}\x{2000}-\x{200a}\x{202f}\x{3000}"
_DECORATION = rf"[{SPACES}$\x{{a2}}-\x{{a5}}\x{{20a0}}-\x{{20c0}}%'\x{{2019}}]"  # and currencies
CURRENCY_CODES = (
    *("usd", "eur", "gbp", "chf", "jpy", "cny", "inr", "cad"),
    *(
        "aud",
        "brl",
        "sek",
        "nok",
        "dkk",
        "pln",
        "kr",
        "zł",
        "kč",
        "lei",
        "huf",
        "czk",
        "mxn",
        "nzd",
        "zar",
    ),
)
_CURRENCY = f"(?:{'|'.join(CURRENCY_CODES)})"
_PREFIX = f"(?:{_CURRENCY} |(?:r|us|ca?|au?|nz|hk|s|mx)[$])"  # as in R$ and US$
SIGNS = f"^{_PREFIX}| {_CURRENCY}$|{_DECORATION}"  # all that may stand around a number
_AMOUNT = rf"(?:{_DECORATION}|[-+\x{{2212}}(])*[.,]?[0-9](?:{_DECORATION}|[-+0-9.,e)])*"
LIKE_NUMBER = f"{_PREFIX}?{_AMOUNT}(?: {_CURRENCY})?"
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DAY_SHAPES = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?",
    r"\d\d?[-/]\d\d?[-/]\d\d(?:\d\d)?",
    r"\d\d?\.\d\d?\.\d{4}|\d\d\.\d\d\.\d\d",  # not the version 1.2.10
    rf"(?:[a-z]+, )?(?:\d\d?[ /-]{_MONTH}[ /-]|{_MONTH} \d\d?,? )\d\d(?:\d\d)?",
    rf"\d\d{_MONTH}\d{{4}}",  # as SAS and Stata write it
)
LIKE_DATE = rf"(?:{'|'.join(_DAY_SHAPES)})(?:(?:,? |t)\d\d?:.*)?|\d\d?:\d\d(?::[\d.]+)?(?: [ap]m)?"

SEPARATORS = {"point": (".", ","), "comma": (",", ".")}
NUMBER_PATTERNS = tuple(SEPARATORS)
_DAYS = (
    *(
        f"%{a}{mark}%{b}{mark}%{year}"
        for year in "Yy"
        for mark in "/.-"
        for a, b in (("d", "m"), ("m", "d"))
    ),
    *("%Y.%m.%d", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%d %b %y", "%b %d %Y"),
    *("%b %d, %Y", "%B %d, %Y", "%A, %B %d, %Y", "%a, %d %b %Y", "%d/%b/%Y", "%d%b%Y"),
)
_CLOCKS = ("%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p")
TIME_PATTERNS = ("clock", *_CLOCKS[2:])
# What may follow a day. The commas are those of a browser's local formats.
_DAY_CLOCKS = (*(f" {each}" for each in _CLOCKS), " %H:%M:%S.%f", ", %H:%M:%S", ", %I:%M:%S %p")
DATE_PATTERNS = (
    "iso",
    *(day + clock for day in _DAYS for clock in ("", *_DAY_CLOCKS)),
    *(f"%Y{mark}%m{mark}%d {clock}" for mark in "-/" for clock in _CLOCKS[2:]),
)
_CASTS = {
    "clock": r"CASE WHEN regexp_full_match({0}, '[\d:.]+') THEN epoch(try_cast({0} AS TIME)) END",
    "interval": "epoch(try_cast({0} AS INTERVAL))",
    "truth": "try_cast({0} AS BOOLEAN)::DOUBLE",
}
_ISO = r"\d{4}[-/]\d\d?[-/]\d\d?([ t][\d:.]+)?"
_ZONE = r" ?(z|utc|[+-]\d\d(:?\d\d)?)"


def with_any_clock(pattern: str) -> str:
    """The pattern's way of writing a day, with a time or none: spreadsheets leave out midnight."""
    day = re.split(r",? %[HI]", pattern)[0]
    return "|".join([day, *(day + each for each in _DAY_CLOCKS)]) if day in _DAYS else pattern


def parse_sql(key: str, pattern: str) -> str:
    """The number in a text, with dates in seconds; NULL if it is not written to that pattern."""
    if pattern in SEPARATORS:
        return _number_sql(key, *SEPARATORS[pattern])
    if pattern in _CASTS:
        return _CASTS[pattern].format(key)
    if pattern == "iso":
        return _iso_sql(key)
    if "|" in pattern:
        return f"coalesce({', '.join(parse_sql(key, each) for each in pattern.split('|'))})"
    parsed = f"try_strptime({key}, {literal(pattern)})"
    if pattern in TIME_PATTERNS:
        return f"epoch({parsed}::TIME)"
    return f"CASE WHEN year({parsed}) >= 1000 THEN epoch({parsed}) END"


def number_shape(decimal: str, group: str) -> str:
    whole = f"[0-9]*|[1-9][0-9]{{0,2}}([{group}][0-9]{{2,3}})*[{group}][0-9]{{3}}"
    return f"[+-]?({whole})([{decimal}][0-9]*)?(e[+-]?[0-9]+)?"


def _number_sql(key: str, decimal: str, group: str) -> str:
    minus = f"replace({key}, '\N{MINUS SIGN}', '-')"
    bare = f"regexp_replace({minus}, {literal(SIGNS)}, '', 'g')"
    signed = rf"regexp_replace({bare}, '^\((.*)\)$|^(.+)-$', '-\1\2')"  # as accountants write it
    shape = number_shape(decimal, group)
    digits = f"replace(replace({signed}, '{group}', ''), '{decimal}', '.')"
    return f"CASE WHEN regexp_full_match({signed}, '{shape}') THEN try_cast({digits} AS DOUBLE) END"


def _iso_sql(key: str) -> str:
    """A time with a UTC offset is an instant; one without is read as UTC, in any session."""
    # DuckDB 1.5 reads an offset only after seconds, and with no space before it.
    whole = rf"regexp_replace({key}, '^([^:]*:\d\d) ?([z+-]|utc)', '\1:00\2')"
    zoned = rf"upper(replace(regexp_replace({whole}, ' ([z+-][\d:]*|utc)$', '\1'), 'utc', 'z'))"
    return (
        f"CASE WHEN regexp_full_match({key}, '{_ISO}') "
        f"THEN epoch(try_cast(upper({key}) AS TIMESTAMP)) "
        f"WHEN regexp_full_match({key}, '{_ISO}{_ZONE}') "
        f"THEN epoch(try_cast({zoned} AS TIMESTAMPTZ)) END"
    )


def plain_number_sql(text: str, pattern: str, otherwise: str) -> str:
    """As `parse_sql`, for text as it stands: most numbers need no cleaning, which is slow."""
    if pattern not in SEPARATORS:
        return otherwise
    decimal = SEPARATORS[pattern][0]
    digits = text if decimal == "." else f"replace({text}, ',', '.')"
    is_plain = f"regexp_full_match({text}, '-?[0-9]+([{decimal}][0-9]+)?')"
    return f"CASE WHEN {is_plain} THEN try_cast({digits} AS DOUBLE) ELSE {otherwise} END"
