"""`cluster_compare`: how rows moved between two label columns."""

from collections import Counter

from ...core.errors import DbclustError
from ...core.limits import MAX_CLUSTERS
from ...core.options import SOURCE, SOURCE_OPTIONS
from ...core.output import Output
from ...core.query import template
from ...core.settings import TEXT, Option
from ...pipeline.calls import Call, Effect, Function
from .labels import label_sql

OLD = Option("old", TEXT, None, "The earlier label column.")
NEW = Option("new", TEXT, None, "The later label column.")

_LARGE = 0.2  # of an old cluster's rows


def _compare(call: Call) -> Output:
    source = call.source
    old, new = (label_sql(source, call.settings.required(each), each.name) for each in (OLD, NEW))
    most = (MAX_CLUSTERS + 1) ** 2
    sql = template("cross_table", first=old, second=new, rows=source.rows)
    flows = call.session.rows(f"{sql} LIMIT {most + 1}")
    if len(flows) > most:
        raise DbclustError(
            f"`old` and `new` must be label columns, of at most {MAX_CLUSTERS:,} labels."
        )
    sizes: Counter[int | None] = Counter()
    for before, _, size in flows:
        sizes[before] += size
    both = sorted((flow for flow in flows if None not in flow), key=lambda flow: flow[2])
    heir = {before: after for before, after, _ in both}
    heirs = Counter(heir.values())
    branches = Counter(before for before, _, size in both if size >= _LARGE * sizes[before])

    def change(before: int | None, after: int | None, size: int) -> str:
        if before is None or after is None:
            return "unlabelled" if after is None else "added"
        if branches[before] > 1 and size >= _LARGE * sizes[before]:
            return "split"
        if heir[before] != after:
            return "moved"
        return "merged" if heirs[after] > 1 else "kept"

    return Output.of_records(
        [
            dict(zip(_COLUMNS, (*flow, flow[2] / sizes[flow[0]], change(*flow)), strict=True))
            for flow in flows
        ]
    )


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
    (
        SOURCE,
        OLD,
        NEW,
    ),
    SOURCE_OPTIONS,
    _COLUMNS,
    _compare,
)
