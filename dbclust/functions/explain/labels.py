"""A source's label column in SQL: each row's label, group and weight, and the clusters' sizes."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

import pyarrow as pa

from ...core.errors import DbclustError
from ...core.limits import MAX_CLUSTERS
from ...core.options import GROUP_BY, LABEL_COLUMN
from ...core.query import template
from ...core.settings import Settings
from ...features.groups import GroupKey, group_columns, group_key_sql, list_groups
from ...features.readings import natural_kind
from ...features.row_weights import row_weight_sql
from ...source.relation import Source

# The columns that `Labels.source` has beside the user's.
LABEL, WEIGHT, GROUP_NUMBER = "own_label", "own_weight", "own_group"


class Size(NamedTuple):
    group: int
    label: int
    rows: int
    weight: float


@dataclass(frozen=True)
class Labels:
    source: Source  # every row that passes the filter, with or without a label
    keys: list[GroupKey]  # by group number
    sizes: list[Size]  # by group, then label; a cluster that weighs nothing is left out

    @property
    def labelled(self) -> Source:
        return self.source.where([f"{LABEL} IS NOT NULL"])

    @property
    def counted(self) -> Source:
        """The rows that shape an explanation."""
        return self.labelled.where([f"{WEIGHT} > 0"])


def label_sql(source: Source, name: str, option: str) -> str:
    if not source.find(name) and name == "cluster":
        raise DbclustError(
            f"{source.name} has no column 'cluster'. Cluster it first, for example with "
            f"CALL dpcm(...), or name its labels in `{option}`."
        )
    column = source.column(name, f"`{option}`")
    label = f"try_cast({column.sql} AS INTEGER)"
    is_whole = column.type_id in ("integer", "smallint", "tinyint", "boolean")
    strays = f"SELECT 1 FROM {source.rows} WHERE {label} IS DISTINCT FROM {column.sql} LIMIT 1"
    if not is_whole and (natural_kind(column) != "number" or source.session.rows(strays)):
        raise DbclustError(
            f"Column {column.name!r} is {column.type}, and labels are small whole numbers. Number "
            "its values first, for example with dense_rank()."
        )
    return label


def read_labels(source: Source, settings: Settings) -> Labels:
    source.require_rows()
    label = label_sql(source, settings[LABEL_COLUMN], "label_column")
    labelled = source.where([f"{label} IS NOT NULL"])
    _require_clusters(settings, min(labelled.row_count, 1))
    weight = row_weight_sql(labelled, settings)
    # A row without a label is not checked, and may have no weight.
    weight = f"greatest({weight}, 0)" if weight else "1::DOUBLE"
    source = with_columns(source, f"{label} AS {LABEL}, {weight} AS {WEIGHT}")
    keys = list_groups(source.where([f"{LABEL} IS NOT NULL", f"{WEIGHT} > 0"]), settings[GROUP_BY])
    source = with_group_numbers(source, settings[GROUP_BY], keys)
    sizes = source.session.arrow(template("label_sizes", rows=source.rows))
    _require_clusters(settings, max(Counter(sizes.column(0).to_pylist()).values()))
    return Labels(source, keys, [Size(*row.values()) for row in sizes.to_pylist()])


def _require_clusters(settings: Settings, count: int) -> None:
    if not 0 < count <= MAX_CLUSTERS:
        raise DbclustError(
            f"Column {settings[LABEL_COLUMN]!r} holds {count:,} labels, and 1 to "
            f"{MAX_CLUSTERS:,} are needed. Name a column of cluster labels in `label_column`."
        )


def with_group_numbers(source: Source, names: list[str] | None, keys: list[GroupKey]) -> Source:
    """With GROUP_NUMBER, the place of the row's group in `keys`."""
    if not (columns := group_columns(source, names)):
        return with_columns(source, f"0 AS {GROUP_NUMBER}")
    values = [pa.array([key[at] for key in keys], pa.string()) for at in range(len(columns))]
    found = dict(zip(map(group_key_sql, columns), values, strict=True))
    return looked_up(source, found, GROUP_NUMBER, pa.array(range(len(keys)), pa.int32()))


def with_columns(source: Source, added: str) -> Source:
    return replace(source, relation=f"(SELECT *, {added} FROM {source.relation})")


def looked_up(source: Source, keys: dict[str, pa.Array], name: str, values: pa.Array) -> Source:
    """With one more column: the value that goes with a row's keys, which are SQL expressions."""
    session, names = source.session, [f"key{at}" for at in range(len(keys))]
    with session.registered(pa.table([*keys.values(), values], [*names, name])) as frame:
        table = session.temporary_table(f"FROM {frame}")
    same = (
        f"({sql}) IS NOT DISTINCT FROM known.{key}" for sql, key in zip(keys, names, strict=True)
    )
    sql = template(
        "looked_up", rows=source.relation, table=table, name=name, same=" AND ".join(same)
    )
    return replace(source, relation=f"({sql})")
