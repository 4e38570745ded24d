"""`cluster_profile`: what sets each cluster apart, and how outcomes differ among the clusters."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...core.options import OUTCOMES, SOURCE
from ...core.output import Output
from ...core.rows import Array
from ...pipeline.calls import GROUP, Call, Effect, Function
from .attributes import Attribute, Levels, Numbers, Tags
from .bins import Bins, Members
from .labelled import LabelledRows
from .number_traits import Means, mean_phrase, number_traits, rate_phrase
from .origin import LABELLED_OPTIONS
from .reading import LabelledTable, read_labelled
from .totals import read_outcomes, sum_all_rows
from .traits import LIKE_THE_REST, SIMILAR, Trait, level_traits, vector_traits
from .wording import MISSING, level_text, percent

Record = dict[str, Any]

_DIGITS = 13  # of a mean: later ones depend on the order in which threads add


def profile(labelled: LabelledRows) -> list[Record]:
    """A record per cluster and column, the most important column first."""
    return _records(labelled, _features(labelled, {}))


def table_profile(table: LabelledTable) -> list[Record]:
    """As `profile`, for every group, with the outcomes, and with means over all rows."""
    records = []
    found = zip(table.groups, sum_all_rows(table), read_outcomes(table), strict=True)
    for labelled, sums, outcomes in found:
        columns = _features(labelled, sums)
        for attribute, members in outcomes:
            rows = int(labelled.row_counts.sum())
            columns[attribute.name] = _column(attribute, members, None, rows, is_outcome=True)
        records += _records(labelled, columns)
    return records


def _features(labelled: LabelledRows, sums: dict[str, Array]) -> dict[str, list[Record]]:
    members, rows = labelled.members, len(labelled.labels)
    rows = rows if labelled.rows.is_sample else int(labelled.row_counts.sum())
    return {
        each.name: _column(each, members, sums.get(each.name), rows, is_outcome=False)
        for each in labelled.attributes
    }


def _records(labelled: LabelledRows, columns: dict[str, list[Record]]) -> list[Record]:
    records = []
    for at, cluster in enumerate(labelled.ids.tolist()):
        own = {"cluster": cluster, "name": labelled.names[at], GROUP: labelled.group}
        cells = (own | {"column_name": name} | each[at] for name, each in columns.items())
        records += sorted(cells, key=lambda cell: (-cell["importance"], cell["column_name"]))
    return records


def _column(
    attribute: Attribute, members: Members, sums: Array | None, rows_used: int, *, is_outcome: bool
) -> list[Record]:
    """A record per cluster. `sums`, if given, are those of `Means` over all rows."""
    bins, means = Bins.learn(attribute, members), None
    if isinstance(attribute, Numbers | Levels) and attribute.amounts is not None:
        means = Means.of(attribute.amounts, members)
        means = means if sums is None else replace(means, sums=sums[0], weights=sums[1])
    figures = _figures(attribute, means, members.k, is_outcome)
    traits = _traits(attribute, members, bins, means, is_outcome)
    importance = bins.importance(members.evidence)
    is_chance = importance < 1 / np.sqrt(members.evidence)  # about two standard errors
    records = []
    for at, (trait, own) in enumerate(zip(traits, figures, strict=True)):
        if is_outcome and own["share_of_total"] is not None:
            share = percent(own["share_of_total"])
            trait = trait._replace(summary=f"{trait.summary}, {share} of the total")
        elif is_chance[at] and not is_outcome and not own["is_rate"]:
            direction = trait.direction if means or not trait.direction else SIMILAR
            trait = trait._replace(summary=LIKE_THE_REST, direction=direction)
        shared = {"importance": importance[at], "is_outcome": is_outcome, "rows_used": rows_used}
        records.append(trait._asdict() | own | shared)
    return records


def _traits(
    attribute: Attribute, members: Members, bins: Bins, means: Means | None, is_outcome: bool
) -> list[Trait]:
    if isinstance(attribute, Numbers):
        assert means
        traits, yes = number_traits(attribute, members, bins, means), "are 1"
    elif isinstance(attribute, Levels | Tags):
        traits = level_traits(attribute, members, is_outcome)
    else:
        return vector_traits(attribute, members, bins)
    if not means or isinstance(attribute, Tags):
        return traits
    if isinstance(attribute, Levels):
        assert attribute.truths is not None
        codes = np.flatnonzero(attribute.truths == 1)
        yes = level_text(attribute.category, codes[0]) if len(codes) else "yes"
        return [_as_rate(trait, means, at, yes, is_outcome) for at, trait in enumerate(traits)]
    if attribute.is_rate:
        return [
            each._replace(summary=rate_phrase(means, at, yes)) for at, each in enumerate(traits)
        ]
    if is_outcome and attribute.is_amount:
        return [
            each._replace(summary=mean_phrase(attribute, means, at))
            for at, each in enumerate(traits)
        ]
    return traits


def _as_rate(trait: Trait, means: Means, at: int, yes: str, is_outcome: bool) -> Trait:
    """Yes and no are told by the share of yes, unless it is the gaps that differ."""
    is_about_gaps = trait.level == MISSING and not is_outcome
    if means.directions[at] is None:
        return Trait(rate_phrase(means, at, yes), trait.statistic, None, trait.overall, 1.0)
    return trait._replace(
        summary=trait.summary if is_about_gaps else rate_phrase(means, at, yes),
        direction=means.directions[at],
        effect=float(means.gaps[at]),
        level=yes,
        level_share=float(means.inside[at]),
        overall_level_share=means.overall,
    )


def _figures(attribute: Attribute, means: Means | None, k: int, is_outcome: bool) -> list[Record]:
    is_rate = isinstance(attribute, Levels) or (
        isinstance(attribute, Numbers) and attribute.is_rate
    )
    if not means or (isinstance(attribute, Numbers) and not attribute.is_amount):
        return [dict.fromkeys(("mean", "overall_mean", "share_of_total")) | {"is_rate": False}] * k
    origin = float(attribute.reading.origin or 0) if isinstance(attribute, Numbers) else 0.0
    shares = (
        means.shares_of_total(origin) if is_outcome or not means.has_both_signs else [np.nan] * k
    )
    return [
        {
            "mean": _settled(mean, origin),
            "overall_mean": _settled(means.overall, origin),
            "share_of_total": _settled(share),
            "is_rate": is_rate,
        }
        for mean, share in zip(means.inside, shares, strict=True)
    ]


def _settled(value: float, origin: float = 0.0) -> float | None:
    return float(f"{value:.{_DIGITS}g}") + origin if np.isfinite(value) else None


def _profile(call: Call) -> Output:
    return Output.of_records(table_profile(read_labelled(call, with_distance=False)))


CLUSTER_PROFILE = Function(
    "cluster_profile",
    "Per cluster and column: what is typical, and how and how much it sets the cluster apart.",
    Effect.REPORT,
    (SOURCE,),
    (OUTCOMES, *LABELLED_OPTIONS),
    {
        "cluster": "INTEGER",
        "column_name": "VARCHAR",
        "typical": "VARCHAR",
        "overall": "VARCHAR",
        "importance": "DOUBLE",
        "typical_share": "DOUBLE",
        "rows_used": "BIGINT",
        "statistic": "VARCHAR",
        "mean": "DOUBLE",
        "overall_mean": "DOUBLE",
        "direction": "VARCHAR",
        "share_of_total": "DOUBLE",
        "level": "VARCHAR",
        "level_share": "DOUBLE",
        "overall_level_share": "DOUBLE",
        "summary": "VARCHAR",
        "is_outcome": "BOOLEAN",
        "name": "VARCHAR",
    },
    _profile,
    by_group=True,
)
