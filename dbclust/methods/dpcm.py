"""DPC_M: density peaks on the mixed distance (Liu et al., 2017)."""

import numpy as np

from ..errors import DbclustError
from ..options import ROBUST, Option, Settings
from ..peaks.centres import above_thresholds, by_gamma, follow_parents, knee
from ..peaks.cutoff import choose_cutoff
from ..peaks.graph import DecisionGraph, decision_graph, halo
from ..rows import Array, Rows, Space
from ..work import Work
from .exemplars import nearest_label
from .method import Arrays, Assigner, Fit, Method, RowColumns

DEFAULT_P = 0.015
CENTRE_OPTIONS = (
    Option("rho_min", "number", None, "With `delta_min`: the least rho of a centre.", least=0),
    Option("delta_min", "number", None, "With `rho_min`: the least delta of a centre.", least=0),
)


def check_centre_options(settings: Settings) -> None:
    if (settings["rho_min"] is None) != (settings["delta_min"] is None):
        raise DbclustError("rho_min and delta_min choose the centres together. Give both.")
    if settings["rho_min"] is not None and settings["k"] is not None:
        raise DbclustError("k and rho_min with delta_min both choose the centres. Give one.")


def _check(settings: Settings) -> None:
    check_centre_options(settings)
    if settings["dc"] is not None and settings["p"] != DEFAULT_P:
        raise DbclustError("p and dc both set the cutoff. Give one.")


def _fit(rows: Rows, settings: Settings, work: Work) -> Fit:
    with work.stage("index"):
        index = rows.index()
    with work.stage("cutoff"):
        cutoff = settings["dc"] or choose_cutoff(rows, index, settings["p"], settings["seed"], work)
    graph = decision_graph(rows, index, cutoff, settings["kernel"], work)
    arrays = {"numbers": rows.numbers, "codes": rows.codes, "counts": rows.counts}
    return cut(arrays | graph._asdict() | {"cutoff": np.array([cutoff])}, settings)


def cut(arrays: Arrays, settings: Settings) -> Fit:
    """Choose centres in a decision graph, fresh or stored."""
    graph, notes = stored_graph(arrays), []
    if settings["rho_min"] is not None:
        centres = above_thresholds(graph, settings["rho_min"], settings["delta_min"])
    else:
        centres = by_gamma(graph, settings["k"] or knee(graph, arrays["counts"]))
        if settings["k"] is None:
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
        Option(
            "p",
            "number",
            DEFAULT_P,
            "The share of pairs within the cutoff.",
            (),
            0,
            1,
            exclusive=True,
        ),
        Option("dc", "number", None, "The cutoff itself, instead of `p`.", least=0, exclusive=True),
        Option(
            "kernel", "text", "gaussian", "How neighbours add to density.", ("gaussian", "cutoff")
        ),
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
)
