"""The cutoff distance (dc): a quantile of the distances of all pairs of rows."""

from __future__ import annotations

import numpy as np

from ... import udfs
from ...core.rows import Array, Rows, sorted_quantiles
from ...core.work import Work, ranges

_MAX_ROWS_FOR_ALL_PAIRS = 4096
_PAIRS_TO_BRACKET = 8_000
_PAIRS_TO_ESTIMATE = 1 << 18
_PAIRS_PER_TASK = 1 << 16
_ROWS_PER_BLOCK = 256


def choose_cutoff(rows: Rows, index: udfs.strips.Index, p: float, seed: int, work: Work) -> float:
    """The `p` quantile; of the positive distances, if that is 0."""
    if len(rows) == 1:
        return 1.0
    counts = rows.counts
    unequal_pairs = float(counts[1:] @ np.cumsum(counts[:-1]))
    equal_pairs = float(counts @ rows.copies) / 2
    if p * (equal_pairs + unequal_pairs - 1) <= equal_pairs - 1:
        equal_pairs = 0
    all_pairs = equal_pairs + unequal_pairs
    share = max(p * all_pairs - equal_pairs, 0) / unequal_pairs
    random = np.random.default_rng(seed)
    if len(rows) > _MAX_ROWS_FOR_ALL_PAIRS:
        cutoff = np.quantile(_random_distances(rows, _PAIRS_TO_ESTIMATE, random, work), share)
    else:
        margin = 5 * np.sqrt(share / _PAIRS_TO_BRACKET) + 1e-3
        some = _random_distances(rows, _PAIRS_TO_BRACKET, random, work)
        bracket = np.quantile(some, min(share + margin, 1))
        distances, pair_counts = _pairs_up_to(rows, index, bracket, work)
        if pair_counts.sum() < min(share * unequal_pairs + 2, unequal_pairs):
            distances, pair_counts = _pairs_up_to(rows, index, np.inf, work)
        order = np.argsort(distances)
        running = np.cumsum(np.r_[equal_pairs, pair_counts[order]])
        cutoff = sorted_quantiles(np.r_[0, distances[order]], running, p, all_pairs)
    return max(float(cutoff), 1e-150)


def estimate_cutoff(rows: Rows, p: float, seed: int, work: Work) -> float:
    """The `p` quantile of the positive distances among a few random pairs."""
    if len(rows) == 1:
        return 1.0
    distances = _random_distances(rows, _PAIRS_TO_BRACKET, np.random.default_rng(seed), work)
    return float(np.quantile(distances[distances > 0], p)) if distances.any() else 1.0


def _random_distances(rows: Rows, count: int, random: np.random.Generator, work: Work) -> Array:
    """Distances of random pairs of unequal rows, each row drawn as often as it has copies."""
    # The commonest row may be nearly the whole table, so it never pairs with itself.
    commonest = np.arange(len(rows)) == rows.counts.argmax()
    others = np.where(commonest, 0, rows.counts)
    with_commonest = np.where(commonest, 2 * rows.counts, rows.counts)

    def draw(generator: np.random.Generator) -> Array:
        size = min(count, _PAIRS_PER_TASK)
        first, second = (
            _drawn_in_order(each, size, generator) for each in (others, with_commonest)
        )
        generator.shuffle(second)
        is_unequal = first != second
        return udfs.distance.pair_distances(rows.exact, first[is_unequal], second[is_unequal])

    return np.concatenate(list(work.map(draw, random.spawn(-(-count // _PAIRS_PER_TASK)))))


def _drawn_in_order(chances: Array, size: int, random: np.random.Generator) -> Array:
    """Systematic sampling: evenly spaced draws, which vary less than independent ones."""
    ends = np.cumsum(chances)
    drawn = np.minimum(np.floor(ends / ends[-1] * size + random.random()), size).astype(np.int64)
    return np.repeat(np.arange(len(chances)), np.diff(drawn, prepend=0))


def _pairs_up_to(
    rows: Rows, index: udfs.strips.Index, farthest: float, work: Work
) -> tuple[Array, Array]:
    """The exact distance of every pair up to `farthest`, and how many pairs each stands for."""
    reach = udfs.distance.to_key(
        index.strips, farthest + udfs.distance.rounding_error(index, farthest)
    )

    def near_pairs(block: tuple[int, int]) -> Array:
        start = block[0]
        keys = udfs.distance.key_block(index.strips, index.points.take(slice(*block)), start)
        row, other = np.divmod(np.flatnonzero(keys <= reach), keys.shape[1])
        is_pair = (row < other) & (other + start < len(rows))
        first, second = index.order[row[is_pair] + start], index.order[other[is_pair] + start]
        distances = udfs.distance.pair_distances(rows.exact, first, second)
        return np.stack([distances, rows.counts[first] * rows.counts[second]])

    distances, counts = np.hstack(list(work.map(near_pairs, ranges(len(rows), _ROWS_PER_BLOCK))))
    return distances, counts
