"""What a run of a method leaves: its model, its fits, and each row's results."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from ..core.caching import cached_property
from ..core.output import Output
from ..core.rows import Array
from ..core.work import Work
from ..features.groups import GroupKey
from ..methods.method import Arrays, RowColumns
from ..models.model import Model
from ..models.segmentation import Segmentation
from .calls import GROUP, LABEL
from .fitting import Fitted
from .labelling import CLUSTERS
from .streaming import Gathered


@dataclass(frozen=True)
class Clustering:
    fits: dict[GroupKey, Fitted]
    model: Model
    gathered: Gathered | None

    @property
    def fitted(self) -> Fitted:
        """Of a run without groups."""
        assert self.model.only
        return self.fits[()]

    @cached_property
    def _rows(self) -> tuple[Array, Arrays]:
        assert self.gathered
        return labelled_rows(self.gathered)

    @cached_property
    def labels(self) -> Array:
        places, values = self._rows
        labels = self.model.all_ids.take(values[CLUSTERS])
        if len(labels) == len(places) and places.min() >= 0:
            return labels
        return np.where(places < 0, np.int32(-1), labels[places])

    def row_output(self, work: Work) -> Output:
        places, values = self._rows
        ids, clusters = self.model.all_ids, values[CLUSTERS]
        extras = {name: column for name, column in values.items() if name != CLUSTERS}
        if self.model.is_grouped:
            present = self._present_by_group(clusters, extras, work)
        else:
            present = _present(self.model.only, extras, work)
        return Output.per_row(places, lambda at: {LABEL: ids[clusters[at]], **present(at)})

    def _present_by_group(self, clusters: Array, extras: Arrays, work: Work) -> RowColumns:
        """Built whole, since any few rows may belong to as many groups."""
        declared = self.model.method.row_columns
        if not declared:
            return lambda rows: {}
        segmentations = self.model.segmentations
        ks = [each.k for each in segmentations.values()]
        groups = np.r_[np.repeat(np.arange(len(ks)), ks), 0][clusters]
        order, ends = (
            np.argsort(groups, kind="stable"),
            np.cumsum(np.bincount(groups, None, len(ks))),
        )
        tables = []
        for (key, each), rows in zip(
            segmentations.items(), np.split(order, ends[:-1]), strict=True
        ):
            own = _extras_of(self.fits[key], extras, rows)
            tables.append(Output(len(rows), _present(each, own, work)).table(declared))
        whole = pa.concat_tables(tables).take(np.argsort(order)).combine_chunks()
        return lambda rows: {name: whole[name].chunk(0).take(rows) for name in declared}

    def table(self, name: str) -> dict[str, list[Any]]:
        return method_table(self.fits, name)


def _extras_of(fitted: Fitted, extras: Arrays, rows: Array) -> Arrays:
    """One group's, as its assigner gave them: groups may differ in which they have, and in k."""
    given = fitted.assign(fitted.rows.numbers[:1], fitted.rows.codes[:1]).extras
    return {
        name: extras[name][rows] if first.ndim == 1 else extras[name][rows, : first.shape[1]]
        for name, first in given.items()
    }


def _present(segmentation: Segmentation, extras: Arrays, work: Work) -> RowColumns:
    by_id = np.argsort(segmentation.ids)
    extras = {name: each if each.ndim == 1 else each[:, by_id] for name, each in extras.items()}
    space = segmentation.encoding.space
    return segmentation.method.present(segmentation.arrays, space, extras, work)


def labelled_rows(gathered: Gathered) -> tuple[Array, Arrays]:
    """As `Gathered.finish`; a row in a group that has no fit has no place either."""
    places, values = gathered.finish()
    clusters = values.setdefault(CLUSTERS, np.empty(0, np.int32))
    if clusters.min(initial=0) < 0:
        places = np.where(clusters[places] < 0, -1, places)
    return places, values


def method_table(fits: Mapping[GroupKey, Fitted], name: str) -> dict[str, list[Any]]:
    """One of the method's own tables, by column, with each row's `GROUP`."""
    columns: dict[str, list[Any]] = {}
    for key, fitted in fits.items():
        table = fitted.fit.tables[name](list(fitted.encoding.space.names))
        for column, values in (table.to_pydict() | {GROUP: [list(key)] * len(table)}).items():
            columns.setdefault(column, []).extend(values)
    return columns
