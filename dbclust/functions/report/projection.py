"""Rows in two dimensions, for maps."""

from typing import Any, NamedTuple

import numpy as np

from ...core.components import principal_components
from ...core.rows import Array, Rows
from ...features.encoding import Feature
from ..explain.labelled import LabelledRows

_MAX_LEVELS = 12  # rarer levels hardly turn the axes
# The axes are turned to where the clusters differ. Spread within them counts this much, so that it
# settles the axes that the centres leave open.
_WITHIN = 0.2
_JITTER = 0.015  # of an axis: enough to open a line of dots, and too little to close a gap
_MIN_DOTS = 20  # of each cluster, so that a small one still shows
_MIN_LOADING = 0.15  # a column with less of an axis than this is not named beside the leading one


class Projection(NamedTuple):
    points: Array  # [row, axis]
    labels: Array
    titles: list[str]  # of the axes
    kept: float | None  # the share of the variance that shows; None if the axes are columns


def project(labelled: LabelledRows, most: int) -> Projection:
    """About `most` rows, on the table's two columns or on the plane that best parts them."""
    rows, labels = labelled.distinct
    shown, features = _drawn(rows.counts, labels, most), labelled.encoding.features
    rows, labels = rows.take(shown), labels[shown]
    if [each.kind for each in features] == ["geo"]:
        latitudes, longitudes = _in_own_units(features[0], rows.numbers).T
        points = np.c_[_unwrapped(longitudes), latitudes]
        return Projection(points, labels, list(features[0].columns[::-1]), None)
    if [each.kind for each in features] == ["number", "number"]:
        order = np.argsort([labelled.encoding.names.index(each.name) for each in features])
        points = np.column_stack([_in_own_units(features[at], rows.numbers[:, at]) for at in order])
        return Projection(points, labels, [features[at].name for at in order], None)
    table, columns = as_points(rows)
    owners = labelled.encoding.owners[columns]
    table = np.c_[table, np.zeros((len(rows), 2))]  # so that there are two axes
    sums = np.zeros((labels.max() + 1, table.shape[1]))
    np.add.at(sums, labels, table)
    centres = sums[labels] / np.bincount(labels)[labels, None]
    components = principal_components(centres + _WITHIN * (table - centres), most=2)
    points = components.project(table)
    names = [each.name for each in features]
    titles = [_title(names, np.bincount(owners, axis[:-2] ** 2)) for axis in components.axes.T]
    total = table.var(axis=0).sum()
    kept = points.var(axis=0).sum() / total if total else 1.0
    # Categories and repeats put many rows on one spot or line, which would hide how many they are.
    repeated = repeats(labelled, rows, most)
    points, labels = points[repeated], labels[repeated]
    if rows.codes.size or len(repeated) > len(rows):
        spread = _JITTER * np.maximum(np.ptp(points, axis=0), np.ptp(points) / 4)
        points += spread * np.random.default_rng(0).standard_normal(points.shape)
    return Projection(points, labels, titles, float(kept))


def repeats(labelled: LabelledRows, rows: Rows, most: int) -> Array:
    """The places of some distinct `rows`, each as often as it would be among `most` drawn rows."""
    copies = np.round(rows.counts / max(labelled.unit, labelled.sizes.sum() / most))
    return np.repeat(np.arange(len(rows)), np.maximum(copies, 1).astype(int))


def _unwrapped(longitudes: Array) -> Array:
    """Cut at the widest empty stretch, and not at the date line."""
    rising = np.sort(longitudes)
    west = rising[np.diff(rising, prepend=rising[-1] - 360).argmax()]
    return np.where(longitudes < west, longitudes + 360, longitudes)


def _in_own_units(feature: Feature, numbers: Array) -> Array:
    coder: Any = feature.coder  # of a number or a place
    return np.asarray(coder.unscaled(numbers))


def as_points(rows: Rows) -> tuple[Array, Array]:
    """Numbers, and an indicator per level; and the encoded column that each comes from."""
    blocks = list(rows.numbers.T[:, :, None])
    for codes, weight in zip(rows.codes.T, rows.space.mismatch_weights, strict=True):
        indicators = codes[:, None] == np.arange(min(codes.max() + 1, _MAX_LEVELS))
        blocks.append(indicators * np.sqrt(weight / 2))  # a mismatch adds `weight` to a square
    points = np.hstack(blocks)
    columns = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    return points / (abs(points).max(initial=0) or 1), columns


def _drawn(counts: Array, labels: Array, most: int) -> Array:
    """A sample in proportion to the rows' counts."""
    priority = counts / (1 - np.random.default_rng(0).random(len(counts)))
    order = np.argsort(-priority, kind="stable")
    by_cluster = order[np.argsort(labels[order], kind="stable")]
    ranks = np.arange(len(labels)) - np.searchsorted(labels[by_cluster], labels[by_cluster])
    return np.union1d(order[:most], by_cluster[ranks < _MIN_DOTS])


def _title(names: list[str], loadings: Array) -> str:
    first, *others = np.argsort(-loadings, kind="stable")[:2]
    if loadings[first] < 1e-9:
        return "nothing"
    leading = [first, *(at for at in others if loadings[at] >= _MIN_LOADING)]
    start = "mostly" if loadings[leading].sum() >= 0.5 else "a blend, led by"
    return f"{start} {' and '.join(names[at] for at in leading)}"
