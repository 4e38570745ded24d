"""k-prototypes (Huang, 1998): means for numbers, modes for categories."""

from dataclasses import replace

import numpy as np

from ..core.rows import Rows
from ..core.settings import NUMBER, Option, Settings
from ..core.work import Work
from .method import Fit, Method
from .prototypes.fitting import STARTS, fit_prototypes, nearest_prototype
from .prototypes.problem import Problem

GAMMA = Option(
    "gamma",
    NUMBER,
    None,
    "The cost of a category that differs; by default half the numbers' mean deviation.",
    minimum=0,
    exclusive=True,
)


def _default_gamma(rows: Rows) -> float:
    """Half the numbers' mean standard deviation, as in the DPC_M paper."""
    shares = rows.counts / rows.counts.sum()
    centred = rows.numbers - np.einsum("r,rc->c", shares, rows.numbers)
    deviations = np.sqrt(np.einsum("r,rc,rc->c", shares, centred, centred))
    return float(deviations.mean() / 2) if deviations.any() else 1.0


def _fit(rows: Rows, settings: Settings, work: Work) -> Fit:
    weights = (settings[GAMMA] or _default_gamma(rows)) * rows.space.category_weights

    def pose(some: Rows) -> Problem:
        return replace(Problem.of(some, weights), use_modes=True)

    return fit_prototypes(pose, rows, settings, work)


KPROTOTYPES = Method(
    name="kprototypes",
    summary="k-prototypes: means for numbers and modes for categories; k-modes without numbers.",
    fit=_fit,
    assigner=nearest_prototype,
    own_options=(
        GAMMA,
        STARTS,
    ),
)
