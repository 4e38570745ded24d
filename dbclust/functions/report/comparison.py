"""Segments side by side. Every cell is a number or a date, so that none needs cutting short."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..explain.distributions import Distribution
from ..explain.labelled import LabelledRows
from ..explain.profile import Record
from ..explain.wording import percent
from .colours import difference_colour
from .figures import figure
from .outcomes import Outcome, outcome_by_cluster

OTHER = "other"  # a distribution's bin of rare levels, which tells nothing
_MAX_COLUMNS = 10  # about half a printed page
_MIN_LINES = 6  # that a column does not differ is worth seeing too, while there is room
_MAX_LEVELS = 3  # lines for one column
_MIN_EFFECT = 0.1  # as for a trait on a card
_MIN_LEVEL_EFFECT = 0.35  # for a column's second and third levels


class Cell(NamedTuple):
    text: str
    effect: float  # -1 to 1; 0 for no clear difference

    @property
    def direction(self) -> str | None:
        return None if not self.effect else "higher" if self.effect > 0 else "lower"

    @property
    def colour(self) -> str:
        return difference_colour(self.effect)


class Line(NamedTuple):
    column: str
    statistic: str
    cells: dict[int, Cell]  # by cluster
    overall: str

    @property
    def is_telling(self) -> bool:
        """A centre has no direction, but differs."""
        return self.statistic == "centre" or any(each.effect for each in self.cells.values())


def _leading_columns(profile: list[Record]) -> list[str]:
    """Every cluster's most telling column, then every cluster's second, and so on."""
    ranks: dict[int, int] = {}
    placed = []
    for each in profile:
        ranks[each["cluster"]] = rank = ranks.get(each["cluster"], -1) + 1
        placed.append((rank, -each["importance"], each["column_name"]))
    return list(dict.fromkeys(name for *_, name in sorted(placed)))[:_MAX_COLUMNS]


def feature_lines(
    labelled: LabelledRows,
    profile: list[Record],
    distribution: Callable[[str], Distribution | None],
) -> list[Line]:
    lines: list[Line] = []
    for column in _leading_columns(profile):
        records = [each for each in profile if each["column_name"] == column]
        first = records[0]
        has_medians = first["statistic"] == "median" and not _hides_a_difference(records)
        if first["statistic"] == "median" and first["overall_mean"] is not None:
            is_mean = first["is_rate"] or not has_medians
            lines.append(_mean_line(records) if is_mean else _typical_line(records))
        elif not has_medians and first["statistic"] != "centre" and (found := distribution(column)):
            lines += _level_lines(labelled, column, found)
        elif first["statistic"]:
            lines.append(_typical_line(records))
    return [line for at, line in enumerate(lines) if line.is_telling or at < _MIN_LINES]


def outcome_line(records: list[Record], outcomes: dict[int, Outcome]) -> Line:
    cells = {each["cluster"]: _cell(outcomes[each["cluster"]].value, each) for each in records}
    first = outcomes[records[0]["cluster"]]
    return Line(first.column, first.statistic, cells, first.overall)


def _mean_line(records: list[Record]) -> Line:
    return outcome_line(records, outcome_by_cluster(records))


def _typical_line(records: list[Record]) -> Line:
    first, overall = records[0], figure(records[0]["overall"])
    cells = {}
    for each in records:
        text = figure(each["typical"])
        cells[each["cluster"]] = (
            Cell(text, 0) if _contradicts_its_median(each) else _cell(text, each)
        )
    return Line(first["column_name"], first["statistic"], cells, overall)


def _sign(record: Record) -> int:
    """Of the difference in means."""
    return {"higher": 1, "lower": -1}.get(record["direction"], 0)


def _contradicts_its_median(record: Record) -> bool:
    """In a skewed column, the mean may lie on one side of the overall one and the median not."""
    try:
        return _sign(record) * (float(record["typical"]) - float(record["overall"])) <= 0
    except (TypeError, ValueError):  # a date, a level, or no value
        return bool(record["typical"] == record["overall"])


def _hides_a_difference(records: list[Record]) -> bool:
    """A column of few values can differ in a cluster whose median is that of all rows."""
    return any(
        _sign(each) * each["effect"] >= _MIN_EFFECT
        and figure(each["typical"]) == figure(each["overall"])
        for each in records
    )


def _cell(text: str, record: Record) -> Cell:
    """A rate of 4% against 8% is slight in a feature, but matters in an outcome."""
    strength = max(abs(record["effect"] or 0), 1e-9)
    return Cell(text, _sign(record) * strength * (record["is_outcome"] or strength >= _MIN_EFFECT))


def _level_lines(labelled: LabelledRows, column: str, found: Distribution) -> Iterator[Line]:
    if not found.bins:  # tags, of which no two rows share any
        return
    rest = np.maximum(1 - labelled.sizes / labelled.sizes.sum(), 1e-9)
    effects = (found.shares - found.overall) / rest[:, None]  # its share less that of other rows
    effects[abs(effects) < _MIN_EFFECT] = 0
    strengths, names = abs(effects).max(axis=0), np.array(found.bins)
    strengths[-1] *= found.bins[-1] != OTHER
    if len(found.bins) == 2 and np.isclose(found.overall.sum(), 1):  # each says what the other does
        chosen = np.lexsort((names, found.overall.round(9)))[:1].tolist()
    else:
        first, *others = np.lexsort((names, -strengths.round(9)))[:_MAX_LEVELS].tolist()
        chosen = [first, *(at for at in others if strengths[at] >= _MIN_LEVEL_EFFECT)]
        chosen.sort(key=None if found.is_ordered else found.bins.__getitem__)
    for at in chosen:
        cells = map(Cell, map(percent, found.shares[:, at]), effects[:, at].tolist())
        by_cluster = dict(zip(labelled.ids.tolist(), cells, strict=True))
        yield Line(column, f"= {found.bins[at]}", by_cluster, percent(found.overall[at]))
