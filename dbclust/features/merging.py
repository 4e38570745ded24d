"""How the answers of a source's partitions become one; see `Session.by_parts`."""

from collections.abc import Callable

from ..source.relation import Source

_AGGREGATES = {
    "total": "sum({})::BIGINT",
    "wide_total": "sum({})::HUGEINT",
    "least": "min({})",
    "greatest": "max({})",
    "some": "bool_or({})",
    "every": "bool_and({})",
}


def merge_sql(*selected: str, **columns_by_aggregate: str) -> str:
    """Selects keys as they are, and merges columns: `merge_sql("key", total="rows copies")`."""
    merged = (
        f"{_AGGREGATES[aggregate].format(name)} AS {name}"
        for aggregate, names in columns_by_aggregate.items()
        for name in names.split()
    )
    return f"SELECT {', '.join([*selected, *merged])} GROUP BY ALL"


def summarise_values(source: Source, value: str, summary: Callable[[str], str], merge: str) -> str:
    """A query for the `summary` of an expression's distinct values: `key`, with its `copies`."""
    keys = f"SELECT {value} AS key, count(*) AS copies FROM {source.rows} GROUP BY ALL"
    return source.session.by_groups(keys, merge_sql("key", total="copies"), "key", summary, merge)
