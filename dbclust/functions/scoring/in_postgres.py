"""PostgreSQL 13 or later, with a database in UTF-8."""

import json
from collections.abc import Callable, Mapping, Sequence

from ...core.query import literal
from ...features.readings import TRAILING_ZEROS, Reading
from ...features.spellings import SEPARATORS, SIGNS, SPACES, number_shape
from .dialect import LARGEST_DOUBLE, MAX_CASE, ListDialect, case
from .layouts import Statement, lateral, subquery
from .text_dates import FIELD_MARKS, FieldReader

_DAY = r"\d{4}[-/](0?[1-9]|1[0-2])[-/](0?[1-9]|[12]\d|3[01])"
_CLOCK = r"([01]?\d|2[0-4]):[0-5]\d(:[0-5]\d(\.\d*)?)?"
_ZONE = r" ?(z|utc|[+-]\d\d(:?\d\d)?)"


class Postgres(FieldReader, ListDialect):
    name = "postgres"

    def __init__(self, letters: str) -> None:
        """`letters` are those beyond ASCII in the model's levels: some locales never lower them."""
        self._lower = "".join(each for each in letters if _has_capital(each))

    def statement(self, statement: Statement) -> str:
        return lateral(statement, "OFFSET 0")

    def let(self, value: str, body: str) -> str:
        return subquery(f"SELECT {body}\nFROM (SELECT {value} AS v OFFSET 0) AS given")

    def double(self, value: str) -> str:
        return f"CAST({value} AS DOUBLE PRECISION)"

    def number(self, value: float) -> str:
        return super().number(value).removesuffix("e0")  # a numeric is cast where it meets a double

    def literal(self, text: str) -> str:
        """No text here can hold a NUL. With E, a backslash means the same under any setting."""
        plain = literal(text.replace("\0", "\N{REPLACEMENT CHARACTER}"))
        return "E" + plain.replace("\\", "\\\\") if "\\" in text else plain

    def _regex(self, pattern: str) -> str:
        """From the syntax of RE2."""
        head, *escapes = pattern.split(r"\x{")
        parts = (each.split("}", 1) for each in escapes)
        return self.literal(head + "".join(rf"\u{code:0>4}{rest}" for code, rest in parts))

    def _matches(self, pattern: str) -> str:
        return f"v ~ {self._regex(f'^(?:{pattern})$')}"

    def _finite(self, value: str) -> str:
        return f"CASE WHEN abs({value}) <= {LARGEST_DOUBLE} THEN {value} END"

    def _seconds(self, value: str) -> str:
        return self.double(f"extract(epoch FROM {value})")

    def typed_value(self, reading: Reading, column: str, may_be_truth: bool) -> str:
        if reading.kind != "number":
            return self._finite(self._seconds(column))
        if reading.origin:
            return self._finite(self.double(f"CAST({column} AS NUMERIC) - ({reading.origin})"))
        if may_be_truth:  # a boolean has no cast to a double
            text = self.text(column)
            number = case([("'true'", "1"), ("'false'", "0")], self.double(text), text)
            return self.let(number, self._finite("v"))
        return self._finite(self.double(column))

    def parsed_value(self, reading: Reading, column: str) -> str:
        key, pattern = self.folded(self.text(column), False), reading.pattern or ""
        if pattern in SEPARATORS:
            number = self._figure(key, *SEPARATORS[pattern])
            return f"{number} - ({reading.origin})" if reading.origin else number
        if pattern == "truth":
            return self.double(self.truth(key))
        if pattern.startswith("%"):
            return self.by_format(key, pattern)
        moment = f"{_DAY}([ t]{_CLOCK})?"
        casts = {
            "iso": {moment: "TIMESTAMP", moment + _ZONE: "TIMESTAMPTZ"},
            "clock": {_CLOCK: "TIME"},
            "interval": {r"-?\d.*": "INTERVAL"},
        }[pattern]
        ways = [(self._matches(at), self._seconds(f"CAST(v AS {casts[at]})")) for at in casts]
        return self.let(key, case(ways))

    def _figure(self, key: str, decimal: str, group: str) -> str:
        minus = f"replace({key}, '\N{MINUS SIGN}', '-')"
        bare = f"regexp_replace({minus}, {self._regex(SIGNS)}, '', 'g')"
        negative = self._regex(r"^\((.*)\)$|^(.+)-$"), self.literal(r"-\1\2")
        digits = f"CAST(replace(replace(v, '{group}', ''), '{decimal}', '.') AS NUMERIC)"
        is_number = self._matches(
            f"(?=[^e]*[0-9])(?!.*e.?[0-9]{{4}}){number_shape(decimal, group)}"
        )
        number = case([(f"abs({digits}) < 1e-307", "0")], self.double(self._finite(digits)))
        signed = f"regexp_replace({bare}, {', '.join(negative)})"
        return self.let(signed, case([(is_number, number)]))

    def is_text(self, column: str) -> str:
        return f"CAST(pg_typeof({column}) AS TEXT) IN ('text', 'character varying', 'character')"

    def folded(self, text: str, has_letters: bool = True) -> str:
        spaced = f"regexp_replace(normalize({text}), {self._regex(f'[{SPACES}]+')}, ' ', 'g')"
        if self._lower and has_letters:
            spaced = f"translate({spaced}, {literal(self._lower.upper())}, {literal(self._lower)})"
        return f"lower(btrim({spaced}))"

    def without_trailing_zeros(self, key: str) -> str:
        groups = self.literal(r"\1\2")
        return f"regexp_replace({key}, {self._regex(TRAILING_ZEROS)}, {groups})"

    def fields(self, key: str) -> str:
        return f"regexp_split_to_array({key}, '[{FIELD_MARKS}]+')"

    def field(self, place: int) -> str:
        return f"v[{place + 1}]"

    def whole(self, text: str) -> str:
        return f"CAST(substring({text} FROM '^[0-9]{{1,4}}$') AS INTEGER)"

    def midnight(self, year: str, month: str, day: str) -> str:
        return self._seconds(f"make_date({year}, {month}, 1) + ({day} - 1)")

    def lookup(self, text: str, numbers: Mapping[str, int]) -> str:
        possible = {key: number for key, number in numbers.items() if "\0" not in key}
        if len(possible) <= 2 * MAX_CASE:
            return super().lookup(text, possible)
        table = self.literal(json.dumps(possible, ensure_ascii=False))
        return f"CAST(CAST({table} AS JSONB) ->> ({text}) AS INTEGER)"

    def pick(self, index: str, items: Sequence[str], is_text: bool = False) -> str:
        if is_text:
            return super().pick(index, items)  # an array of texts is scanned from its start
        return f"({self.array(items)})[{index}]"

    def array(self, numbers: Sequence[str]) -> str:
        return f"CAST('{{{', '.join(numbers)}}}' AS DOUBLE PRECISION[])"

    def vector(self, column: str, length: int) -> str:
        items = f"CAST({column} AS DOUBLE PRECISION[])"
        finite = f"SELECT count(*) FROM unnest({items}) AS v WHERE abs(v) <= {LARGEST_DOUBLE}"
        return case([(f"cardinality({items}) = {length} AND ({finite}) = {length}", items)])

    def dot(self, first: str, second: str) -> str:
        return f"(SELECT sum(a * b) FROM unnest({first}, {second}) AS pair(a, b))"

    def distinct(self, texts: str, cell: Callable[[str], str]) -> str:
        cells = f"ARRAY(SELECT DISTINCT {cell('tag')} FROM unnest({texts}) AS tags(tag))"
        return case([(f"{texts} IS NOT NULL", cells)])

    def sum_picked(self, indices: str, numbers: Sequence[str]) -> str:
        added = f"SELECT coalesce(sum({self.pick('v', numbers)}), 0) FROM unnest({indices}) AS u(v)"
        return f"CASE WHEN {indices} IS NOT NULL THEN ({added}) END"


def _has_capital(letter: str) -> bool:
    capital = letter.upper()
    return len(capital) == 1 and capital != letter and capital.lower() == letter
