"""What sets a segment apart, with its distributions against all rows."""

from collections.abc import Callable
from typing import NamedTuple

from ..explain.distributions import Distribution
from ..explain.profile import Record
from ..explain.wording import MISSING
from .comparison import OTHER

_MAX_TRAITS = 4  # across a card
_MAX_LEVELS = 3  # as tall as a histogram
_MIN_SHIFT = 0.2  # Cliff's delta: its rows lie above the others' in 6 of 10 pairs
_MIN_GAPS = 0.05  # fewer missing values get no bar
_MIN_IMPORTANCE = 0.1  # a smaller difference does not show in a chart of this size


class Bar(NamedTuple):
    label: str
    share: float
    overall: float


class Chart(NamedTuple):
    histogram: list[Bar]
    levels: list[Bar]

    @property
    def tallest(self) -> float:
        return max(max(bar.share, bar.overall) for bar in self.histogram) or 1.0


class Trait(NamedTuple):
    column: str
    direction: str | None
    summary: str
    overall: str  # the end of the summary, which gives the figure for all rows
    chart: Chart | None


def traits_of(
    records: list[Record], at: int, distribution: Callable[[str], Distribution | None]
) -> list[Trait]:
    """`records` are the profile of the cluster at place `at`."""
    telling = [each for each in records if each["importance"] >= _MIN_IMPORTANCE]
    telling.sort(key=lambda each: each["typical"] is None)  # a vector has little to show a reader
    traits = []
    for each in telling[:_MAX_TRAITS]:
        found = distribution(each["column_name"])
        chart = _chart(found, at, each["level"]) if found else None
        summary, bracket, rest = each["summary"].partition("(overall ")
        traits.append(Trait(each["column_name"], _direction(each), summary, bracket + rest, chart))
    return traits


def _direction(record: Record) -> str | None:
    """A number that keeps to the middle has a mean on one side too, but an arrow would mislead."""
    direction: str | None = record["direction"]
    if record["statistic"] != "median" or record["summary"].startswith(f"{direction}:"):
        return direction
    return direction if abs(record["effect"]) >= _MIN_SHIFT else None


def _chart(distribution: Distribution, at: int, level: str | None) -> Chart:
    """Of a category, it shows the level that the trait names, and those that differ most."""
    shares, overall = distribution.shares[at], distribution.overall
    bars = list(map(Bar, distribution.bins, shares.tolist(), overall.tolist()))
    if distribution.is_ordered and len(bars) > _MAX_LEVELS:
        has_gaps = bars[-1].label == MISSING
        gaps = [bar for bar in bars[-1:] if has_gaps and max(bar.share, bar.overall) >= _MIN_GAPS]
        return Chart(bars[: len(bars) - has_gaps], gaps)
    if distribution.is_ordered:
        return Chart([], bars)
    bars.sort()  # ties then fall by name, however the levels were numbered
    bars.sort(
        key=lambda bar: (bar.label != level, bar.label == OTHER, -abs(bar.share - bar.overall))
    )
    return Chart([], sorted(bars[:_MAX_LEVELS], key=lambda bar: -bar.share))
