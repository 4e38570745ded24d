"""All that the page says of one group's segments, or of the whole table's."""

import math
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from ...core.options import ROW_WEIGHT
from ...core.work import Work
from ..explain.distributions import distribution
from ..explain.profile import Record, profile
from ..explain.rule_search import Rule, find_rules
from .colours import cluster_colour
from .comparison import Line, feature_lines, outcome_line
from .evidence import gather_evidence
from .outcomes import Outcome, finding, is_comparable, outcome_by_cluster
from .scatter import Map, draw_map
from .subject import Part, Subject
from .traits import Trait, traits_of
from .verdict import Verdict, judge

_MAX_CARDS = 40  # ten printed pages; the table of sizes lists every segment
_MAX_SIDE_BY_SIDE = 8  # what fits across a printed page
_MAX_HEADLINE_OUTCOMES = 4  # likewise, beside the sizes; the cards have them all


@dataclass(frozen=True, eq=False)
class Segment:
    id: int
    name: str
    colour: str
    rows: int
    share: float
    is_unstable: bool
    outcomes: dict[str, Outcome]
    traits: list[Trait]
    rule: Rule | None


class Comparison(NamedTuple):
    blocks: list[list[Segment]]
    lines: list[Line]
    remark: str


@dataclass(frozen=True)
class Chapter:
    anchor: str
    title: str
    verdict: Verdict
    rows: int
    whole: str  # what shares are of: the table, the group or the weight
    segments: list[Segment]
    shown: list[Segment]  # on cards, in the comparison and on the map
    headline_outcomes: list[Outcome]
    findings: dict[str, str]  # by outcome
    comparison: Comparison
    map: Map


def write_chapter(subject: Subject, part: Part, anchor: str, title: str, work: Work) -> Chapter:
    labelled = part.labelled
    ids = labelled.ids.tolist()
    evidence = gather_evidence(subject, part, work)
    shares = evidence.shares
    whole = "weight" if subject.settings[ROW_WEIGHT] else "group" if labelled.key else "table"
    features, distributions = profile(labelled), cache(partial(distribution, labelled))
    own_features, outcome_records = _by("cluster", features), _by("column_name", part.outcomes)
    outcomes = {name: outcome_by_cluster(each) for name, each in outcome_records.items()}
    rules = find_rules(labelled)
    segments = [
        Segment(
            cluster,
            labelled.names[at] or f"Segment {cluster}",
            cluster_colour(cluster),
            int(labelled.row_counts[at]),
            shares[cluster],
            cluster in evidence.unstable,
            {name: each[cluster] for name, each in outcomes.items()},
            traits_of(own_features[cluster], at, distributions),
            rules[at] if rules[at].conditions else None,
        )
        for at, cluster in enumerate(ids)
    ]
    shown = [
        segments[at] for at in np.sort(np.argsort(-labelled.sizes, kind="stable")[:_MAX_CARDS])
    ]
    compared = {name: each for name, each in outcomes.items() if is_comparable(each)}
    lines = [outcome_line(outcome_records[name], each) for name, each in compared.items()]
    lines += feature_lines(labelled, features, distributions)
    return Chapter(
        anchor,
        title,
        judge(evidence),
        int(labelled.row_counts.sum()),
        whole,
        segments,
        shown,
        [each[ids[0]] for each in compared.values()][:_MAX_HEADLINE_OUTCOMES],
        {
            name: finding(outcome_records[name], each, shares, whole)
            for name, each in compared.items()
        },
        _comparison(shown, lines, [each.name for each in labelled.attributes]),
        draw_map(labelled, [each.id for each in shown]),
    )


def _comparison(shown: list[Segment], lines: list[Line], columns: list[str]) -> Comparison:
    width = math.ceil(len(shown) / math.ceil(len(shown) / _MAX_SIDE_BY_SIDE))
    blocks = [shown[start : start + width] for start in range(0, len(shown), width)]
    compared = len({line.column for line in lines} & set(columns))
    remark = f"These are the {compared} most telling of {len(columns):,} columns."
    return Comparison(blocks, lines, remark if compared < len(columns) else "")


def _by(key: str, records: list[Record]) -> dict[Any, list[Record]]:
    grouped: dict[Any, list[Record]] = {}
    for record in records:
        grouped.setdefault(record[key], []).append(record)
    return grouped
