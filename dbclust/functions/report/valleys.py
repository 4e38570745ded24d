"""Whether clusters are parted by thinner ground, for labels whose method does not judge that."""

import numpy as np

from ...core.rows import Array
from ...core.work import Work
from ...features.association import unrelated_categories
from ..explain.labelled import LabelledRows
from .projection import as_points, drawn_rows

_MAX_ROWS = 5_000
# Along the line from one centre (0) to the next (1), rows are counted in windows around these.
_PLACES = np.linspace(-0.25, 1.25, 25)
_WINDOW = 0.25
_DEPTH = 0.75  # a valley is this low; two normal groups reach it about 3 deviations apart
_ERRORS = 2.0  # standard errors by which it must be lower, so that chance makes none


def has_valleys(labelled: LabelledRows, work: Work) -> bool:
    """Whether the rows thin out between some cluster and its nearest neighbour."""
    drawn = drawn_rows(labelled, _MAX_ROWS)
    rows, labels = labelled.rows.take(drawn), labelled.labels[drawn]
    points, columns = as_points(rows)
    # Any category parts the rows, but one that goes with no other column makes no groups.
    unrelated = unrelated_categories(rows, np.random.default_rng(0), work)
    points = points[:, ~np.isin(columns, rows.numbers.shape[1] + np.flatnonzero(unrelated))]
    members = [points[labels == at] for at in np.unique(labels)]
    centres = np.array([each.mean(axis=0) for each in members])
    for own, centre in enumerate(centres):
        distances = ((centres - centre) ** 2).sum(axis=1)
        distances[own] = np.inf
        nearest = int(distances.argmin())
        if 0 < distances[nearest] < np.inf:
            pair = np.vstack([members[own], members[nearest]])
            if _dips((pair - centre) @ (centres[nearest] - centre) / distances[nearest]):
                return True
    return False


def _dips(places: Array) -> bool:
    counts = (abs(places[:, None] - _PLACES) <= _WINDOW / 2).sum(axis=0)
    rims = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
    return bool((counts + _ERRORS * np.sqrt(counts + rims) < _DEPTH * rims).any())
