"""An outcome in each segment, and the one sentence that says where it is highest and lowest."""

from typing import NamedTuple

from ..explain.profile import Record
from ..explain.wording import percent
from .figures import figure, means

_SHORT_NAME = 25  # a longer one would swamp the sentence


class Outcome(NamedTuple):
    column: str
    statistic: str
    value: str
    overall: str
    direction: str | None
    share_of_total: float | None


def outcome_by_cluster(records: list[Record]) -> dict[int, Outcome]:
    """`records` are those of one column."""
    if records[0]["overall_mean"] is None:
        return {each["cluster"]: _without_mean(each) for each in records}
    *values, overall = means(records)
    return {
        each["cluster"]: Outcome(
            each["column_name"],
            "rate" if each["is_rate"] else "mean",
            value,
            overall,
            each["direction"],
            each["share_of_total"],
        )
        for each, value in zip(records, values, strict=True)
    }


def _without_mean(record: Record) -> Outcome:
    if record["level"] is None:
        statistic = record["statistic"] or ""
        values = figure(record["typical"]), figure(record["overall"])
    else:
        statistic = f"= {record['level']}"
        values = percent(record["level_share"]), percent(record["overall_level_share"])
    return Outcome(record["column_name"], statistic, *values, record["direction"], None)


def is_comparable(outcomes: dict[int, Outcome]) -> bool:
    """Of a category with many levels, each segment tells the level that marks it."""
    return len({each.statistic for each in outcomes.values()}) == 1


def finding(
    records: list[Record], outcomes: dict[int, Outcome], shares: dict[int, float], whole: str
) -> str:
    """What follows a comparable outcome's name, or nothing. `shares` are of the `whole`."""
    key = "level_share" if records[0]["overall_mean"] is None else "mean"
    ranked = sorted((each for each in records if each[key] is not None), key=lambda each: each[key])
    if len(ranked) < 2:
        return ""
    low, high = outcomes[ranked[0]["cluster"]], outcomes[ranked[-1]["cluster"]]
    start = f"{high.statistic} " * (key == "level_share")
    if not any(each.direction in ("higher", "lower") for each in outcomes.values()):
        return f"{start}is much the same in every segment: {low.value} to {high.value}."
    top, bottom = _segment(ranked[-1], high), _segment(ranked[0], low)
    text = f"{start}is highest in {top} and lowest in {bottom}."
    if high.share_of_total is None or not 0 <= high.share_of_total <= 1:
        return text
    highest, total = ranked[-1]["cluster"], "cases" if records[0]["is_rate"] else "total"
    return (
        f"{text}\nSegment {highest} is {percent(shares[highest])} of the {whole} and has "
        f"{percent(high.share_of_total)} of the {total}."
    )


def _segment(record: Record, outcome: Outcome) -> str:
    # Isolated, so that a name that reads right to left does not take the figure with it.
    name = f"\u2068{record['name']}\u2069: " * (0 < len(record["name"]) <= _SHORT_NAME)
    statistic = "mean " * (outcome.statistic == "mean")
    return f"segment {record['cluster']} ({name}{statistic}{outcome.value})"
