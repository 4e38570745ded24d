"""The three kinds of model that `autocluster` stores, and how each labels a row."""

from collections.abc import Callable

import numpy as np

from ... import udfs
from ...core.rows import Array, Space
from ...core.work import ranges
from ..exemplars import nearest_label
from ..method import Arrays, Assigner, Assignment
from ..prototypes.fitting import stored_problem
from .columns import Columns, numeric_space
from .shapes import Shape

# From numbers and codes to labels and confidence.
_Rule = Callable[[Array, Array], tuple[Array, Array]]

_GRADES = 21  # of a shape's confidence, from 0 to 1
_ROWS_PER_BLOCK = 4096


def mixture_arrays(columns: Columns, mixture: "udfs.mixture.Mixture") -> Arrays:
    return columns.recoding._asdict() | mixture._asdict()


def shape_arrays(shape: Shape) -> Arrays:
    """The search finds a row's nearest label, so the confidence rides in the label."""
    grades = np.round(shape.loyalty * (_GRADES - 1)).astype(np.int32)
    marked = {"points": shape.points, "marks": shape.labels.astype(np.int32) * _GRADES + grades}
    return shape.columns.recoding._asdict() | marked


def assigner(arrays: Arrays, space: Space) -> Assigner:
    if "slopes" in arrays:
        rule = _by_mixture(arrays)
    elif "marks" in arrays:
        rule = _by_shape(arrays)
    else:
        rule = _by_centres(arrays, space)

    def assign(numbers: Array, codes: Array) -> Assignment:
        labels, confidence = rule(numbers, codes)
        return Assignment(labels, {"confidence": confidence})

    return assign


def _recoding(arrays: Arrays) -> "udfs.recoding.Recoding":
    return udfs.recoding.Recoding(*(arrays[name] for name in udfs.recoding.Recoding._fields))


def _by_mixture(arrays: Arrays) -> _Rule:
    recoding = _recoding(arrays)
    mixture = udfs.mixture.Mixture(*(arrays[name] for name in udfs.mixture.Mixture._fields))
    return lambda *rows: udfs.mixture.classify(mixture, *udfs.recoding.recode(recoding, *rows))


def _by_shape(arrays: Arrays) -> _Rule:
    recoding, points = _recoding(arrays), arrays["points"]
    no_codes = np.empty((len(points), 0), np.int32)
    nearest = nearest_label(points, no_codes, arrays["marks"], numeric_space(points.shape[1]))

    def rule(numbers: Array, codes: Array) -> tuple[Array, Array]:
        recoded, no_cells = udfs.recoding.recode(recoding, numbers, codes)
        labels, grades = np.divmod(nearest(recoded, no_cells.view(np.int32)).labels, _GRADES)
        return labels, grades / (_GRADES - 1)

    return rule


def _by_centres(arrays: Arrays, space: Space) -> _Rule:
    """Confidence is the fuzzy c-means membership, between the two nearest centres."""

    def rule(numbers: Array, codes: Array) -> tuple[Array, Array]:
        problem, prototypes = stored_problem(arrays, space, numbers, codes)
        confidence = np.empty(len(problem))
        for span in ranges(len(problem), _ROWS_PER_BLOCK):
            costs = problem.take(slice(*span)).costs(prototypes, int(arrays["k"][0]))
            nearest, second = np.partition(costs.clip(1e-30, 1e30), 1, axis=1)[:, :2].T
            confidence[slice(*span)] = second / (nearest + second)
        return problem.labels(prototypes), confidence

    return rule
