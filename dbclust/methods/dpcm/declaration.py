"""DPC_M: density peaks on the mixed distance (Liu et al., 2017)."""

import numpy as np

from ...core.errors import DbclustError
from ...core.options import ROBUST, SEED, K
from ...core.rows import Array, Rows, Space
from ...core.settings import NUMBER, TEXT, Option, Settings
from ...core.work import Work
from ..exemplars import nearest_label
from ..method import Arrays, Assigner, Fit, Method, RowColumns
from .centres import above_thresholds, by_gamma, follow_parents, knee
from .cutoff import choose_cutoff
from .graph import DecisionGraph, decision_graph, halo

RHO_MIN = Option("rho_min", NUMBER, None, "With `delta_min`: the least rho of a centre.", minimum=0)
DELTA_MIN = Option(
    "delta_min", NUMBER, None, "With `rho_min`: the least delta of a centre.", minimum=0
)
P = Option(
    "p",
    NUMBER,
    0.015,
    "The share of pairs within the cutoff.",
    (),
    0,
    1,
    exclusive=True,
)
DC = Option("dc", NUMBER, None, "The cutoff itself, instead of `p`.", minimum=0, exclusive=True)
KERNEL = Option(
    "kernel", TEXT, "gaussian", "How neighbours add to density.", ("gaussian", "cutoff")
)

CENTRE_OPTIONS = (
    RHO_MIN,
    DELTA_MIN,
)


def check_centre_options(settings: Settings) -> None:
    if (settings[RHO_MIN] is None) != (settings[DELTA_MIN] is None):
        raise DbclustError("rho_min and delta_min choose the centres together. Give both.")
    if settings[RHO_MIN] is not None and settings[K] is not None:
        raise DbclustError("k and rho_min with delta_min both choose the centres. Give one.")


def _check(settings: Settings) -> None:
    check_centre_options(settings)
    if settings[DC] is not None and settings[P] != P.default:
        raise DbclustError("p and dc both set the cutoff. Give one.")


def _fit(rows: Rows, settings: Settings, work: Work) -> Fit:
    with work.stage("index"):
        index = rows.index()
    with work.stage("cutoff"):
        cutoff = settings[DC] or choose_cutoff(rows, index, settings[P], settings[SEED], work)
    graph = decision_graph(rows, index, cutoff, settings[KERNEL], work)
    arrays = {"numbers": rows.numbers, "codes": rows.codes, "counts": rows.counts}
    return cut(arrays | graph._asdict() | {"cutoff": np.array([cutoff])}, settings)


def cut(arrays: Arrays, settings: Settings) -> Fit:
    """Choose centres in a decision graph, fresh or stored."""
    graph, notes = stored_graph(arrays), []
    if settings[RHO_MIN] is not None:
        centres = above_thresholds(graph, settings.required(RHO_MIN), settings.required(DELTA_MIN))
    else:
        centres = by_gamma(graph, settings[K] or knee(graph, arrays["counts"]))
        if settings[K] is None:
            notes.append(f"chose k = {len(centres)} at the knee of gamma")
    arrays = arrays | {"centres": centres, "labels": follow_parents(graph.parent, centres)}
    return Fit(len(centres), arrays, notes, (arrays["numbers"][centres], arrays["codes"][centres]))


def stored_graph(arrays: Arrays) -> DecisionGraph:
    return DecisionGraph(*(arrays[name] for name in DecisionGraph._fields))


def stored_rows(arrays: Arrays, space: Space) -> Rows:
    return Rows(arrays["numbers"], arrays["codes"], arrays["counts"], space)


def _assigner(arrays: Arrays, space: Space) -> Assigner:
    return nearest_label(arrays["numbers"], arrays["codes"], arrays["labels"], space)


def _present(arrays: Arrays, space: Space, extras: Arrays, work: Work) -> RowColumns:
    density, delta, _ = stored_graph(arrays)
    with work.stage("halo"):
        cutoff = float(arrays["cutoff"][0])
        is_halo = halo(stored_rows(arrays, space), cutoff, density, arrays["labels"], work)
    is_centre = np.isin(np.arange(len(density)), arrays["centres"])
    example = extras["example"]
    in_sample = np.flatnonzero(example >= 0)[::-1]
    first_copy = np.full(len(density), -1)
    first_copy[example[in_sample]] = in_sample

    def columns(rows: Array) -> Arrays:
        at = example[rows]
        stands_for_all = first_copy[at] == rows
        values = {
            "rho": density[at],
            "delta": delta[at] * stands_for_all,
            "gamma": density[at] * delta[at] * stands_for_all,
            "is_centre": is_centre[at] & stands_for_all,
            "is_halo": is_halo[at],
        }
        return {name: np.ma.MaskedArray(column, at < 0) for name, column in values.items()}

    return columns


DPCM = Method(
    name="dpcm",
    summary="Density peaks on mixed data (DPC_M): clusters of any shape around dense rows.",
    fit=_fit,
    assigner=_assigner,
    own_options=(
        P,
        DC,
        KERNEL,
        *CENTRE_OPTIONS,
        ROBUST,
    ),
    row_columns={
        "rho": "DOUBLE",
        "delta": "DOUBLE",
        "gamma": "DOUBLE",
        "is_centre": "BOOLEAN",
        "is_halo": "BOOLEAN",
    },
    present=_present,
    check=_check,
    without_rows=lambda arrays: None,
)
