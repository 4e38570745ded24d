"""Fuzzy c-means (Bezdek, 1981), on scaled numbers and dummy-coded categories."""

from dataclasses import replace

import numpy as np

from ..core.rows import Array, Rows, Space
from ..core.settings import NUMBER, Option, Settings
from ..core.work import Work
from .method import Arrays, Assigner, Assignment, Fit, Method
from .prototypes.fitting import STARTS, fit_prototypes, stored_problem
from .prototypes.problem import Problem

FUZZINESS = Option("fuzziness", NUMBER, 2.0, "The exponent m; near 1 is k-means.", (), 1, 100, True)

_BARELY_ABOVE_EVEN = 1.1


def _fit(rows: Rows, settings: Settings, work: Work) -> Fit:
    fuzziness = settings[FUZZINESS]
    fit = fit_prototypes(
        lambda some: replace(Problem.of(some), fuzziness=fuzziness), rows, settings, work
    )
    arrays = fit.arrays | {"fuzziness": np.array([fuzziness]), "k": np.array([fit.k])}
    some = rows.subsample(2_000, np.random.default_rng(0))
    membership = _assigner(arrays, rows.space)(some.numbers, some.codes).extras["membership"]
    if fit.k > 1 and membership.mean() < _BARELY_ABOVE_EVEN / fit.k:
        fit.notes.append(
            "the centres nearly coincide, as is usual with many columns: lower `fuzziness`"
        )
    return replace(fit, arrays=arrays)


def _assigner(arrays: Arrays, space: Space) -> Assigner:
    def assign(numbers: Array, codes: Array) -> Assignment:
        problem, prototypes = stored_problem(arrays, space, numbers, codes)
        costs = problem.costs(prototypes, int(arrays["k"][0]))
        bounded = np.clip(costs.astype(np.float64), 1e-30, 1e300)
        shares = (bounded.min(axis=1, keepdims=True) / bounded) ** (
            1 / (arrays["fuzziness"][0] - 1)
        )
        shares /= shares.sum(axis=1, keepdims=True)
        labels = costs.argmin(axis=1).astype(np.int32)
        return Assignment(labels, {"membership": shares.max(axis=1), "memberships": shares})

    return assign


FUZZY_CMEANS = Method(
    name="fuzzy_cmeans",
    summary="Fuzzy c-means: each row belongs to every cluster in some degree.",
    fit=_fit,
    assigner=_assigner,
    own_options=(
        FUZZINESS,
        STARTS,
    ),
    row_columns={"membership": "DOUBLE", "memberships": "DOUBLE[]"},
)
