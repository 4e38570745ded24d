"""Labelling every row of a source, and what that shows: sizes, and overlap with earlier labels."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from ..core.errors import listed
from ..core.rows import Array
from ..features.groups import GroupKey, group_text
from ..source.relation import Source
from .label_file import LabelFile
from .labeller import Labelled, Labeller
from .streaming import Batch, Gathered, stream

Overlap = Counter[tuple[int, int]]  # the rows of each (cluster, earlier id)

CLUSTERS = "clusters"  # their name among the gathered values
_MAX_LISTED = 5
_MAX_DENSE_CELLS = 1 << 16  # above this, sorting a batch beats a table of all pairs


class Earlier(NamedTuple):
    """Earlier labels: what to select, and how that becomes cluster ids (-1 for none).

    With the ids comes how much each row counts when clusters are matched.
    """

    values: list[str]
    ids: Callable[[Sequence[pa.Array]], tuple[Array, Array | None]]


class Labelling(NamedTuple):
    """What one pass over the rows computes."""

    labeller: Labeller
    weight_sql: str | None = None
    earlier: Sequence[Earlier] = ()


@dataclass
class Tally:
    """Clusters are numbered as the labeller numbers them."""

    sizes: Array
    weights: Array
    overlaps: list[Overlap]  # one per earlier labelling
    unseen_levels: Counter[tuple[GroupKey, str]] = field(default_factory=Counter)
    unseen_groups: Counter[GroupKey] = field(default_factory=Counter)

    def add(self, other: Self) -> Self:
        self.sizes += other.sizes
        self.weights += other.weights
        for total, part in zip(self.overlaps, other.overlaps, strict=True):
            total.update(part)
        self.unseen_levels.update(other.unseen_levels)
        self.unseen_groups.update(other.unseen_groups)
        return self

    def level_notes(self) -> dict[GroupKey, list[str]]:
        texts: dict[GroupKey, list[str]] = {}
        for (key, name), rows in sorted(self.unseen_levels.items(), key=lambda e: (-e[1], e[0][1])):
            texts.setdefault(key, []).append(f"{name} ({rows:,})")
        return {
            key: [f"rows with levels that the fit never saw: {some_of(each)}"]
            for key, each in texts.items()
        }

    def group_notes(self) -> list[str]:
        if not self.unseen_groups:
            return []
        groups = listed(sorted(map(group_text, self.unseen_groups)))
        return [
            f"no label for {self.unseen_groups.total():,} rows in groups that the fit never saw: "
            + groups
        ]


def some_of(texts: list[str]) -> str:
    more = f" and {len(texts) - _MAX_LISTED} more" if len(texts) > _MAX_LISTED else ""
    return ", ".join(texts[:_MAX_LISTED]) + more


def label_rows(
    source: Source,
    labelling: Labelling,
    file: LabelFile | None = None,
    gathered: Gathered | None = None,
) -> Tally:
    labeller, weight_sql, earlier = labelling
    k = labeller.k
    selections = [labeller.values_sql, [weight_sql] if weight_sql else []]
    selections += [each.values for each in earlier]
    edges = list(accumulate(map(len, selections), initial=0))

    def process(values: list[pa.Array]) -> tuple[Labelled, Tally]:
        own, weights, *others = (values[start:stop] for start, stop in pairwise(edges))
        found = labeller(own)
        places = found.clusters + 1 if found.unseen_groups else found.clusters
        bins = k + bool(found.unseen_groups)
        sizes = np.bincount(places, minlength=bins)[-k:]
        summed = np.bincount(places, weights[0].to_numpy(), bins)[-k:] if weights else sizes
        ids = (each.ids(part) for each, part in zip(earlier, others, strict=True))
        overlaps = [count_pairs(found.clusters, *old, k) for old in ids]
        return found, Tally(sizes, summed, overlaps, found.unseen_levels, found.unseen_groups)

    tally = Tally(np.zeros(k, np.int64), np.zeros(k), [Counter() for _ in earlier])
    with source.session.work.stage("label"):
        batches = stream(
            source,
            [value for selection in selections for value in selection],
            process,
            values_per_row=labeller.values_per_row + edges[-1] - edges[1],
            every_row=bool(gathered or (file and file.every_row)),
            order_by=labeller.order_by,
        )
        for keys, chosen, (found, part) in batches:
            tally.add(part)
            if file:
                file.add(Batch(keys, chosen, found.clusters))
            if gathered:
                gathered.add(keys, chosen, {CLUSTERS: found.clusters, **found.extras})
    return tally


def count_pairs(clusters: Array, old_ids: Array, weights: Array | None, k: int) -> Overlap:
    has_both = (old_ids >= 0) & (clusters >= 0)
    cells = old_ids.astype(np.int64) * k + clusters
    if not has_both.all():
        cells, weights = cells[has_both], None if weights is None else weights[has_both]
    if cells.max(initial=0) < _MAX_DENSE_CELLS:
        counts = np.bincount(cells, weights)
        pairs = np.flatnonzero(counts)
        counts = counts[pairs]
    else:
        pairs, which = np.unique(cells, return_inverse=True)
        counts = np.bincount(which, weights)
    found = zip((pairs % k).tolist(), (pairs // k).tolist(), strict=True)
    return Counter(dict(zip(found, np.ceil(counts).astype(np.int64).tolist(), strict=True)))
