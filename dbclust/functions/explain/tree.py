"""`cluster_tree`: a few rules that cover every possible row exactly once."""

from typing import Any

from ...core.limits import MAX_CLUSTERS
from ...core.options import SOURCE
from ...core.output import Output
from ...core.settings import INTEGER, Option
from ...pipeline.calls import GROUP, Call, Effect, Function
from .origin import LABELLED_OPTIONS
from .predicates import Predicates
from .reading import LabelledTable, read_labelled
from .selections import run_rules
from .tree_search import find_leaves
from .wording import rule_wording

MAX_LEAVES = Option("max_leaves", INTEGER, 12, "Most rules.", minimum=1, maximum=MAX_CLUSTERS)


def table_tree(table: LabelledTable, max_leaves: int) -> list[dict[str, Any]]:
    source = table.labels.labelled
    with source.session.work.stage("tree"):
        found = list(
            source.session.work.map(lambda each: find_leaves(each, max_leaves), table.groups)
        )
    conditions = (each for leaves in found for leaf in leaves for each in leaf)
    predicates = Predicates(source, conditions, are_exhaustive=True)
    tests = [list(map(predicates.run, leaves)) for leaves in found]
    records = []
    for labelled, leaves, selected in zip(
        table.groups, found, run_rules(table, source, tests), strict=True
    ):
        own: list[dict[str, Any]] = []
        for leaf, weights, rows in zip(leaves, selected.weights, selected.rows, strict=False):
            at = int(weights[:-1].argmax())
            record = {
                GROUP: labelled.group,
                "cluster": int(labelled.ids[at]),
                "rule": predicates.shown(leaf),
                "size": int(rows),
                "purity": weights[at] / weights.sum() if weights.any() else None,
                "wording": rule_wording(leaf),
                "name": labelled.names[at],
            }
            own.append(record)
        records += sorted(own, key=lambda each: (each["cluster"], -each["size"]))
    return records


def _tree(call: Call) -> Output:
    table = read_labelled(call, with_distance=False)
    return Output.of_records(table_tree(table, call.settings[MAX_LEAVES]))


CLUSTER_TREE = Function(
    "cluster_tree",
    "A few SQL predicates, each with its cluster. Every possible row meets exactly one.",
    Effect.REPORT,
    (SOURCE,),
    (MAX_LEAVES, *LABELLED_OPTIONS),
    {
        "cluster": "INTEGER",
        "rule": "VARCHAR",
        "size": "BIGINT",
        "purity": "DOUBLE",
        "wording": "VARCHAR",
        "name": "VARCHAR",
    },
    _tree,
    by_group=True,
)
