"""What a dpcm model holds: its rows with their densities, and by default a compact rule."""

import os

import numpy as np

from ... import udfs
from ...core.rows import Array, Rows, Space
from ...core.work import Work
from ..exemplars import nearest_label
from ..method import Arrays, Assigner, Assignment, RowColumns
from ..structure.rules import stored_recoding, stored_rule
from .centres import with_leading_centres
from .graph import DecisionGraph, halo, nearest_denser
from .peaks import as_rows

PER_ROW = ("numbers", "codes", "counts", "density", "labels", "centres")
DISTANCE = "distance_"  # starts the names of the arrays that define the default's distance


def follows_parents(arrays: Arrays) -> bool:
    """Whether labels come from the decision graph alone, as in the paper."""
    return "parent" in arrays


def without_rows(arrays: Arrays) -> Arrays | None:
    if follows_parents(arrays):
        return None
    is_of_rows = (name in PER_ROW or name.startswith(DISTANCE) for name in arrays)
    return {name: arrays[name] for name, skip in zip(arrays, is_of_rows, strict=True) if not skip}


def stored_rows(arrays: Arrays, space: Space) -> Rows:
    return Rows(arrays["numbers"], arrays["codes"], arrays["counts"], space)


def stored_graph(arrays: Arrays, work: Work | None = None) -> DecisionGraph:
    """The default's `delta` is found only here: a fit needs it for no more than its peaks."""
    if follows_parents(arrays):
        return DecisionGraph(*(arrays[name] for name in DecisionGraph._fields))
    if work is None:
        with Work(os.cpu_count() or 1) as own:
            return stored_graph(arrays, own)
    rows, density = _prepared_rows(arrays), arrays["density"]
    with work.stage("delta"):
        graph = DecisionGraph(density, *nearest_denser(rows, rows.index(), density, work))
    return with_leading_centres(graph, arrays["centres"])


def assigner(arrays: Arrays, space: Space) -> Assigner:
    """`example` is the fitted row that a row equals, or -1."""
    rule = None if follows_parents(arrays) else stored_rule(arrays, space)
    if rule and "numbers" not in arrays:
        return lambda numbers, codes: Assignment(rule(numbers, codes)[0], {})
    table = udfs.lookup.row_table(arrays["numbers"], arrays["codes"])
    nearest = nearest_label(
        arrays["numbers"], arrays["codes"], space.mismatch_weights, arrays["labels"]
    )

    def assign(numbers: Array, codes: Array) -> Assignment:
        equal = udfs.lookup.find_rows(table, numbers, codes)
        if rule:
            return Assignment(rule(numbers, codes)[0], {"example": equal})
        labels, is_new = arrays["labels"][equal], equal < 0
        if is_new.any():
            labels[is_new] = nearest(numbers[is_new], codes[is_new])
        return Assignment(labels, {"example": equal})

    return assign


def present(arrays: Arrays, space: Space, extras: Arrays, work: Work) -> RowColumns:
    density, delta, _ = stored_graph(arrays, work)
    rows = _prepared_rows(arrays) if f"{DISTANCE}scales" in arrays else stored_rows(arrays, space)
    with work.stage("halo"):
        is_halo = halo(rows, float(arrays["cutoff"][0]), density, arrays["labels"], work)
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


def _prepared_rows(arrays: Arrays) -> Rows:
    own = {
        name.removeprefix(DISTANCE): arrays[name] for name in arrays if name.startswith(DISTANCE)
    }
    amounts, cells = udfs.recoding.recode(stored_recoding(own), arrays["numbers"], arrays["codes"])
    return as_rows(amounts, cells, arrays["counts"], own["scales"], own["weights"])
