"""Each method's stored arrays, restated in the two forms that become SQL: scores and points."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, SupportsInt

import numpy as np

from ...core.rows import Array, Space
from ...methods.dpcm.stored import follows_parents
from ...methods.enclus.projection import project
from ...methods.maxent.coding import Coding
from ...methods.method import Arrays
from ...methods.prototypes.problem import cell_edges
from ...methods.structure.rules import GRADES, stored_recoding
from ...udfs.coded import Costs

_SAME_ROW = 1e-12  # relative; above the rounding of SQL's arithmetic, below the nudge of a gap


class Amount(NamedTuple):
    """A column of `numbers` less `origin`, or else through a curve; 0 on a point mass."""

    column: int
    origin: float = 0.0
    curve: tuple[Array, Array] | None = None  # knots and heights
    masses: tuple[float, ...] = ()


class Mass(NamedTuple):
    """1 where a column of `numbers` has this value, and else 0."""

    column: int
    value: float
    place: int  # among the column's masses


class Levels(NamedTuple):
    """A column of `codes` as cells, from 1. An unseen level has cell 0."""

    column: int
    cell_of_code: Array


@dataclass(frozen=True)
class Scores:
    """The first candidate of the highest `bias + slopes @ x + squares @ x**2 + tables[cells]`."""

    labels: Array  # [candidate]
    bias: Array
    slopes: Array  # [amount, candidate]
    tables: list[Array] = field(default_factory=list)  # per `Levels`: [cell, candidate]
    squares: Array | None = None


@dataclass(frozen=True)
class Points:
    """The label of the first of the nearest points, by the mixed distance."""

    labels: Array  # [point]
    amounts: Array  # [point, amount]
    cells: Array  # [point, levels]
    weights: Array  # of a level that differs
    reach: Array | None = None  # the squared distance beyond which a point does not count


@dataclass(frozen=True)
class Form:
    """With both `scores` and `points`, a point within reach overrules the scores."""

    amounts: list[Amount | Mass]
    levels: list[Levels]
    scores: Scores | None = None
    points: Points | None = None

    def scoring_points(self) -> "Form":
        """The nearest point p has the highest 2 p . x - p . p, which needs no subquery."""
        if self.scores or not self.points or self.levels:
            return self
        points = self.points.amounts.astype(np.float64)
        scores = Scores(self.points.labels, -(points**2).sum(axis=1), 2 * points.T)
        return replace(self, scores=scores, points=None)


def form_of(arrays: Arrays, space: Space, k: int) -> Form:
    if follows_parents(arrays):
        return _stored_rows(arrays, space)
    if "cell_costs" in arrays:
        return _costs(arrays, space)
    if "slopes" in arrays:
        return _mixture(arrays, space)
    return _summary(arrays) if "marks" in arrays else _prototypes(arrays, space, k)


def _pooled(space: Space, column: SupportsInt, cells: int) -> Levels:
    """The last cell takes all the rarer levels."""
    return Levels(int(column), np.minimum(np.arange(space.levels[int(column)]) + 1, cells))


def _each_level(space: Space) -> list[Levels]:
    return [_pooled(space, column, count) for column, count in enumerate(space.levels)]


def _curves(arrays: Arrays) -> tuple[list[Amount | Mass], list[list[Mass]]]:
    """The amounts of a recoding, and the masses of each column that has some."""
    recoding = stored_recoding(arrays)
    amounts: list[Amount | Mass] = []
    masses = []
    for at, column in enumerate(recoding.numeric.tolist()):
        values = recoding.point_masses[at]
        values = tuple(values[~np.isnan(values)].tolist())
        if count := recoding.knot_counts[at]:
            curve = recoding.knots[at, :count], recoding.heights[at, :count]
            amounts.append(Amount(column, curve=curve, masses=values))
        if values:
            masses.append([Mass(column, value, place) for place, value in enumerate(values)])
    return amounts, masses


def _mixture(arrays: Arrays, space: Space) -> Form:
    recoding, (amounts, masses) = stored_recoding(arrays), _curves(arrays)
    counts = [1, *recoding.cell_counts, *(1 + len(each) for each in masses)]
    unseen, *parts = np.split(arrays["cell_scores"].astype(np.float64), np.cumsum(counts))
    pairs = zip(recoding.categorical, recoding.cell_counts, strict=True)
    levels = [_pooled(space, column, count) for column, count in pairs]
    tables = [np.vstack([unseen, each]) for each in parts[: len(levels)]]
    bias, slopes = arrays["bias"].astype(np.float64), [arrays["slopes"]]
    for own, table in zip(masses, parts[len(levels) : -1], strict=True):
        amounts += own
        bias = bias + table[0]  # the cell of the rows on no mass
        slopes.append(table[1:] - table[0])
    return Form(amounts, levels, Scores(np.arange(len(bias)), bias, np.vstack(slopes), tables))


def _summary(arrays: Arrays) -> Form:
    points = arrays["points"]
    no_cells = np.empty((len(points), 0), np.int64)
    nearest = Points(arrays["marks"] // GRADES, points, no_cells, np.empty(0))
    return Form(_curves(arrays)[0], [], points=nearest)


def _prototypes(arrays: Arrays, space: Space, k: int) -> Form:
    means, table = (
        np.hstack(list(arrays[name]))[:, :k].astype(np.float64) for name in ("means", "table")
    )
    tables = np.split(-table, cell_edges(space)[1:])[:-1]
    scores = Scores(np.arange(k), -(means**2).sum(axis=0), 2 * means, tables)
    return Form(_centred(arrays["origin"]), _each_level(space), scores)


def _centred(origin: Array, columns: Array | None = None) -> list[Amount | Mass]:
    columns = np.arange(len(origin)) if columns is None else columns
    return list(map(Amount, columns.tolist(), origin.tolist()))


def _stored_rows(arrays: Arrays, space: Space) -> Form:
    numbers, origin = arrays["numbers"], np.median(arrays["numbers"], axis=0)
    points = Points(arrays["labels"], numbers - origin, arrays["codes"] + 1, space.mismatch_weights)
    return Form(_centred(origin), _each_level(space), points=points)


def _costs(arrays: Arrays, space: Space) -> Form:
    """slope * (x - mean)**2 is multiplied out, and the coding's unit goes into the factors."""
    coding = Coding(*(arrays[name] for name in Coding._fields))
    costs = Costs(*(arrays[name] for name in Costs._fields))
    numeric, categorical = np.arange(len(space.number_weights)), np.arange(len(space.levels))
    if "subspace" in arrays:
        numeric, categorical = project(numeric, categorical, arrays["subspace"])
    parts = np.split(-costs.cell_costs.T, np.cumsum(coding.cell_counts))[:-1]
    tables = [np.vstack([np.zeros(len(costs.base)), each]) for each in parts]
    exceptions = _exceptions(arrays, coding.origin)
    if exceptions:  # they tell apart the levels that share a cost
        pairs = zip(categorical, coding.cell_counts, tables, strict=True)
        tables = [table[np.r_[0, _pooled(space, at, n).cell_of_code]] for at, n, table in pairs]
    scores = Scores(
        np.arange(len(costs.base)),
        -costs.base - (costs.slopes * costs.means**2).sum(axis=1),
        (2 * costs.slopes * costs.means / coding.unit).T,
        tables,
        (-costs.slopes / coding.unit / coding.unit).T,
    )
    levels = [_pooled(space, at, len(t) - 1) for at, t in zip(categorical, tables, strict=True)]
    return Form(_centred(coding.origin, numeric), levels, scores, exceptions)


def _exceptions(arrays: Arrays, origin: Array) -> Points | None:
    """The fitted rows that keep a label which the costs would not give them."""
    if not len(arrays.get("exception_labels", ())):
        return None
    numbers, cells = arrays["exception_numbers"], arrays["exception_codes"] + 1
    reach = _SAME_ROW**2 * (1 + (numbers**2).sum(axis=1))
    weights = np.ones(cells.shape[1])
    return Points(arrays["exception_labels"], numbers - origin, cells, weights, reach)
