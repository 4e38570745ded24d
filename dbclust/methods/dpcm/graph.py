"""The decision graph: each row's density (rho), and its distance to a denser row (delta)."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import numpy as np

from ... import udfs
from ...core.rows import Array, Rows
from ...core.work import Work, ranges

_SKIPPED_DENSITY = 2e-5  # the most that skipped pairs may add to a density, relatively
_MIN_SINGLE_PRECISION_DENSITY = 1e-18
_UNDERFLOW_CUTOFFS = 27.4  # exp(-x**2) is 0 in double precision from here on
_PAIRS_PER_TASK = 3e8
_MIN_PAIRS_PER_TASK = 1e6
_TASKS = 96  # fixed, so that sums are the same on any number of threads
_SEARCHES_PER_TASK = 1024
_WIDE = 24  # columns; from here a pair costs so much that noting the nearest is worth it
_TRIAL_SEARCHES = 32
_KEYS_PER_BLOCK = 1 << 22


class DecisionGraph(NamedTuple):
    density: Array
    delta: Array
    parent: Array  # the nearest denser row; the densest row's is itself


def decision_graph(
    rows: Rows, index: udfs.strips.Index, cutoff: float, kernel: str, work: Work
) -> DecisionGraph:
    with work.stage("density"):
        if kernel == "gaussian":
            density, nearest = _gaussian_density(rows, index, cutoff, work)
        else:
            density, nearest = _sum_pairs(rows, _within_cutoff(rows, index, cutoff), False, work)
    with work.stage("delta"):
        return DecisionGraph(density, *nearest_denser(rows, index, density, work, nearest))


def halo(rows: Rows, cutoff: float, density: Array, labels: Array, work: Work) -> Array:
    """Whether each row is less dense than its cluster's border."""
    index = rows.index()
    label_lanes, density_lanes = (
        udfs.strips.to_lanes(each[index.order]) for each in (labels, density)
    )
    near = _within_cutoff(rows, index, cutoff)
    task = partial(udfs.border.border_densities, near, label_lanes, density_lanes)
    borders = np.max(list(work.map(task, _triangle_ranges(len(near.counts)))), axis=0)
    return np.asarray(density < borders[labels])


def _triangle_ranges(strips: int) -> list[tuple[int, int]]:
    """Ranges of strips that pair with equally many later ones."""
    pairs = (strips * udfs.lanes.WIDTH) ** 2 / 2
    tasks = int(max(min(_TASKS, pairs / _MIN_PAIRS_PER_TASK), pairs / _PAIRS_PER_TASK, 1))
    edges = np.unique(np.round(strips * (1 - np.sqrt(np.linspace(1, 0, tasks + 1)))).astype(int))
    return list(zip(edges[:-1].tolist(), edges[1:].tolist(), strict=True))


def _neighbourhood(
    rows: Rows, index: udfs.strips.Index, cutoff: float, reach: Array | float
) -> udfs.density.Neighbourhood:
    """`reach` is the farthest distance that matters: one for all, or one per strip."""
    counts = udfs.strips.by_position(index, rows.counts.astype(np.float32), 0)
    keys = udfs.distance.to_key(index.strips, np.broadcast_to(reach, len(counts)))
    reach_keys = udfs.strips.to_lanes(keys, -1)
    return udfs.density.Neighbourhood(index, rows.exact, counts, reach_keys, cutoff)


def _within_cutoff(
    rows: Rows, index: udfs.strips.Index, cutoff: float
) -> udfs.density.Neighbourhood:
    error = udfs.distance.rounding_error(index, cutoff)
    surely_within = float(udfs.distance.to_key(index.strips, cutoff - error))
    return _neighbourhood(rows, index, cutoff, cutoff + error)._replace(surely_within=surely_within)


def _sum_pairs(
    rows: Rows, near: udfs.density.Neighbourhood, gaussian: bool, work: Work
) -> tuple[Array, Array]:
    """Each row's density, and its nearest other row where that is sure; else -1."""
    size, tie = near.counts.size, udfs.density.NEAR_TIE
    sums, least, nearest = np.zeros(size), np.full(size, np.inf, np.float32), np.full(size, -1)
    task = partial(udfs.density.density_share, near, gaussian)
    for share in work.map(task, _triangle_ranges(len(near.counts))):
        own = slice(size - len(share.sums), size)
        sums[own] += share.sums
        if near.finds_nearest:
            nearest[own][share.least < least[own] + tie] = -1
            np.copyto(nearest[own], share.nearest, where=share.least < least[own] - tie)
            np.minimum(least[own], share.least, out=least[own])
    # A row beyond reach may not have been seen.
    reach = near.reach.ravel()[: len(near.counts)].repeat(udfs.lanes.WIDTH)
    is_sure = (nearest >= 0) & (udfs.distance.to_key(near.index.strips, least + tie) <= reach)
    sums, nearest = (
        udfs.strips.by_row(near.index, each, len(rows))
        for each in (sums, np.where(is_sure, near.index.order[nearest], -1))
    )
    return sums + rows.copies, nearest


def _gaussian_density(
    rows: Rows, index: udfs.strips.Index, cutoff: float, work: Work
) -> tuple[Array, Array]:
    # The density that a strip's own rows give bounds how far out other rows still matter.
    near = _neighbourhood(rows, index, cutoff, 0.0)
    own_strip = near._replace(reach=np.full_like(near.reach, -1))
    sums = udfs.density.density_share(own_strip, True, (0, len(near.counts))).sums
    sums[: len(rows)] += rows.copies[index.order[: len(rows)]]
    least = np.where(near.counts > 0, sums.reshape(near.counts.shape), np.inf).min(axis=1)
    least = np.maximum(least, _MIN_SINGLE_PRECISION_DENSITY)
    reach = cutoff * np.sqrt(np.log(rows.counts.sum() / _SKIPPED_DENSITY / least))
    is_wide = rows.numbers.shape[1] + rows.codes.shape[1] >= _WIDE
    near = _neighbourhood(rows, index, cutoff, reach)._replace(finds_nearest=is_wide)
    density, nearest = _sum_pairs(rows, near, True, work)
    faint = np.flatnonzero(density[index.order[: len(rows)]] < _MIN_SINGLE_PRECISION_DENSITY)
    blocks = [faint[slice(*span)] for span in ranges(len(faint), _rows_per_block(rows))]
    found = work.map(partial(_faint_densities, rows, index, cutoff), blocks)
    density[index.order[faint]] = np.concatenate([[], *found])
    return density, nearest


def _rows_per_block(rows: Rows) -> int:
    most = max(min(_KEYS_PER_BLOCK // len(rows), 128), 1)
    return most // udfs.lanes.WIDTH * udfs.lanes.WIDTH or most


def _faint_densities(
    rows: Rows, index: udfs.strips.Index, cutoff: float, positions: Array
) -> Array:
    """The densities of isolated rows, which underflow in single precision."""
    keys = udfs.distance.key_block(index.strips, index.points.take(positions), 0, len(rows))
    is_near = keys <= udfs.distance.to_key(index.strips, _UNDERFLOW_CUTOFFS * cutoff)
    is_near[np.arange(len(positions)), positions] = False
    own, others = np.divmod(np.flatnonzero(is_near), len(rows))
    first, second = index.order[positions[own]], index.order[others]
    closeness = np.exp(-((udfs.distance.pair_distances(rows.exact, first, second) / cutoff) ** 2))
    return np.bincount(own, closeness * rows.counts[second], len(positions))


def _boxes_prune(searchable: udfs.nearest.Searchable) -> bool:
    """Try a few searches. On wide tables they read most strips, and a plain scan is faster."""
    ranks = searchable.ranks.rows
    tried = np.arange(0, ranks.size, ranks.size // _TRIAL_SEARCHES + 1)
    budget = len(ranks) // 4 + 1
    points = searchable.index.points.take(tried)
    _, left = udfs.nearest.nearest_ranks(searchable, points, ranks.ravel()[tried], 1, budget)
    return bool(left.mean() > budget / 3)


def nearest_denser(
    rows: Rows, index: udfs.strips.Index, density: Array, work: Work, nearest: Array | None = None
) -> tuple[Array, Array]:
    """delta and parent. `nearest` gives the nearest row of all, where it is known; else -1."""
    by_density = np.argsort(-density, kind="stable")
    ranks = np.empty(len(rows), np.int32)
    ranks[by_density] = np.arange(len(rows))
    searchable = udfs.nearest.searchable(index, ranks)
    if _boxes_prune(searchable):
        task = partial(udfs.nearest.nearest_to_own_rows, searchable, True, 1)
        found = np.concatenate(list(work.map(task, ranges(len(rows), _SEARCHES_PER_TASK))))[:, 0]
        parent_ranks = udfs.strips.by_row(index, found, len(rows))
    else:
        points = udfs.strips.to_points(rows.numbers, rows.codes, index.origin).take(by_density)
        strips = udfs.strips.to_strips(points, rows.space.mismatch_weights)
        parent_ranks = (
            ranks.copy() if nearest is None else np.where(nearest < 0, ranks, ranks[nearest])
        )
        wanted = np.sort(ranks[parent_ranks >= ranks])
        task = partial(udfs.nearest.nearest_earlier, strips, points, wanted)
        blocks = ranges(len(wanted), _rows_per_block(rows))
        parent_ranks[by_density[wanted]] = np.concatenate(list(work.map(task, blocks)))
    densest, everyone = by_density[0], np.arange(len(rows))
    parent_ranks[densest] = 0
    parent = by_density[parent_ranks]
    delta = udfs.distance.pair_distances(rows.exact, everyone, parent)
    from_densest = np.full_like(everyone, densest)
    delta[densest] = udfs.distance.pair_distances(rows.exact, from_densest, everyone).max()
    return delta, parent
