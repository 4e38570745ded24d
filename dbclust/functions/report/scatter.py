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
    pixels = np.column_stack([_fitted(points[:, 0], _WIDTH), _fitted(-points[:, 1], _HEIGHT)])
    clouds: dict[int, Cloud] = {}
    badges = np.empty((0, 2))
    for cluster in shown:
        dots = np.unique(pixels[labelled.ids[labels] == cluster], axis=0)
        badge = _badge_place(dots, badges)
        badges = np.vstack([badges, badge])
        path = "".join(f"M{x} {y}h0" for x, y in dots.tolist())
        clouds[cluster] = Cloud(path, badge[0] / _WIDTH, badge[1] / _HEIGHT)
    guide = "Each dot is a row, and similar rows lie close together."
    if len(labels) < len(labelled.distinct[0]):
        guide = "Each dot is a row of a sample, and similar rows lie close together."
    if kept is not None and kept < 0.95:
        guide += (
            f" The view is turned to part the segments best. It shows {kept:.0%} of how the rows "
            "differ, so segments that overlap here may still lie apart."
        )
    return Map(clouds, across, up, guide, len(shown) > _MAX_LEGEND)


def _fitted(values: Array, size: int) -> Array:
    halves = values / 2 - values.min() / 2  # halves cannot overflow
    shares = halves / halves.max() if halves.any() else halves + 0.5
    return np.asarray(np.round(_MARGIN + shares * (size - 2 * _MARGIN)), int)


def _badge_place(dots: Array, taken: Array) -> Array:
    """The most central dot that is clear of other badges. A ring's middle is not on the ring."""
    off_centre = np.linalg.norm(dots - np.median(dots, axis=0), axis=1)
    clearance = np.linalg.norm(dots[:, None] - taken, axis=2).min(axis=1, initial=_BADGE)
    return np.asarray(dots[np.lexsort((off_centre, -clearance))[0]])
