"""Rows with their labels, in memory: what profiles, rules, reasons, scores and pictures read."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from ...core.rows import Array, Rows
from ...features.categories import Category
from ...features.encoding import Encoding
from ...features.groups import GroupKey
from ...models.model import Model
from ...models.segmentation import Segmentation
from ...pipeline.fitting import Fitted
from .attributes import Attribute, Numbers, attributes_of
from .bins import Members


@dataclass(frozen=True)
class LabelledRows:
    """Those of one group, or of a whole table."""

    encoding: Encoding
    rows: Rows  # not necessarily distinct; the counts add up to the clusters' weights
    attributes: list[Attribute]
    labels: Array  # places in `ids`
    ids: Array  # rising
    row_counts: Array  # per cluster, its rows in the table
    given_names: list[str | None]  # per cluster, a model's name or description
    key: GroupKey = ()

    @property
    def group(self) -> list[str | None] | None:
        return list(self.key) or None

    @property
    def values(self) -> Array:
        """[row, column]: the plain numbers in the user's units."""
        found = [each.values for each in self.attributes if isinstance(each, Numbers)]
        return np.array(found).reshape(len(found), len(self.labels)).T

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.labels, self.rows.counts, len(self.ids))

    @cached_property
    def unit(self) -> float:
        """What one row of the table counts, at least."""
        return float(min(self.rows.counts.min(), self.sizes.sum() / self.row_counts.sum()))

    @cached_property
    def members(self) -> Members:
        """Whole weights are repeated rows. Others, and samples, are worth Kish's effective size."""
        counts = self.rows.counts
        repeats = counts / self.unit
        if not self.rows.is_sample and np.allclose(repeats, np.round(repeats), 0, 1e-6):
            return Members(self.labels, counts, self.sizes / self.unit)
        squares = np.bincount(self.labels, (counts / self.sizes[self.labels]) ** 2)
        return Members(self.labels, counts, 1 / squares)

    def subsample(self, most: int, random: np.random.Generator) -> tuple[Rows, Array]:
        """At most that many of the rows, and their labels."""
        labelled = replace(self.rows, codes=np.c_[self.rows.codes, self.labels.astype(np.int32)])
        some = labelled.subsample(most, random)
        return replace(some, codes=np.ascontiguousarray(some.codes[:, :-1])), some.codes[:, -1]

    @cached_property
    def names(self) -> list[str]:
        """Per cluster its name, or else a short description."""
        described = [] if all(self.given_names) else [""] * len(self.ids)
        return [name or described[at] for at, name in enumerate(self.given_names)]


def names_in(segmentation: Segmentation | None, ids: Array) -> list[str | None]:
    if segmentation is None:
        return [None] * len(ids)
    known = zip(
        segmentation.ids.tolist(), segmentation.names, segmentation.descriptions, strict=True
    )
    found = {cluster: name or description for cluster, name, description in known}
    return [found.get(cluster) for cluster in ids.tolist()]


def from_fit(fitted: Fitted, model: Model, key: GroupKey = ()) -> LabelledRows:
    """The rows of a fit; for a model with groups, of the group `key`."""
    segmentation = model.segmentations[key] if key else model.only
    encoding, rows = fitted.encoding, fitted.rows
    values = [
        each.coder.spellings.take(rows.codes[:, each.code])
        if isinstance(each.coder, Category)
        else pa.array(each.coder.unscaled(rows.numbers[:, each.numbers.start]))
        for each in encoding.features
    ]
    ids, labels = np.unique(segmentation.ids[fitted.labels], return_inverse=True)
    sizes = dict(zip(segmentation.ids.tolist(), segmentation.sizes.tolist(), strict=True))
    return LabelledRows(
        encoding,
        rows,
        attributes_of(encoding, values, rows.numbers, rows.codes),
        labels,
        ids,
        np.array([sizes[cluster] for cluster in ids.tolist()]),
        names_in(segmentation, ids),
        key,
    )
