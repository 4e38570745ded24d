"""A fitted model: all that is needed to label new rows and to describe the clusters."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Self

import numpy as np

from ..core.errors import DbclustError, listed
from ..core.options import GROUP_BY, K
from ..core.rows import Array
from ..core.settings import Settings
from ..features.encoding import Encoding
from ..features.groups import GroupKey
from ..methods.method import Arrays, Method
from .segmentation import Segmentation

GROUP = "dbclust_group"  # in a result: each row's group, as the list of its key
SUMMARY_COLUMNS = {
    "cluster": "INTEGER",
    "size": "BIGINT",
    "share": "DOUBLE",
    "centre": "MAP(VARCHAR, VARCHAR)",
    "rows_fitted": "BIGINT",
    "notes": "VARCHAR",
    "name": "VARCHAR",
    "description": "VARCHAR",
    "weight": "DOUBLE",
}


@dataclass(frozen=True)
class Model:
    name: str
    method: Method
    source: str
    created_at: datetime  # UTC
    fit_id: str  # survives naming, export and import; the label columns it wrote carry it too
    settings: Settings
    segmentations: dict[GroupKey, Segmentation]  # without `group_by` there is one, of key ()
    group_types: tuple[str, ...] = ()  # of the `group_by` columns, as SQL spells them
    shared_notes: list[str] = field(default_factory=list)  # these hold for every group

    @property
    def is_grouped(self) -> bool:
        return bool(self.group_types)

    def by_group(self) -> dict[GroupKey, Self]:
        """Each group as a model of its own, without groups."""
        settings = self.settings | {GROUP_BY: None}
        return {
            key: replace(self, settings=settings, segmentations={(): each}, group_types=())
            for key, each in self.segmentations.items()
        }

    @property
    def k(self) -> int:
        """With groups, the largest."""
        return max(each.k for each in self.segmentations.values())

    @property
    def all_ids(self) -> Array:
        """Those of every group, one group after another."""
        return np.concatenate([each.ids for each in self.segmentations.values()])

    @property
    def rows_fitted(self) -> int:
        return sum(each.rows_fitted for each in self.segmentations.values())

    @property
    def column_names(self) -> list[str]:
        """The columns that some group uses."""
        return _distinct(each.encoding.names for each in self.segmentations.values())

    @property
    def warnings(self) -> list[str]:
        return _distinct(each.warnings for each in self.segmentations.values())

    @property
    def remarks(self) -> list[str]:
        """The notes that are not warnings. Those of single groups are in the summary."""
        return self.shared_notes + ([] if self.is_grouped else self.only.remarks)

    @property
    def notes(self) -> str:
        if not self.is_grouped:
            return "; ".join(self.warnings + self.remarks)
        groups, k = self.segmentations.values(), self.settings[K] or 0
        counts = {
            "have warnings in the summary": sum(bool(each.warnings) for each in groups),
            f"have fewer than k = {k} clusters": sum(each.k < k for each in groups),
        }
        pointers = [f"{n:,} of {len(groups):,} groups {what}" for what, n in counts.items() if n]
        return "; ".join(pointers + self.remarks)

    @property
    def has_structure(self) -> bool | None:
        """None if it was not judged, or if the groups differ."""
        verdicts = {each.has_structure for each in self.segmentations.values()}
        return verdicts.pop() if len(verdicts) == 1 else None

    @property
    def only(self) -> Segmentation:
        """The segmentation of a model without groups, which the properties below read."""
        if self.is_grouped:
            raise DbclustError(
                f"Model {self.name!r} has a fit for each group of "
                f"{listed(self.settings.required(GROUP_BY))}, and this needs a single fit. Fit one "
                "group with `filter` instead of `group_by`."
            )
        return self.segmentations[()]

    @property
    def encoding(self) -> Encoding:
        return self.only.encoding

    @property
    def arrays(self) -> Arrays:
        return self.only.arrays

    @property
    def ids(self) -> Array:
        return self.only.ids

    @property
    def names(self) -> list[str | None]:
        return self.only.names

    @property
    def descriptions(self) -> list[str | None]:
        return self.only.descriptions

    @property
    def sizes(self) -> Array:
        return self.only.sizes

    def summary(self) -> dict[str, Any]:
        """By column, a row per cluster."""
        columns: dict[str, list[Any]] = {name: [] for name in (*SUMMARY_COLUMNS, GROUP)}
        for key, each in self.segmentations.items():
            order = np.argsort(each.ids).tolist()
            per_cluster = {
                "cluster": each.ids.tolist(),
                "size": each.sizes.tolist(),
                "share": each.shares.tolist(),
                "centre": each.centres,
                "name": each.names,
                "description": each.descriptions,
                "weight": each.weights.tolist(),
            }
            for name, values in per_cluster.items():
                columns[name] += [values[at] for at in order]
            columns["rows_fitted"] += [each.rows_fitted] * each.k
            notes = [*each.warnings, *self.shared_notes, *each.remarks]
            columns["notes"] += ["; ".join(dict.fromkeys(notes))] * each.k
            columns[GROUP] += [list(key)] * each.k
        return columns


def _distinct(lists: Iterable[Iterable[str]]) -> list[str]:
    return list(dict.fromkeys(text for texts in lists for text in texts))
