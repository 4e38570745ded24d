"""Public cluster ids: by weight, or taken over from an earlier run. Names follow the same way."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

import numpy as np

from ..core.agreement import best_matching
from ..core.rows import Array
from .labelling import Overlap

# Two clusters that share less of the new one's rows are paired only because both were left over.
_MIN_SHARED = 0.1


@dataclass(frozen=True)
class Predecessor:
    """An earlier run's clusters in one group."""

    overlap: Overlap
    names: dict[int, str | None] = field(default_factory=dict)  # by id, if a model knows them all
    is_asked_for: bool = False  # by `align_to`; any other gives its ids only at the same k
    k: int | None = None  # by default, how many ids it has

    @property
    def ids(self) -> set[int]:
        return {old for _, old in self.overlap} | set(self.names)


class Numbering(NamedTuple):
    ids: Array
    names: list[str | None]
    notes: list[str]


def number_clusters(weights: Array, earlier: list[Predecessor]) -> Numbering:
    """`earlier` is in order of precedence."""
    k = len(weights)
    ids: dict[int, int] = {}
    names: dict[int, str | None] = {}
    taken: set[int] | None = None
    first_free = 0
    told: tuple[Predecessor, dict[int, int]] | None = None
    for predecessor in earlier:
        pairs = _pairs(predecessor.overlap, k, predecessor.ids)
        heirs = _sharing_rows(pairs, predecessor.overlap)
        old_k = predecessor.k or len(predecessor.ids)
        if taken is None and (predecessor.is_asked_for or old_k == k):
            # A model's ids carry meaning: a new segment must not pass for a vanished one.
            is_model = predecessor.is_asked_for and predecessor.names
            ids, taken = dict(heirs if is_model else pairs), predecessor.ids
            if is_model:  # nor for one that vanished in a run before
                first_free = max(taken) + 1
        if predecessor.names:
            names = {new: predecessor.names[old] for new, old in heirs.items()} | names
        if not told and (predecessor.is_asked_for or any(predecessor.names.values())):
            told = predecessor, heirs
    unused = (number for number in count(first_free) if number not in (taken or ()))
    shares = (weights / (weights.sum() or 1)).round(12)  # so that no unit of weight breaks a tie
    for cluster in np.argsort(-shares, kind="stable").tolist():
        if cluster not in ids:
            ids[cluster] = next(unused)
    return Numbering(
        np.array([ids[at] for at in range(k)], np.int32),
        [names.get(at) for at in range(k)],
        _changes(*told, ids) if told else [],
    )


def _pairs(overlap: Overlap, k: int, old_ids: set[int]) -> dict[int, int]:
    olds = sorted(old_ids)
    place = {old: at for at, old in enumerate(olds)}
    table = np.zeros((k, len(olds)))
    for (cluster, old), rows in overlap.items():
        table[cluster, place[old]] = rows
    return {int(new): olds[at] for new, at in zip(*best_matching(table), strict=True)}


def _sharing_rows(pairs: dict[int, int], overlap: Overlap) -> dict[int, int]:
    totals: Counter[int] = Counter()
    for (cluster, _), rows in overlap.items():
        totals[cluster] += rows
    return {new: old for new, old in pairs.items() if overlap[new, old] > _MIN_SHARED * totals[new]}


def _changes(predecessor: Predecessor, heirs: dict[int, int], ids: dict[int, int]) -> list[str]:
    appeared = sorted(number for cluster, number in ids.items() if cluster not in heirs)
    vanished = sorted(predecessor.ids - set(heirs.values()))
    notes = [f"cluster {number} appeared" for number in appeared]
    for old in vanished:
        name = predecessor.names.get(old)
        notes.append(f"earlier cluster {old}{f' ({name})' if name else ''} vanished")
    return [", ".join(notes)] if notes else []
