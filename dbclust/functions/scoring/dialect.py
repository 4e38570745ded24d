"""What differs between databases. `Dialect` itself writes SQL that nearly all of them share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NoReturn

from ...core.errors import DbclustError
from ...core.query import literal
from ...features.categories import TRUTHS
from ...features.figures import PATTERNS
from ...features.readings import Reading
from .layouts import CHOICE, Statement, indented, subquery

LARGEST_DOUBLE = "1.7976931348623157e308"
MAX_CASE = 12  # branches; with more, a table or a search is quicker
_MAX_WHOLE = 10_000  # larger whole numbers are written as doubles, so that no product overflows
_LINE = 80


def case(branches: Sequence[tuple[str, str]], otherwise: str = "NULL", subject: str = "") -> str:
    if not branches:
        return otherwise
    lines = [f"WHEN {test} THEN {value}" for test, value in branches]
    lines += [f"ELSE {otherwise}"] * (otherwise != "NULL")
    return _wrapped(f"CASE {subject}".rstrip() + " ", lines, "", " END")


def coalesce(*values: str) -> str:
    kept = [each for each in values if each != "NULL"] or ["NULL"]
    return kept[0] if len(kept) == 1 else _wrapped("coalesce(", kept, ",", ")")


def _wrapped(start: str, items: list[str], comma: str, end: str) -> str:
    if sum(map(len, items)) < _LINE:
        return start + f"{comma} ".join(items) + end
    return start.rstrip() + indented("\n" + f"{comma}\n".join(items)) + "\n" + end.lstrip()


def at_most(value: str, limit: str) -> str:
    """Unlike `least`, it keeps a NULL in every database."""
    return f"CASE WHEN {value} > {limit} THEN {limit} ELSE {value} END"


class Dialect(ABC):
    """Arguments and results are SQL, unless their types say otherwise."""

    name: str
    choice = CHOICE  # as the outermost SELECT sees it
    has_numbers_for_truths = False

    @abstractmethod
    def statement(self, statement: Statement) -> str: ...

    @abstractmethod
    def typed_value(self, reading: Reading, column: str, may_be_truth: bool) -> str:
        """`value`, where the fit saw a numeric or temporal type."""

    def value(self, reading: Reading, column: str, may_be_truth: bool = False) -> str:
        """A finite double or NULL. Dates and times are in seconds."""
        if reading.pattern:
            self.refuse(reading.name, f"{reading.kind}s written as text")
        return self.typed_value(reading, column, may_be_truth)

    def refuse(self, column: str, what: str) -> NoReturn:
        raise DbclustError(
            f"Column {column!r} holds {what}, which the dialect {self.name!r} cannot read. Use "
            "the dialect 'duckdb', or fit with the column converted or in `exclude`."
        )

    def number(self, value: float) -> str:
        """With an exponent, which makes it a double and not a decimal."""
        if abs(value) < _MAX_WHOLE and value == int(value):
            return str(int(value))
        text = repr(float(value))
        return text if "e" in text else f"{text.removesuffix('.0')}e0"

    def double(self, value: str) -> str:
        return f"CAST({value} AS DOUBLE)"

    def literal(self, text: str) -> str:
        return literal(text)

    def text(self, column: str) -> str:
        return f"CAST({column} AS TEXT)"

    def folded(self, text: str) -> str:
        return f"lower(trim({text}))"

    def without_trailing_zeros(self, key: str) -> str:
        return f"CASE WHEN {key} LIKE '%.%0' THEN rtrim(rtrim({key}, '0'), '.') ELSE {key} END"

    def truth(self, key: str) -> str:
        return self.lookup(key, dict.fromkeys(TRUTHS[0], 1) | dict.fromkeys(TRUTHS[1], 0))

    def lookup(self, text: str, numbers: Mapping[str, int]) -> str:
        """NULL for any other text."""
        return case([(self.literal(key), str(each)) for key, each in numbers.items()], subject=text)

    def pick(self, index: str, items: Sequence[str], is_text: bool = False) -> str:
        """The item at an index from 1, by nested CASEs. Any item may stand for a NULL index."""

        def among(start: int, stop: int) -> str:
            size = -(-(stop - start) // MAX_CASE)
            *parts, last = ((at, min(at + size, stop)) for at in range(start, stop, size))
            if not parts:
                return items[start]
            branches = " ".join(f"WHEN {index} <= {b} THEN {among(a, b)}" for a, b in parts)
            return f"CASE {branches} ELSE {among(*last)} END"

        return among(0, len(items))

    def greatest(self, values: Sequence[str]) -> str:
        return f"greatest({', '.join(values)})" if len(values) > 1 else values[0]

    def first(self, column: str, rows: str, order: str) -> str:
        return subquery(f"SELECT {column} FROM {rows}\nORDER BY {order} LIMIT 1")


class TextDialect(Dialect):
    """One that can read numbers and dates from text."""

    @abstractmethod
    def parsed_value(self, reading: Reading, column: str) -> str:
        """`value`, from the column's text, by the reading's pattern."""

    @abstractmethod
    def is_text(self, column: str) -> str: ...

    def value(self, reading: Reading, column: str, may_be_truth: bool = False) -> str:
        """What the fit saw as text may since have been given a type."""
        if not reading.pattern:
            return self.typed_value(reading, column, may_be_truth)
        usual = replace(reading, pattern=PATTERNS[reading.kind][0])
        own, plain = (self.parsed_value(each, column) for each in (reading, usual))
        if reading.pattern == "comma":
            return case([(self.is_text(column), own)], plain)
        return own if reading == usual else coalesce(own, plain)


class ListDialect(TextDialect):
    """One with lists, which tags and vectors need."""

    @abstractmethod
    def array(self, numbers: Sequence[str]) -> str: ...

    @abstractmethod
    def vector(self, column: str, length: int) -> str:
        """A list of doubles; NULL unless it has that many finite ones."""

    @abstractmethod
    def dot(self, first: str, second: str) -> str: ...

    @abstractmethod
    def distinct(self, texts: str, cell: Callable[[str], str]) -> str:
        """The distinct cells of a list's texts; NULL for a NULL list."""

    @abstractmethod
    def sum_picked(self, indices: str, numbers: Sequence[str]) -> str:
        """0 for an empty list, and NULL for a NULL one."""
