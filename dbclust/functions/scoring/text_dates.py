"""Dates and times in text, for databases whose own parsers fail on a bad value or are absent."""

import re
from abc import abstractmethod

from .dialect import TextDialect, case, coalesce

FIELD_MARKS = "-/.:, "
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_RANGES = {"Y": (1000, 9999), "y": (0, 99), "m": (1, 12), "d": (1, 31)}
_RANGES |= {"H": (0, 24), "I": (1, 12), "M": (0, 59), "S": (0, 59)}
_LAST_SHORT_YEAR = 68  # as strptime has it: 69 is 1969


class FieldReader(TextDialect):
    """A dialect that splits a date into its fields, and does the arithmetic itself."""

    @abstractmethod
    def let(self, value: str, body: str) -> str:
        """`body`, in which `v` is the value, worked out once."""

    @abstractmethod
    def fields(self, key: str) -> str:
        """A list of the texts between the separators."""

    @abstractmethod
    def field(self, place: int) -> str:
        """Of the list `v`, from 0; NULL beyond its end."""

    @abstractmethod
    def whole(self, text: str) -> str:
        """NULL unless it is a few digits."""

    @abstractmethod
    def midnight(self, year: str, month: str, day: str) -> str:
        """In seconds."""

    def by_format(self, key: str, pattern: str) -> str:
        """The seconds of a text in one of the strptime formats that | joins, or else NULL."""
        if pattern.startswith("%d%b"):  # 31jan2024 has no marks between its fields
            key = self.let(key, "substr(v, 1, 2) || ' ' || substr(v, 3, 3) || ' ' || substr(v, 6)")
        return self.let(self.fields(key), coalesce(*map(self._from_fields, pattern.split("|"))))

    def _from_fields(self, pattern: str) -> str:
        letters = re.findall(r"%(\w)", pattern)
        texts = {letter: self.field(place) for place, letter in enumerate(letters)}
        parts = {letter: self.whole(texts[letter]) for letter in letters if letter in _RANGES}
        checks = [f"{parts[at]} BETWEEN {_RANGES[at][0]} AND {_RANGES[at][1]}" for at in parts]
        checks.append(f"{self.field(len(letters))} IS NULL")
        if name := texts.get("b") or texts.get("B"):
            numbers = {month: at + 1 for at, month in enumerate(_MONTHS)}
            parts["m"] = self.lookup(f"substr({name}, 1, 3)", numbers)
        if short := parts.get("y"):
            parts["Y"] = f"{short} + {case([(f'{short} > {_LAST_SHORT_YEAR}', '1900')], '2000')}"
        if hour := parts.get("I"):
            parts["H"] = f"(mod({hour}, 12) + {self.lookup(texts['p'], {'am': 0, 'pm': 12})})"
        terms = [self.midnight(parts["Y"], parts["m"], parts["d"])] if "d" in parts else []
        terms += [
            f"{n} * {parts[at]}" for at, n in (("H", 3600), ("M", 60), ("S", 1)) if at in parts
        ]
        if fraction := texts.get("f"):  # milliseconds, then microseconds
            digits = f"{fraction} || '00000'"
            terms += [f"{self.whole(f'substr({digits}, {at}, 3)')} / 1e{at + 2}" for at in (1, 4)]
        return case([("\nAND ".join(checks), self.double("\n+ ".join(terms)))])
