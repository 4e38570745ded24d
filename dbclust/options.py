"""Options: each is declared once, and checked the same way for SQL, Python and the command line."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from os import PathLike, fspath
from typing import Any, Literal

from .errors import DbclustError, listed
from .limits import MOST_CLUSTERS, MOST_FITTED_ROWS

Settings = dict[str, Any]
Kind = Literal["integer", "number", "boolean", "text", "names", "integers", "weights", "titles"]


@dataclass(frozen=True)
class Option:
    name: str
    kind: Kind
    default: Any
    help: str
    choices: tuple[str, ...] = ()
    least: float = -math.inf
    most: float = math.inf
    exclusive: bool = False  # whether `least` and `most` are themselves refused

    def check(self, value: Any) -> Any:
        if value is None:
            return self.default
        try:
            return _READERS[self.kind](self, value)
        except (TypeError, ValueError):
            raise DbclustError(f"{self.name} must be {self.expected}, not {value!r}.") from None

    @property
    def expected(self) -> str:
        if self.choices:
            return f"one of {listed(self.choices)}"
        words = ("above", "below") if self.exclusive else ("at least", "at most")
        bounds = zip(words, (self.least, self.most), strict=True)
        limits = " and ".join(f"{word} {at:,}" for word, at in bounds if math.isfinite(at))
        return _EXPECTED[self.kind] + (f", {limits}" if limits else "")


def _number(option: Option, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError
    number = float(value)
    on_edge = option.exclusive and number in (option.least, option.most)
    if on_edge or not (math.isfinite(number) and option.least <= number <= option.most):
        raise ValueError
    return number


def _integer(option: Option, value: Any) -> int:
    if not (_number(option, value).is_integer() or isinstance(value, Integral)):
        raise ValueError
    return int(value)


def _boolean(option: Option, value: Any) -> bool:
    if value not in (True, False):
        raise TypeError
    return bool(value)


def _text(option: Option, value: Any) -> str:
    text = fspath(value) if isinstance(value, PathLike) else value
    if not isinstance(text, str) or not text or "\0" in text:
        raise TypeError
    if option.choices and text.lower() not in option.choices:
        raise ValueError
    return text.lower() if option.choices else text


def _names(option: Option, value: Any) -> list[str]:
    return [_text(option, name) for name in ([value] if isinstance(value, str) else value)]


_READERS: dict[Kind, Callable[[Option, Any], Any]] = {
    "integer": _integer,
    "number": _number,
    "boolean": _boolean,
    "text": _text,
    "names": _names,
    "integers": lambda option, value: [_integer(option, item) for item in value],
    "weights": lambda option, value: {
        _text(option, name): _number(option, weight) for name, weight in dict(value).items()
    },
    "titles": lambda option, value: {
        int(cluster): _text(option, title) for cluster, title in dict(value).items()
    },
}
_EXPECTED: dict[Kind, str] = {
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "text": "text",
    "names": "a list of column names, such as ['age', 'plan']",
    "integers": "a list of whole numbers",
    "weights": "a map of column to weight, such as MAP {'age': 2}, each weight",
    "titles": "a map of cluster to name, such as MAP {0: 'regulars'}",
}


def scale_option(default: str) -> Option:
    scales = ("minmax", "standard", "rank", "none")
    return Option("scale", "text", default, "How numbers are scaled.", scales)


SOURCE = Option("source", "text", None, "The table, view, frame or file.")
K = Option(
    "k",
    "integer",
    None,
    "Number of clusters; by default chosen from the data.",
    least=1,
    most=MOST_CLUSTERS,
)
LABEL_COLUMN = Option("label_column", "text", "cluster", "The column of labels.")
FILTER = Option("filter", "text", None, "A SQL predicate; the other rows take no part.")
SEED = Option("seed", "integer", 0, "Seed of every random choice.", least=0, most=2**63 - 1)
OVERWRITE = Option("overwrite", "boolean", False, "Write over a column that dbclust did not make.")
MODEL = Option("model", "text", None, "The name of a stored model.")
REPLACE_MODEL = Option("replace_model", "boolean", False, "Replace a stored model of that name.")
ROBUST = Option(
    "robust", "boolean", True, "Clip far outliers, and leave out categories unrelated to the rest."
)
SAMPLE = Option(
    "sample",
    "integer",
    None,
    "Most distinct rows to fit on; 0 fits on all. By default all up to 100,000, else 30,000.",
    least=0,
    most=MOST_FITTED_ROWS,
)
ALIGN_TO = Option(
    "align_to", "text", None, "An earlier label column or model whose ids the clusters take over."
)
COLUMN_OPTIONS = (
    Option("columns", "names", None, "Use only these columns, even ones that look like keys."),
    Option("exclude", "names", None, "Leave these columns out."),
    Option("categorical", "names", None, "Treat these columns as categories."),
    Option("numerical", "names", None, "Treat these columns as numbers."),
    Option("weights", "weights", None, "Column weights; 0 leaves a column out.", (), 0, 1_000_000),
    Option(
        "missing",
        "text",
        "fill",
        "Fill gaps (a median, or a level of their own), or skip incomplete rows.",
        ("fill", "skip"),
    ),
    FILTER,
    LABEL_COLUMN,
)
