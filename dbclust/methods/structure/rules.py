"""The three rules that label a row, as stored arrays: a mixture, summary points, or centres."""

from collections.abc import Callable

import numpy as np

from ... import udfs
from ...core.rows import Array, Space
from ...core.work import ranges
from ..exemplars import nearest_label
from ..method import Arrays
from ..prototypes.fitting import stored_problem
from .columns import Columns
from .shapes import Summary

# From numbers and codes to labels and confidence.
Rule = Callable[[Array, Array], tuple[Array, Array]]

GRADES = 21  # of a summary point's confidence, from 0 to 1
_ROWS_PER_BLOCK = 4096


def mixture_arrays(columns: Columns, costs: Array, k: int) -> Arrays:
    """A row's cluster has the highest `bias + amounts @ slopes + sum(cell_scores[cells])`."""
    scores = udfs.mixture.to_scores(costs, k)
    bias, slopes, cell_scores = np.split(scores, [1, 1 + len(columns.amount_columns)])
    return recoding_arrays(columns) | {
        "bias": bias[0],
        "slopes": slopes,
        "cell_scores": cell_scores,
    }


def summary_arrays(summary: Summary) -> Arrays:
    """The search finds a row's nearest label, so the confidence rides in the label."""
    grades = np.round(summary.loyalty * (GRADES - 1)).astype(np.int32)
    marks = summary.labels.astype(np.int32) * GRADES + grades
    return recoding_arrays(summary.columns) | {
        "points": summary.points,
        "marks": marks,
        "point_sizes": summary.sizes,
    }


def without_rows(arrays: Arrays) -> Arrays | None:
    """In format 1 the points of a shape are rows of the table, not means."""
    return None if "points" in arrays and "point_sizes" not in arrays else arrays


def stored_rule(arrays: Arrays, space: Space) -> Rule:
    if "slopes" in arrays:
        return _by_mixture(arrays)
    return _by_summary(arrays) if "marks" in arrays else _by_centres(arrays, space)


def stored_recoding(arrays: Arrays) -> "udfs.recoding.Recoding":
    return udfs.recoding.Recoding(*(arrays[name] for name in udfs.recoding.Recoding._fields))


def recoding_arrays(columns: Columns) -> Arrays:
    return columns.recoding._asdict()


def _by_mixture(arrays: Arrays) -> Rule:
    recoding = stored_recoding(arrays)
    scores = np.vstack([arrays[name] for name in ("bias", "slopes", "cell_scores")])
    costs = udfs.mixture.to_costs(scores)
    return lambda *rows: udfs.mixture.classify(costs, *udfs.recoding.recode(recoding, *rows))[:2]


def _by_summary(arrays: Arrays) -> Rule:
    recoding, points = stored_recoding(arrays), arrays["points"]
    no_codes = np.empty((len(points), 0), np.int32)
    nearest = nearest_label(points, no_codes, np.empty(0), arrays["marks"])

    def rule(numbers: Array, codes: Array) -> tuple[Array, Array]:
        amounts, no_cells = udfs.recoding.recode(recoding, numbers, codes)
        labels, grades = np.divmod(nearest(amounts, no_cells.view(np.int32)), GRADES)
        return labels, grades / (GRADES - 1)

    return rule


def _by_centres(arrays: Arrays, space: Space) -> Rule:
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
