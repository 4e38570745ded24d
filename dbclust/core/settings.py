"""How an option is declared and checked, the same way for every interface, and a call's values."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from os import PathLike, fspath
from typing import Any, Generic, TypeVar, cast

from .errors import DbclustError, alternatives, listed

Value = TypeVar("Value")
Value_co = TypeVar("Value_co", covariant=True)


@dataclass(frozen=True)
class Kind(Generic[Value_co]):
    read: Callable[[Option[Any], Any], Value_co]  # raises TypeError or ValueError
    expected: str  # in an error message
    annotation: str  # what Python callers may pass


@dataclass(frozen=True)
class Option(Generic[Value_co]):
    name: str
    kind: Kind[Value_co]
    default: Value_co
    help: str
    choices: tuple[str, ...] = ()
    minimum: float = -math.inf
    maximum: float = math.inf
    exclusive: bool = False  # whether `minimum` and `maximum` are themselves refused

    def check(self, value: Any) -> Value_co:
        if value is None:
            return self.default
        try:
            return self.kind.read(self, value)
        except (TypeError, ValueError):
            raise DbclustError(f"{self.name} must be {self.expected}, not {value!r}.") from None

    @property
    def expected(self) -> str:
        if self.choices:
            return f"one of {listed(self.choices)}"
        words = ("above", "below") if self.exclusive else ("at least", "at most")
        bounds = zip(words, (self.minimum, self.maximum), strict=True)
        limits = " and ".join(f"{word} {at:,}" for word, at in bounds if math.isfinite(at))
        return self.kind.expected + (f", {limits}" if limits else "")


@dataclass(frozen=True)
class Settings:
    """Checked values. The option is the key, so each value has its option's type."""

    by_name: Mapping[str, Any]

    @classmethod
    def checked(
        cls, owner: str, options: Iterable[Option[Any]], given: Mapping[str, Any]
    ) -> Settings:
        """`owner` is the function that takes these options."""
        known = {option.name: option for option in options}
        for name in sorted(given.keys() - known):
            raise DbclustError(f"{owner} has no option {name!r}. {alternatives(name, known)}")
        return cls({name: option.check(given.get(name)) for name, option in known.items()})

    def __getitem__(self, option: Option[Value]) -> Value:
        """An option that the function does not take, or that a model predates, is its default."""
        return cast(Value, self.by_name.get(option.name, option.default))

    def __contains__(self, option: Option[Any]) -> bool:
        return option.name in self.by_name

    def required(self, option: Option[Value | None]) -> Value:
        """The value of one of the function's required arguments."""
        value = self[option]
        assert value is not None
        return value

    def __or__(self, changes: Mapping[Option[Any], Any]) -> Settings:
        return Settings({**self.by_name, **{option.name: new for option, new in changes.items()}})


def _number(option: Option[Any], value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError
    number = float(value)
    on_edge = option.exclusive and number in (option.minimum, option.maximum)
    if on_edge or not (math.isfinite(number) and option.minimum <= number <= option.maximum):
        raise ValueError
    return number


def _integer(option: Option[Any], value: Any) -> int:
    if not (_number(option, value).is_integer() or isinstance(value, Integral)):
        raise ValueError
    return int(value)


def _boolean(option: Option[Any], value: Any) -> bool:
    if value not in (True, False):
        raise TypeError
    return bool(value)


def _text(option: Option[Any], value: Any) -> str:
    text = fspath(value) if isinstance(value, PathLike) else value
    if not isinstance(text, str) or not text or "\0" in text:
        raise TypeError
    if option.choices and text.lower() not in option.choices:
        raise ValueError
    return text.lower() if option.choices else text


def _names(option: Option[Any], value: Any) -> list[str]:
    return [_text(option, name) for name in ([value] if isinstance(value, str) else value)]


def _integers(option: Option[Any], value: Any) -> list[int]:
    return [_integer(option, item) for item in value]


def _numbers_by_name(option: Option[Any], value: Any) -> dict[str, float]:
    return {_text(option, name): _number(option, each) for name, each in dict(value).items()}


def _levels_by_name(option: Option[Any], value: Any) -> dict[str, list[str]]:
    orders = dict(value)
    if any(isinstance(levels, str) or None in levels for levels in orders.values()):
        raise TypeError
    return {_text(option, name): list(map(str, levels)) for name, levels in orders.items()}


def _titles(option: Option[Any], value: Any) -> dict[int, str]:
    return {int(cluster): _text(option, title) for cluster, title in dict(value).items()}


INTEGER = Kind(_integer, "a whole number", "int")
NUMBER = Kind(_number, "a number", "float")
BOOLEAN = Kind(_boolean, "true or false", "bool")
TEXT = Kind(_text, "text", "str")
PATH = Kind(_text, "text", "str | PathLike[str]")
NAMES = Kind(_names, "a list of column names, such as ['age', 'plan']", "Sequence[str]")
INTEGERS = Kind(_integers, "a list of whole numbers", "Iterable[int]")
WEIGHTS = Kind(
    _numbers_by_name,
    "a map of column to weight, such as MAP {'age': 2}, each weight",
    "Mapping[str, float]",
)
PERIODS = Kind(
    _numbers_by_name,
    "a map of column to period, such as MAP {'hour': 24}, each period",
    "Mapping[str, float]",
)
ORDERS = Kind(
    _levels_by_name,
    "a map of column to its levels in order, such as MAP {'size': ['S', 'M', 'L']}",
    "Mapping[str, Sequence[object]]",
)
TITLES = Kind(_titles, "a map of cluster to name, such as MAP {0: 'regulars'}", "Mapping[int, str]")
