"""A prototype search as a method's fit and assigner."""

from collections.abc import Callable

import numpy as np

from ... import udfs
from ...core.options import SEED, K
from ...core.rows import Array, Rows, Space
from ...core.settings import INTEGER, Option, Settings
from ...core.work import Work
from ..method import Arrays, Assigner, Assignment, Fit
from .problem import Problem, Prototypes
from .search import choose_k, solve

STARTS = Option("starts", INTEGER, 10, "Seeded starts, of which the best is kept.", (), 1, 10_000)


def fit_prototypes(
    pose: Callable[[Rows], Problem], rows: Rows, settings: Settings, work: Work
) -> Fit:
    random = np.random.default_rng(settings[SEED])
    notes, k = [], settings[K]
    with work.stage("search"):
        if k is None:
            k = choose_k(pose, rows, random.spawn(1)[0], work)
            notes.append(f"chose k = {k} by the Calinski-Harabasz index")
        solution = solve(pose, rows, k, settings[STARTS], random, work)
    arrays = solution.prototypes._asdict() | {
        "origin": udfs.strips.central_values(rows.numbers),
        "cost": np.array([solution.cost]),
    }
    return Fit(k, arrays, [*notes, f"cost {solution.cost:.6g}"])


def stored_problem(
    arrays: Arrays, space: Space, numbers: Array, codes: Array
) -> tuple[Problem, Prototypes]:
    rows = Rows(numbers, codes, np.ones(len(numbers)), space)
    return Problem.of(rows, origin=arrays["origin"]), Prototypes(arrays["means"], arrays["table"])


def nearest_prototype(arrays: Arrays, space: Space) -> Assigner:
    def assign(numbers: Array, codes: Array) -> Assignment:
        problem, prototypes = stored_problem(arrays, space, numbers, codes)
        return Assignment(problem.labels(prototypes), {})

    return assign
