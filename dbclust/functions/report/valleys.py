"""Which clusters have thinner ground between them, for methods that do not judge structure."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...core.rows import Array
from ...core.work import Work
from ...features.association import unrelated_categories
from ..explain.labelled import LabelledRows
from .projection import as_points, repeats

_MAX_ROWS = 5_000  # enough to show a valley beside a cluster of a few percent
# Along the line from one centre (0) to the next (1), rows are counted in windows around these.
_PLACES = np.linspace(-0.25, 1.25, 25)
_WINDOW = 0.25
# A valley is at most this high against its rims: two normal groups reach 0.75 about 3 deviations
# apart. Among many slices of one cloud, third clusters thin every border, so it must be lower.
_DEPTH_OF_TWO, _DEPTH_OF_MANY = 0.75, 0.35
_ERRORS = 2.0  # standard errors by which it must be lower, so that chance makes none
_MIN_ROWS = 6  # fewer leave gaps anywhere
_EMPTY = 0.6  # of the way between the centres: so wide a gap needs no test


def natural_groups(labelled: LabelledRows, work: Work) -> list[list[int]]:
    """The clusters' ids, together where neighbours have no valley between them."""
    random = np.random.default_rng(0)
    rows, labels = labelled.subsample(_MAX_ROWS, random)
    # Any category parts the rows, but one that goes with no other column makes no groups.
    unrelated = unrelated_categories(rows, random, work) & (len(labelled.attributes) > 1)
    repeated = repeats(labelled, rows, _MAX_ROWS)
    rows, labels = rows.take(repeated), labels[repeated]
    points, columns = as_points(replace(rows, numbers=_dithered(rows.numbers, random)))
    points = points[:, ~np.isin(columns, rows.numbers.shape[1] + np.flatnonzero(unrelated))]
    present = np.unique(labels)
    members = [np.flatnonzero(labels == at) for at in present]
    centres = np.array([points[each].mean(axis=0) for each in members])
    # A row pulls its own centre towards it, which in many columns would dig a valley by itself.
    pulls = [
        ((points[each] - centre) ** 2).sum(axis=1) / max(len(each) - 1, 1)
        for each, centre in zip(members, centres, strict=True)
    ]
    depth = max(_DEPTH_OF_TWO * (2 / len(present)) ** 0.5, _DEPTH_OF_MANY)
    groups = np.arange(len(labelled.ids))
    for old, new in _spanning_tree(centres):
        pair, way = np.r_[members[old], members[new]], centres[new] - centres[old]
        places = (points[pair] - centres[old]) @ way + np.r_[pulls[old], -pulls[new]]
        if not _dips(places / (way @ way or np.inf), depth):
            groups[present[new]] = groups[present[old]]
    return [labelled.ids[groups == each].tolist() for each in np.unique(groups)]


def _dithered(numbers: Array, random: np.random.Generator) -> Array:
    """Spread over each column's step: nothing lies between two ratings, and that is no gap."""
    steps = [np.diff(np.unique(values)) for values in numbers.T]
    least = np.array([each.min() if len(each) > 1 else 0 for each in steps])
    return np.asarray(numbers + least * (random.random(numbers.shape) - 0.5))


def _spanning_tree(centres: Array) -> Iterator[tuple[int, int]]:
    """Prim's edges, each from a centre that is in the tree to one that joins it."""
    distances, parents = np.full(len(centres), np.inf), np.zeros(len(centres), int)
    is_outside, new = np.arange(len(centres)) > 0, 0
    while is_outside.any():
        from_new = ((centres - centres[new]) ** 2).sum(axis=1)
        parents[from_new < distances] = new
        distances = np.minimum(distances, from_new)
        new = int(np.where(is_outside, distances, np.inf).argmin())
        is_outside[new] = False
        yield int(parents[new]), new


def _dips(places: Array, depth: float) -> bool:
    inside = np.r_[0, np.sort(places[(places > 0) & (places < 1)]), 1]
    if places.any() and len(places) >= _MIN_ROWS and np.diff(inside).max() >= _EMPTY:
        return True
    heights = (abs(places[:, None] - _PLACES) <= _WINDOW / 2).sum(axis=0)
    rims = np.minimum(np.maximum.accumulate(heights), np.maximum.accumulate(heights[::-1])[::-1])
    return bool((heights + _ERRORS * np.sqrt(heights + rims) < depth * rims).any())
