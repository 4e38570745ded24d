"""An outcome in each segment, and the one sentence that says where it is highest and lowest."""

from typing import NamedTuple

from ..explain.profile import Record
from ..explain.wording import percent
from .figures import figure, means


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
    """What follows a comparable outcome's name, or nothing."""
    key = "level_share" if records[0]["overall_mean"] is None else "mean"
    ranked = sorted((each[key], each["cluster"]) for each in records if each[key] is not None)
    if len(ranked) < 2:
        return ""
    lowest, highest = ranked[0][1], ranked[-1][1]
    low, high = outcomes[lowest], outcomes[highest]
    start = f"{high.statistic} " * (key == "level_share")
    if not any(each.direction in ("higher", "lower") for each in outcomes.values()):
        return f"{start}is much the same in every segment: {low.value} to {high.value}."
    text = (
        f"{start}is highest in segment {highest} ({high.value}) and lowest in segment {lowest} "
        f"({low.value})."
    )
    if high.share_of_total is None or not 0 <= high.share_of_total <= 1:
        return text
    total = "cases" if records[0]["is_rate"] else "total"
    return (
        f"{text} Segment {highest} is {percent(shares[highest])} of the {whole} and has "
        f"{percent(high.share_of_total)} of the {total}."
    )
