"""Fitting a latent-class mixture, merging its clusters, and judging how far apart they stand."""

from collections.abc import Iterator

import numpy as np

from ... import udfs
from ...core.rows import Array
from .columns import Recoded

_NO_ROWS = 1e-9
_STEPS_BETWEEN_MEANS = 6  # bins of a histogram, of which two make a window


def run_em(
    rows: Recoded, sums: Array, coupling: float, steps: int = 30, by_size: bool = True
) -> "udfs.mixture.Outcome":
    """`coupling` is the share of each covariance kept; `by_size` lets large clusters draw rows."""
    margins = rows.margins._replace(coupling=rows.margins.coupling * coupling, by_size=by_size)
    return udfs.mixture.run_em(rows.terms, margins, sums, steps)


def price_per_cluster(rows: Recoded) -> float:
    """In nats a row: BIC's for means, and AIC's for the shares of levels."""
    shares = np.count_nonzero(rows.cell_shares) - rows.cells.shape[1]
    means = rows.amounts.shape[1] * np.log(max(rows.total, 2)) / 2
    return float((means + shares + 1) / rows.total)


def merge_down(rows: Recoded, sums: Array, coupling: float) -> Iterator[Array]:
    """The sums of ever fewer clusters, joining each time the two that lose least likelihood."""
    margins, split = rows.margins, 1 + rows.amounts.shape[1]
    sums = sums + _NO_ROWS

    def means(sums: Array) -> Array:
        return np.asarray(sums[..., 1:split] / sums[..., margins.presence_terms])

    within = margins.scatter - sums[:, 1:split].T @ means(sums) / rows.total
    variances = within.diagonal().clip(0) / margins.presence_shares + margins.floors
    within *= coupling * margins.coupling
    np.fill_diagonal(within, variances / margins.amount_weights)
    precision = np.linalg.inv(within)

    def worth(sums: Array) -> Array:
        sizes, cells = sums[..., :1], sums[..., split:]
        of_amounts = (sums[..., 1:split] * (means(sums) @ precision)).sum(axis=-1) / 2
        of_cells = (cells * np.log(cells / sizes)) @ margins.cell_weights
        return np.asarray(of_amounts + of_cells + (sizes * np.log(sizes))[..., 0])

    worths, is_left = worth(sums), np.ones(len(sums), bool)
    losses = np.array([worths[at] + worths - worth(sums + sums[at]) for at in range(len(sums))])
    np.fill_diagonal(losses, np.inf)
    for _ in range(len(sums) - 1):
        yield sums[is_left]
        kept, gone = divmod(int(losses.argmin()), len(losses))
        sums[kept] += sums[gone]
        worths[kept], is_left[gone] = worth(sums[kept]), False
        own = np.where(is_left, worths[kept] + worths - worth(sums + sums[kept]), np.inf)
        losses[kept] = losses[:, kept] = own
        losses[gone] = losses[:, gone] = losses[kept, kept] = np.inf


def valleys(rows: Recoded, mixture: "udfs.mixture.Outcome") -> Array:
    """Per pair of clusters, the least density on the way between them, over the lesser at its ends.

    The way runs along their log odds. The least density is taken a standard error too high, so that
    a chance valley among a few rows counts as none, or 1.
    """
    k, labels, steps = len(mixture.sums), mixture.labels, _STEPS_BETWEEN_MEANS
    costs = udfs.mixture.classify(mixture.costs, rows.amounts, rows.cells, len(rows))[2][:, :k]
    excess = costs - costs[np.arange(len(rows)), labels, None]
    pairs = (labels[:, None] * k + np.arange(k)).ravel()
    counts = rows.observations.repeat(k)
    sizes = np.bincount(labels, rows.observations, k)[:, None] + _NO_ROWS
    means = np.bincount(pairs, excess.ravel() * counts, k * k).reshape(k, k) / sizes
    along = (means[labels] - excess) / (means + means.T + _NO_ROWS)[labels]
    bins = np.floor(along.clip(-1, 2) * steps).astype(np.int64).clip(-2, steps + 1) + 2
    heights = np.bincount(pairs * (steps + 4) + bins.ravel(), counts, k * k * (steps + 4))
    heights = heights.reshape(k, k, -1)[:, :, 1:-1]
    heights = heights + heights.swapaxes(0, 1)[:, :, ::-1]
    windows = heights[:, :, 1:] + heights[:, :, :-1]
    left = np.maximum.accumulate(windows, axis=2)
    rims = np.minimum(left, np.maximum.accumulate(windows[:, :, ::-1], axis=2)[:, :, ::-1])
    depths = np.minimum((windows + 1 + np.sqrt(windows + rims)) / (rims + _NO_ROWS), 1).min(axis=2)
    np.fill_diagonal(depths, 0)
    return np.asarray(depths)
