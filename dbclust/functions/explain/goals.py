"""What a condition should achieve on some rows, and how candidates are scored."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...core.rows import Array
from .conditions import Condition

TIE = 1e-7  # among equals: a level before a limit, IN before NOT IN, and no missing values


class Goal(NamedTuple):
    """What a condition should do. Scores are about as large as shares of the rows."""

    rows: Array
    classes: Array  # of those rows, from 0
    weights: Array
    score: Callable[[Array, Array], Array]  # of the weights [class, ...] inside, and of all
    most_levels: int
    level_cost: float  # in score, for each level after the first


class Split(NamedTuple):
    score: float
    condition: Condition


def both_sides(goal: Goal, inside: Array, total: Array) -> Array:
    """[side, ...]: the scores of taking these rows, and of taking the others."""
    total = total.reshape(-1, *[1] * (inside.ndim - 1))
    share = inside.sum(axis=0) / total.sum()
    scores = np.stack([goal.score(inside, total), goal.score(total - inside, total)])
    return np.where((share > 1e-12) & (share < 1 - 1e-12), scores, -np.inf)
