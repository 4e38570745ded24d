"""The neighbour graph of a table's smooth amounts, and summary points for the shapes in it."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from ...core.components import principal_components
from ...core.rows import Array
from ...core.work import Work
from ..prototypes.problem import Problem
from ..prototypes.search import lloyd
from .columns import Columns, Recoded
from .graph import NEIGHBOURS, Graph

# A value that more than this many roots of the row count share is a stripe of rows, denser along
# it than the rows around. The graph would take it for a cluster.
_STRIPE, _FEW_IN_STRIPES = 1.2, 0.02
_MAX_SHAPE_COLUMNS = 6  # in more, neighbours say too little about density to draw borders
_MAX_GRAPH_COLUMNS = 16
_CRUMB, _GIANT = 0.015, 0.75  # shares of the rows
_THIN = 1e-3  # the variance across a line, over that along it
_MIN_WHOLE = 0.8  # the share of rows that must have every amount
_MAX_SUMMARY_POINTS = 500
_ROWS_PER_SUMMARY_POINT = 3
_LLOYD_STEPS = 4


class Summary(NamedTuple):
    """Means of a few rows each. A row takes the label of the nearest."""

    columns: Columns  # they give the coordinates
    points: Array
    labels: Array
    loyalty: Array
    sizes: Array  # how many rows each point is the mean of


def is_balanced(sizes: Array) -> bool:
    return bool(sizes.min() / sizes.sum() > _CRUMB and sizes.max() / sizes.sum() < _GIANT)


def _is_smooth(amounts: Array, counts: Array) -> bool:
    """The ends, where tails are flat, and 0, which stands for the point masses, do not count."""
    values, which, rows = np.unique(amounts, return_inverse=True, return_counts=True)
    shares, root = np.bincount(which, counts) / counts.sum(), np.sqrt(len(amounts))
    is_stripe = (shares > _STRIPE / root) & (rows > root / 4) & (values != 0)
    in_stripes = float(shares[1:-1] @ is_stripe[1:-1])
    return bool(len(values) > root / 2 and in_stripes < _FEW_IN_STRIPES)


@dataclass(frozen=True)
class Terrain:
    rows: Recoded  # those in the graph
    is_smooth: Array  # per amount: whether the graph has it
    graph: Graph

    @classmethod
    def of(cls, rows: Recoded, work: Work) -> Self | None:
        """None where neighbours would mislead: on a line, on a lattice, or among a few rows."""
        margins = rows.margins
        is_smooth = margins.presence_shares > _MIN_WHOLE
        is_smooth &= np.array([_is_smooth(each, rows.counts) for each in rows.amounts.T], bool)
        # Rows with gaps would string lines from one cluster to the next.
        is_whole = (rows.amounts[:, is_smooth & (margins.presence_terms > 0)] != 0).all(axis=1)
        if is_smooth.sum() < 2 or is_whole.mean() < _MIN_WHOLE / 2:
            return None
        points = rows.amounts[:, is_smooth] * np.sqrt(margins.amount_weights[is_smooth])
        components = principal_components(points, None, _MAX_GRAPH_COLUMNS)
        if components.variances[1:].sum() < _THIN * components.variances[0]:
            return None
        if points.shape[1] > _MAX_GRAPH_COLUMNS:
            points = components.project(points)
        whole = np.flatnonzero(is_whole)
        keys = points[whole] @ np.sqrt(np.arange(2, points.shape[1] + 2))
        kept = whole[np.sort(np.unique(keys, return_index=True)[1])]
        if len(kept) < 3 * NEIGHBOURS:
            return None
        return cls(rows.take(kept, rows.counts[kept]), is_smooth, Graph.of(points[kept], work))

    @property
    def may_hold_shapes(self) -> bool:
        """Whether the graph has few columns, and most of those that matter."""
        width, columns = self.is_smooth.sum(), self.rows.columns
        return bool(width <= _MAX_SHAPE_COLUMNS and 3 * width >= 2 * len(columns.weights))

    @property
    def has_all_columns(self) -> bool:
        return int(self.is_smooth.sum()) == len(self.rows.columns.weights)

    def may_cut(self, k: int) -> bool:
        """Splinters off a giant are no segments if the giant varies in columns beyond the graph."""
        if not (self.may_hold_shapes and self.graph.is_likely(k)):
            return False
        cut = self.graph.cut(k)
        assert cut is not None
        return self.has_all_columns or is_balanced(np.bincount(cut, self.rows.counts))

    def summarise(self, labels: Array) -> Summary:
        columns = self.rows.columns
        weights = self.rows.margins.amount_weights[self.is_smooth]
        points = self.rows.amounts[:, self.is_smooth] * np.sqrt(weights)
        step = max(len(points) / _MAX_SUMMARY_POINTS, _ROWS_PER_SUMMARY_POINT)
        members = [np.flatnonzero(labels == cluster) for cluster in range(labels.max() + 1)]
        seeds = np.concatenate([rows[: int(np.ceil(len(rows) / step))] for rows in members])
        # The label as one more coordinate keeps each mean within one cluster.
        apart = np.c_[points, labels * np.ptp(points) * 4]
        _, cells = lloyd(Problem.of_points(apart, np.ones(len(points))), seeds, _LLOYD_STEPS)
        sizes = np.bincount(cells, minlength=len(seeds))
        values = np.c_[points, self.graph.loyalty(labels)]
        means = np.array([np.bincount(cells, each, len(seeds)) for each in values.T]).T
        is_mean = sizes > 1  # the mean of one row would give that row away
        means = means[is_mean] / sizes[is_mean, None]
        kept = np.isin(np.arange(len(columns.weights)), columns.amount_columns[self.is_smooth])
        columns = columns.keep(kept)
        curves = {
            column: curve._replace(heights=curve.heights * np.sqrt(weight), point_masses=())
            for (column, curve), weight in zip(columns.curves.items(), weights, strict=True)
        }
        return Summary(
            replace(columns, curves=curves),
            means[:, :-1].copy(),
            labels[seeds][is_mean],
            means[:, -1],
            sizes[is_mean],
        )
