"""Running rules on every row, so that their scores are those that a user would get."""

from typing import NamedTuple

import numpy as np

from ...core.query import template
from ...core.rows import Array
from ...source.relation import Source
from .labels import GROUP_NUMBER, WEIGHT
from .reading import LabelledTable


class Selected(NamedTuple):
    """What one group's rules select."""

    weights: Array  # [rule, cluster], and last that of the rows in no cluster
    rows: Array  # [rule]
    sizes: Array  # the clusters' whole weights


def run_rules(table: LabelledTable, source: Source, rules: list[list[str]]) -> list[Selected]:
    """`rules` holds SQL for each group. One scan serves all."""
    names = [f"test{at}" for at in range(max(map(len, rules)))]
    padded = [each + ["false"] * (len(names) - len(each)) for each in rules]
    sql = template(
        "rule_scores",
        tests=(
            f"({_by_group(tests, 0)}) IS TRUE AS {name}"
            for tests, name in zip(zip(*padded, strict=True), names, strict=True)
        ),
        weights=(f"fsum({WEIGHT} * {name}::DOUBLE)" for name in names),
        counts=(f"sum({name}::INTEGER)::BIGINT" for name in names),
        rows=source.rows,
    )
    found = [
        Selected(
            np.zeros((len(names), len(each.ids) + 1)),
            np.zeros(len(names), int),
            np.zeros(len(each.ids) + 1),
        )
        for each in table.groups
    ]
    places = [{label: at for at, label in enumerate(each.ids.tolist())} for each in table.groups]
    for group, label, size, weights, rows in source.session.rows(sql):
        at = places[group].get(label, -1)
        found[group].weights[:, at] += weights
        found[group].rows[:] += rows
        found[group].sizes[at] += size
    return found


def _by_group(tests: tuple[str, ...], first: int) -> str:
    """Halving, since a CASE tries its branches in turn."""
    if len(tests) == 1:
        return tests[0]
    half = len(tests) // 2
    lower, upper = _by_group(tests[:half], first), _by_group(tests[half:], first + half)
    return f"CASE WHEN {GROUP_NUMBER} < {first + half} THEN {lower} ELSE {upper} END"
