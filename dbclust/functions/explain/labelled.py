"""Rows with their labels, in memory: what profiles, rules, reasons, scores and pictures read."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.caching import cached_property
from ...core.rows import Array, Rows, collapse
from ...features.encoding import Encoding
from ...features.groups import GroupKey
from ...models.model import Model
from ...models.segmentation import Segmentation
from ...pipeline.describing import describe_clusters
from ...pipeline.fitting import Fitted
from .attributes import Attribute, attributes_of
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
    marks_gaps: bool = False  # whether no real value equals what a gap is encoded as

    @property
    def group(self) -> list[str | None] | None:
        return list(self.key) or None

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

    @cached_property
    def distinct(self) -> tuple[Rows, Array]:
        """Equal rows of one cluster as one, in the order of their values; and their labels."""
        rows = self.rows
        merged = collapse(rows.numbers, _with_labels(rows, self.labels), rows.counts, rows.space)
        return _without_labels(replace(merged, is_sample=rows.is_sample))

    def subsample(self, most: int, random: np.random.Generator) -> tuple[Rows, Array]:
        """At most that many of the distinct rows, and their labels."""
        rows, labels = self.distinct
        return _without_labels(
            replace(rows, codes=_with_labels(rows, labels)).subsample(most, random)
        )

    @cached_property
    def names(self) -> list[str]:
        """Per cluster its name, or else a short description."""
        described = []
        if not all(self.given_names):
            described = describe_clusters(
                self.encoding, *self.distinct, len(self.ids), self.marks_gaps
            )
        return [name or described[at] for at, name in enumerate(self.given_names)]


def _with_labels(rows: Rows, labels: Array) -> Array:
    return np.column_stack([rows.codes, labels.astype(np.int32)])


def _without_labels(rows: Rows) -> tuple[Rows, Array]:
    return replace(rows, codes=np.ascontiguousarray(rows.codes[:, :-1])), rows.codes[:, -1]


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
    encoding, sample = fitted.encoding, fitted.sample
    assert sample
    values = encoding.values_in(sample)
    numbers, codes = encoding.encode(values)
    present, labels = np.unique(fitted.assign(numbers, codes).labels, return_inverse=True)
    counts = sample.counts
    if sample.is_partial:
        counts = counts * (segmentation.weights[present] / np.bincount(labels, counts))[labels]
    order = np.argsort(segmentation.ids[present])
    ids = segmentation.ids[present[order]]
    return LabelledRows(
        encoding,
        Rows(numbers, codes, counts, encoding.space, sample.is_partial),
        attributes_of(encoding, values, numbers, codes),
        np.argsort(order)[labels],
        ids,
        segmentation.sizes[present[order]],
        names_in(segmentation, ids),
        key,
    )
