"""autocluster: the shared search for clusters, started from several seeded draws."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from ..core.options import ROBUST, SEED, K
from ..core.rows import Array, Rows, Space
from ..core.settings import Settings
from ..core.work import Work
from .method import Arrays, Assigner, Assignment, Fit, Method, Table
from .prototypes.problem import Problem
from .prototypes.search import seed_rows
from .structure.fitting import Fitter, prepare_for
from .structure.rules import stored_rule, without_rows
from .structure.screening import Screen

_DRAWS = 3


def _staged(rows: Rows, settings: Settings, work: Work) -> Callable[[int | None], Fit]:
    def seeds(problem: Problem, k: int) -> list[Array]:
        random = np.random.default_rng([settings[SEED], k])
        return [seed_rows(problem, k, random) for _ in range(_DRAWS)]

    fitter = Fitter(rows, prepare_for(rows, settings, work), seeds, settings, work)
    tables = {"signal": partial(_signal_table, fitter.prepared.screen)}
    return lambda k: replace(fitter.fit(k)[0], tables=tables)


def _assigner(arrays: Arrays, space: Space) -> Assigner:
    rule = stored_rule(arrays, space)

    def assign(numbers: Array, codes: Array) -> Assignment:
        labels, confidence = rule(numbers, codes)
        return Assignment(labels, {"confidence": confidence})

    return assign


def _signal_table(screen: Screen, names: list[str]) -> pa.Table:
    findings = np.select(
        [screen.is_copy, screen.is_surplus, screen.has_signal],
        ["copy", "surplus", "signal"],
        "noise",
    )
    # The columns of a place or a vector share a name and a finding.
    by_name = sorted(dict(zip(names, findings.tolist(), strict=True)).items())
    return pa.table(list(zip(*by_name, strict=True)), ["column_name", "finding"])


AUTOCLUSTER = Method(
    name="autocluster",
    summary="As `dpcm`, from random seeds: it gives each row a confidence, and no decision graph.",
    fit=lambda rows, settings, work: _staged(rows, settings, work)(settings[K]),
    staged=_staged,
    assigner=_assigner,
    own_options=(ROBUST,),
    row_columns={"confidence": "DOUBLE"},
    screens_columns=True,
    without_rows=without_rows,
    tables={
        "signal": Table(
            "What `autocluster` finds in each column: signal, noise, copy or surplus.",
            {"column_name": "VARCHAR", "finding": "VARCHAR"},
        )
    },
)
