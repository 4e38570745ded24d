"""The rows as points, for k-means to find the partitions that a mixture starts from."""

from typing import NamedTuple

import numpy as np

from ...core.components import principal_components
from ...core.rows import Array
from .columns import Recoded

_LEVEL_SPREAD = 1.3  # two equally common levels then spread the rows about as an amount does
_MAX_COMPONENTS = 48


class View(NamedTuple):
    points: Array  # [row, principal component], the widest first
    spreads: Array

    def stressed(self, k: int, power: float) -> Array:
        """Enough components for k clusters, each times that power of its spread."""
        count = 2 * k + 4
        return np.asarray(self.points[:, :count] * self.spreads[:count] ** power, np.float32)


def dummy_coded(rows: Recoded) -> tuple[Array, Array]:
    """Centred amounts and dummies, weighted; and the column behind each."""
    columns, shares = rows.columns, rows.cell_shares
    dummies = np.tile(-shares.astype(np.float32), (len(rows), 1))
    dummies[np.arange(len(rows))[:, None], rows.cells] += 1
    is_seen = shares > 0
    owners = np.r_[columns.amount_columns, columns.cell_owners[is_seen]]
    of_amounts = columns.weights[columns.amount_columns] / (1 + columns.tie_variances)
    of_levels = columns.level_weights[columns.cell_owners[is_seen]] * _LEVEL_SPREAD**2
    scales = np.sqrt(np.r_[of_amounts, of_levels])
    return np.hstack([rows.amounts, dummies[:, is_seen]]) * scales.astype(np.float32), owners


def principal_view(rows: Recoded) -> View:
    table, _ = dummy_coded(rows)
    found = principal_components(table, rows.counts, _MAX_COMPONENTS)
    is_wide = found.variances >= 1e-6 * found.variances[0]
    return View(found.project(table)[:, is_wide], np.sqrt(found.variances[is_wide]) + 1e-12)
