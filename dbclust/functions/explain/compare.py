"""`cluster_compare`: how rows moved between two label columns."""

from collections import Counter, defaultdict
from itertools import groupby
from typing import Any, NamedTuple

from ...core.errors import DbclustError
from ...core.limits import MAX_CLUSTERS
from ...core.options import GROUP_BY, ROW_WEIGHT, SOURCE, SOURCE_OPTIONS
from ...core.output import Output
from ...core.query import literals, template
from ...core.settings import TEXT, Option
from ...features.groups import list_groups
from ...features.row_weights import row_weight_sql
from ...pipeline.calls import GROUP, Call, Effect, Function
from ...pipeline.provenance import provenance_of
from .labels import label_sql, with_group_numbers

OLD = Option("old", TEXT, None, "The earlier label column.")
NEW = Option("new", TEXT, None, "The later label column.")

_LARGE = 0.2  # of an old cluster's rows


class _Flow(NamedTuple):
    before: int | None
    after: int | None
    size: int
    weight: float


def _compare(call: Call) -> Output:
    source, settings = call.source, call.settings
    old, new = (label_sql(source, settings.required(each), each.name) for each in (OLD, NEW))
    _require_groups(call)
    keys = list_groups(source, settings[GROUP_BY])
    most = (MAX_CLUSTERS + 1) ** 2 + source.row_count * (len(keys) > 1)
    sql = template(
        "label_flows",
        old=old,
        new=new,
        weight=row_weight_sql(source, settings) or "1",
        rows=with_group_numbers(source, settings[GROUP_BY], keys).rows,
        most=most + 1,
    )
    rows = call.session.rows(sql)
    if len(rows) > most:
        raise DbclustError(
            f"`old` and `new` must be label columns, of at most {MAX_CLUSTERS:,} labels."
        )
    return Output.of_records(
        [
            record | {GROUP: list(keys[group])}
            for group, own in groupby(rows, lambda row: row[0])
            for record in _records([_Flow(*row[1:]) for row in own])
        ]
    )


def _require_groups(call: Call) -> None:
    """An id means something only within its group."""
    for option in (OLD, NEW) if call.settings[GROUP_BY] is None else ():
        column = call.source.column(call.settings.required(option), f"`{option.name}`")
        if (fit := provenance_of(column)) and (names := fit.settings[GROUP_BY]):
            raise DbclustError(
                f"Column {column.name!r} numbers its clusters within each group. Compare group by "
                f"group, with group_by := [{literals(names)}]."
            )


def _records(flows: list[_Flow]) -> list[dict[str, Any]]:
    totals: defaultdict[int | None, float] = defaultdict(float)
    for flow in flows:
        totals[flow.before] += flow.weight
    both = sorted((flow for flow in flows if None not in flow), key=lambda flow: flow.weight)
    heir = {flow.before: flow.after for flow in both}
    heirs = Counter(heir.values())
    large = {flow for flow in both if flow.weight >= _LARGE * totals[flow.before]}
    branches = Counter(flow.before for flow in large)

    def change(flow: _Flow) -> str:
        if flow.before is None or flow.after is None:
            return "unlabelled" if flow.after is None else "added"
        if branches[flow.before] > 1 and flow in large:
            return "split"
        if heir[flow.before] != flow.after:
            return "moved"
        return "merged" if heirs[flow.after] > 1 else "kept"

    return [
        {
            "old_cluster": flow.before,
            "new_cluster": flow.after,
            "size": flow.size,
            "share_of_old": flow.weight / total if (total := totals[flow.before]) else None,
            "change": change(flow),
        }
        for flow in flows
    ]


_COLUMNS = {
    "old_cluster": "INTEGER",
    "new_cluster": "INTEGER",
    "size": "BIGINT",
    "share_of_old": "DOUBLE",
    "change": "VARCHAR",
}
CLUSTER_COMPARE = Function(
    "cluster_compare",
    "How rows moved between two label columns: what was kept, split, merged or moved.",
    Effect.REPORT,
    (SOURCE, OLD, NEW),
    (GROUP_BY, ROW_WEIGHT, *SOURCE_OPTIONS),
    _COLUMNS,
    _compare,
    by_group=True,
)
