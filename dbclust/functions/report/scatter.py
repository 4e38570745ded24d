"""The map as SVG paths."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...core.rows import Array
from ..explain.labelled import LabelledRows
from .projection import project

_WIDTH, _HEIGHT, _MARGIN = 800, 560, 30
_MAX_DOTS = 2_500  # more only darken the picture, and slow printing
_MAX_LEGEND = 6  # above this, colours are hard to match, and each segment gets a panel
_BADGE = 36  # a badge's width on the map, at a laptop's size


class Cloud(NamedTuple):
    path: str
    left: float  # where its badge goes, as shares of the map
    top: float


@dataclass(frozen=True)
class Map:
    clouds: dict[int, Cloud]  # by cluster
    across: str
    up: str
    guide: str
    has_panels: bool
    width: int = _WIDTH
    height: int = _HEIGHT


def draw_map(labelled: LabelledRows, shown: list[int]) -> Map:
    points, labels, (across, up), kept = project(labelled, _MAX_DOTS)
    pixels, owners = _pixels(points), labelled.ids[labels]
    clouds = {}
    for cluster, row in zip(shown, badge_rows(points, owners, shown), strict=True):
        dots = np.unique(pixels[owners == cluster], axis=0)
        path = "".join(f"M{x} {y}h0" for x, y in dots.tolist())
        clouds[cluster] = Cloud(path, pixels[row, 0] / _WIDTH, pixels[row, 1] / _HEIGHT)
    sample = " of a sample" if labelled.row_counts.sum() > _MAX_DOTS else ""
    guide = f"Each dot is a row{sample}, and similar rows lie close together."
    if kept is not None and kept < 0.95:
        guide += (
            f" The view is turned to part the segments best. It shows {kept:.0%} of how the rows "
            "differ, so segments that overlap here may still lie apart."
        )
    return Map(clouds, across, up, guide, len(shown) > _MAX_LEGEND)


def badge_rows(points: Array, owners: Array, clusters: list[int]) -> list[int]:
    """Per cluster, a central dot that is clear of other badges. A ring's middle is not on it."""
    pixels = _pixels(points)
    rows: list[int] = []
    for cluster in clusters:
        own = np.flatnonzero(owners == cluster)
        off_centre = np.linalg.norm(pixels[own] - np.median(pixels[own], axis=0), axis=1)
        central = own[np.argsort(off_centre, kind="stable")[: len(own) // 2 + 1]]
        distances = np.linalg.norm(pixels[central, None] - pixels[rows], axis=2)
        rows.append(int(central[distances.min(axis=1, initial=_BADGE).argmax()]))
    return rows


def _pixels(points: Array) -> Array:
    halves = points * [0.5, -0.5]  # halves cannot overflow, and a screen's y runs down
    halves -= halves.min(axis=0)
    spans = halves.max(axis=0)
    shares = np.where(spans > 0, halves / np.where(spans > 0, spans, 1), 0.5)
    return np.asarray(np.round(_MARGIN + shares * (np.array([_WIDTH, _HEIGHT]) - 2 * _MARGIN)), int)
