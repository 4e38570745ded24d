"""SQLite 3.38 or later, with its math functions. It has no regular expressions, and few types."""

import unicodedata
from collections.abc import Mapping, Sequence
from itertools import pairwise
from string import ascii_lowercase

from ...core.query import literal, template
from ...features.readings import Reading
from ...features.spellings import SEPARATORS
from .dialect import LARGEST_DOUBLE, MAX_CASE, case, coalesce
from .layouts import FOUND, PREFIX, Constants, Statement, nested, subquery
from .text_dates import FIELD_MARKS, FieldReader

_MAX_ARGUMENTS = 100  # of a function; the limit is 127
_SPACES = [9, 10, 12, 13, 0xA0, *range(0x2000, 0x200B), 0x202F, 0x3000]  # `spellings.SPACES`
_CURRENCIES = "$%\xa2\xa3\xa4\xa5" + "".join(map(chr, range(0x20A0, 0x20C1)))  # and per cent
_HALVINGS = 6  # of a run of spaces: 64 become one
_SECONDS = "unixepoch(v) + (strftime('%f', v) - strftime('%S', v))"  # of the ISO text v
_LETTERS = ascii_lowercase + "łŁčČ"  # of currency codes
_SHORT_FIELDS = "%Y-%m-%d|%Y-%m-%d %H:%M|%Y-%m-%d %H:%M:%S"  # as in 2024/1/5 9:30
_RESPELLINGS = f"{PREFIX}respellings"


class SQLite(FieldReader):
    name = "sqlite"
    choice = f"{FOUND}.value"
    has_numbers_for_truths = True

    def __init__(self, letters: str) -> None:
        """`letters` are those beyond ASCII in the model's levels, which `lower` does not know."""
        self._letters = letters
        self._folds = False

    def statement(self, statement: Statement) -> str:
        tables = [self._respellings()] if self._folds else []
        return nested(statement._replace(constants=[*tables, *statement.constants]))

    def _respellings(self) -> Constants:
        """What `folded_sql` does to any text that it turns into a known level, as replacements."""
        others = {
            form.encode().lower().decode(): letter
            for letter in self._letters
            for cased in (letter, letter.upper())
            for form in (cased, unicodedata.normalize("NFD", cased))
            if cased.lower() == letter and form != letter
        }
        longest_first = sorted(others, key=len, reverse=True)
        pairs = [(literal(form), literal(others[form])) for form in longest_first]
        pairs += [(f"char({code})", "' '") for code in _SPACES] + [("'  '", "' '")] * _HALVINGS
        rows = [[str(at + 1), *pair] for at, pair in enumerate(pairs)]
        return Constants(_RESPELLINGS, ["step", "old", "new"], rows)

    def let(self, value: str, body: str) -> str:
        return subquery(f"SELECT {body}\nFROM (SELECT {value} AS v)")

    def literal(self, text: str) -> str:
        parts = text.split("\0")
        return (
            literal(text) if len(parts) == 1 else f"({' || char(0) || '.join(map(literal, parts))})"
        )

    def text(self, column: str) -> str:
        return f"CAST({column} AS TEXT) COLLATE BINARY"

    def folded(self, text: str) -> str:
        self._folds = True
        return subquery(template("sqlite_folding", text=text, respellings=_RESPELLINGS))

    def without_trailing_zeros(self, key: str) -> str:
        return self.let(key, super().without_trailing_zeros("v"))

    def is_text(self, column: str) -> str:
        return f"typeof({column}) = 'text'"

    def typed_value(self, reading: Reading, column: str, may_be_truth: bool) -> str:
        """Any column may hold text, such as the 'NA' of a file, which a cast would turn into 0."""
        if reading.kind == "interval":
            self.refuse(reading.name, "intervals")
        if reading.kind != "number":
            seconds = self._clock(column) if reading.kind == "time" else self._moment(column)
            return case([(self.is_text(column), seconds)], self.double(column))
        number = f"CAST({column} AS NUMERIC)"
        is_number = f"{number} = {column} AND abs({self.double(column)}) <= {LARGEST_DOUBLE}"
        value = self.double(f"{number} - ({reading.origin})" if reading.origin else column)
        return case(
            [(is_number, value)], self.truth(f"lower({column})") if may_be_truth else "NULL"
        )

    def parsed_value(self, reading: Reading, column: str) -> str:
        key, pattern = f"lower(trim({column}))", reading.pattern or ""
        if pattern in SEPARATORS:
            number = self._figure(column, *SEPARATORS[pattern])
            return f"{number} - ({reading.origin})" if reading.origin else number
        if pattern == "truth":
            return self.double(self.truth(key))
        if pattern.startswith("%"):
            return self.by_format(key, pattern)
        return self.typed_value(reading, column, False)

    def _figure(self, column: str, decimal: str, group: str) -> str:
        """As `spellings.parse_sql`, with a currency's sign or code only at the ends."""
        bare = f"replace(lower({column}), '\N{MINUS SIGN}', '-')"
        for code in (0x20, 0xA0, 0x202F, 0x27, 0x2019):  # they part thousands
            bare = f"replace({bare}, char({code}), '')"
        edges = f"{literal(_CURRENCIES + _LETTERS)} || char({', '.join(map(str, _SPACES))})"
        core = f"trim(v, {literal(_CURRENCIES + '()+-')})"
        digits = f"replace(replace({core}, '{group}', ''), '{decimal}', '.')"
        is_grouped = f"{core} || 'e' GLOB '[1-9]*{group}[0-9][0-9][0-9][{decimal}e]*'"
        is_number = (
            f"CAST({digits} AS NUMERIC) = {digits}\nAND (instr(v, '{group}') = 0 OR {is_grouped})"
        )
        sign = "CASE WHEN v GLOB '-*' OR v GLOB '*-' OR v GLOB '(*)' THEN -1 ELSE 1 END"
        number = case([(is_number, f"{sign} * {self.double(digits)}")])
        return self.let(f"trim({bare}, {edges})", number)

    def _moment(self, column: str) -> str:
        """SQLite wants two digits in each field, and an offset as +HH:MM."""
        offsets = [
            ("v GLOB '*:*[+-][0-9][0-9]'", "v || ':00'"),
            (
                f"v GLOB '*:*[+-]{'[0-9]' * 4}'",
                "substr(v, 1, length(v) - 2) || ':' || substr(v, -2)",
            ),
        ]
        dashed = f"replace(replace(upper(trim({column})), '/', '-'), 'UTC', 'Z')"
        is_date = "v GLOB '[0-9][0-9][0-9][0-9]-*'"
        strict = self.let(self.let(dashed, case(offsets, "v")), case([(is_date, _SECONDS)]))
        return coalesce(strict, self.by_format(f"trim({column})", _SHORT_FIELDS))

    def _clock(self, column: str) -> str:
        text = f"trim({column})"
        padded = f"'1970-01-01 ' || CASE WHEN {text} GLOB '?:*' THEN '0' ELSE '' END || {text}"
        return self.let(padded, case([("v GLOB '*:*'", _SECONDS)]))

    def fields(self, key: str) -> str:
        spaced = f"replace({key}, ', ', ' ')"
        for mark in FIELD_MARKS.strip():
            spaced = f"replace({spaced}, '{mark}', ' ')"
        return f"""'[' || replace(json_quote(replace({spaced}, '  ', ' ')), ' ', '","') || ']'"""

    def field(self, place: int) -> str:
        return f"(v ->> {place})"

    def whole(self, text: str) -> str:
        return f"CASE WHEN {text} GLOB '[0-9]*' THEN CAST({text} AS INTEGER) END"

    def midnight(self, year: str, month: str, day: str) -> str:
        return f"unixepoch(printf('%04d-%02d-%02d', {year}, {month}, {day}))"

    def lookup(self, text: str, numbers: Mapping[str, int]) -> str:
        """A search, by nested CASEs. Python orders texts as SQLite orders their UTF-8."""
        flat = super().lookup
        if len(numbers) <= 2 * MAX_CASE:
            return flat(text, numbers)

        def among(keys: list[str]) -> str:
            if len(keys) <= 2 * MAX_CASE:
                return flat("v", {key: numbers[key] for key in keys})
            size = -(-len(keys) // MAX_CASE)
            parts = [keys[at : at + size] for at in range(0, len(keys), size)]
            tests = [
                (f"v < {self.literal(later[0])}", among(own)) for own, later in pairwise(parts)
            ]
            return case(tests, among(parts[-1]))

        return self.let(text, among(sorted(numbers)))

    def greatest(self, values: Sequence[str]) -> str:
        if len(values) > _MAX_ARGUMENTS:
            starts = range(0, len(values), _MAX_ARGUMENTS)
            return self.greatest([self.greatest(values[at : at + _MAX_ARGUMENTS]) for at in starts])
        return f"max({', '.join(values)})" if len(values) > 1 else values[0]
