"""Nearest rows, found best box first: for `delta`, for labelling new rows, and for neighbours."""

from typing import NamedTuple

import numpy as np

from .compiling import Array, inlined, kernel
from .distance import box_keys, key_block, strip_keys
from .lanes import WIDTH, Lanes, bits, first_bit, least, load, store, where
from .strips import Boxes, Index, Points, Strips, by_position, to_lanes

NO_RANK = np.iinfo(np.int32).max
_MIXED, _ANY_LABEL = -1, -2
_FAR = np.float32(3e38)


class Marks(NamedTuple):
    """A value per row, and what sums it up for each strip and each group; all in lanes."""

    rows: Array
    strips: Array
    groups: Array


class Searchable(NamedTuple):
    index: Index  # type: ignore[assignment]
    ranks: Marks  # of equally near rows the lowest rank wins; a box holds its least
    labels: Marks  # a box holds its rows' one label, or _MIXED


class _Scratch(NamedTuple):
    box: Boxes  # the row that is searched for
    group_keys: Array
    strip_keys: Array
    row_keys: Array
    best_keys: Array


def searchable(index: Index, ranks: Array, labels: Array | None = None) -> Searchable:
    """With `labels`, a search is for the nearest row's label, not for that row.

    It passes over boxes that hold only the best label so far.
    """
    row_ranks = by_position(index, ranks.astype(np.int32), NO_RANK)
    strip_ranks = to_lanes(row_ranks.min(axis=1), NO_RANK)
    group_ranks = to_lanes(strip_ranks.min(axis=1), NO_RANK)
    if labels is None:
        row_labels = np.full_like(row_ranks, _ANY_LABEL)
        marks = Marks(
            row_labels, np.full_like(strip_ranks, _MIXED), np.full_like(group_ranks, _MIXED)
        )
    else:
        row_labels = to_lanes(labels[index.order].astype(np.int32))
        strip_labels = _one_label(row_labels)
        marks = Marks(row_labels, strip_labels, _one_label(strip_labels))
    return Searchable(index, Marks(row_ranks, strip_ranks, group_ranks), marks)


def _one_label(labels: Array) -> Array:
    is_pure = (labels == labels[:, :1]).all(axis=1)
    return to_lanes(np.where(is_pure, labels[:, 0], np.int32(_MIXED)))


def nearest_ranks(
    rows: Searchable,
    points: Points,
    below: Array | None = None,
    count: int = 1,
    most_strips: int = NO_RANK,
) -> tuple[Array, Array]:
    """For each point, the ranks of its `count` nearest rows among those ranked `below` its limit.

    NO_RANK fills the places for which there is no row. A search that has read `most_strips`
    strips settles for the best so far. Also returns how many more each might have read.
    """
    point_count, numeric = points.numbers.shape
    limits = np.full(point_count, NO_RANK, np.int32) if below is None else below.astype(np.int32)
    corner = np.empty((1, numeric, 1), np.float32)
    scratch = _Scratch(
        Boxes(corner, corner, np.empty((1, points.codes.shape[1], 1), np.int32)),
        np.empty(rows.ranks.groups.shape, np.float32),
        np.empty((1, WIDTH), np.float32),
        np.empty((1, WIDTH), np.float32),
        np.empty(count, np.float32),
    )
    ranks = np.full((point_count, count), NO_RANK, np.int32)
    budgets = np.full(point_count, most_strips, np.int32)
    _search(rows, points, limits, budgets, scratch, ranks)
    return ranks, budgets


def nearest_to_own_rows(
    rows: Searchable, lower_ranked: bool, count: int, span: tuple[int, int]
) -> Array:
    """`nearest_ranks` for a range of the index's own positions."""
    part = slice(*span)
    below = rows.ranks.rows.ravel()[part] if lower_ranked else None
    return nearest_ranks(rows, rows.index.points.take(part), below, count)[0]


def nearest_earlier(strips: Strips, points: Points, wanted: Array, span: tuple[int, int]) -> Array:
    """With no boxes: for a range of the rising positions `wanted`, the nearest position before."""
    own = wanted[slice(*span)]
    keys = key_block(strips, points.take(own), 0, own[-1] + 1)
    keys[:, own[0] :][np.arange(own[0], own[-1] + 1) >= own[:, None]] = np.inf
    return np.asarray(keys.argmin(axis=1))


@inlined
def _open_boxes(rows: Searchable, is_group: bool, vector: int, box: Boxes, limit: int) -> Lanes:
    """Least keys to 32 boxes; infinite for those with no row ranked below `limit`."""
    index = rows.index
    boxes = index.group_boxes if is_group else index.strip_boxes
    ranks = rows.ranks.groups if is_group else rows.ranks.strips
    keys = box_keys(index.strips, boxes, vector, box, 0, 0)
    return where(load(ranks, (vector,)) < limit, where(keys < _FAR, keys, _FAR), np.inf)


@inlined
def _take_nearest_box(
    keys: Array, labels: Array, first: int, label: int, farthest: np.float32
) -> int:
    """Close and return the nearest open box that could change the answer, or -1."""
    best, best_key = -1, np.float32(np.inf)
    for vector in range(len(keys)):
        others = where(load(labels, (first + vector,)) != label, load(keys, (vector,)), np.inf)
        nearest = least(others)
        if nearest < best_key and nearest <= farthest:
            best, best_key = vector * WIDTH + first_bit(bits(others == nearest)), nearest
    if best >= 0:
        keys[best // WIDTH, best % WIDTH] = np.inf
    return best


@inlined
def _insert(keys: Array, ranks: Array, row: int, key: np.float32, rank: int) -> bool:
    place = len(keys)
    while place and (
        key < keys[place - 1] or (key == keys[place - 1] and rank < ranks[row, place - 1])
    ):
        place -= 1
        if place + 1 < len(keys):
            keys[place + 1], ranks[row, place + 1] = keys[place], ranks[row, place]
        keys[place], ranks[row, place] = key, rank
    return place < len(keys)


@kernel
def _search(
    rows: Searchable,
    points: Points,
    limits: Array,
    budgets: Array,
    scratch: _Scratch,
    ranks: Array,
) -> None:
    box, best_keys = scratch.box, scratch.best_keys
    last = len(best_keys) - 1
    for row in range(len(limits)):
        for column in range(points.numbers.shape[1]):
            box.low[0, column, 0] = points.numbers[row, column]
        for column in range(points.codes.shape[1]):
            box.levels[0, column, 0] = 1 << (points.codes[row, column] & (WIDTH - 1))
        for place in range(len(best_keys)):
            best_keys[place] = np.inf
        limit, label, budget, reopen = limits[row], _ANY_LABEL, budgets[row], True
        while budget > 0:
            if reopen:
                for vector in range(len(scratch.group_keys)):
                    keys = _open_boxes(rows, True, vector, box, limit)
                    store(scratch.group_keys, (vector,), keys)
            group = _take_nearest_box(
                scratch.group_keys, rows.labels.groups, 0, label, best_keys[last]
            )
            if group < 0:
                break
            store(scratch.strip_keys, (0,), _open_boxes(rows, False, group, box, limit))
            reopen = False
            while budget > 0:
                lane = _take_nearest_box(
                    scratch.strip_keys, rows.labels.strips, group, label, best_keys[last]
                )
                if lane < 0:
                    break
                budget -= 1
                strip, earlier_label = group * WIDTH + lane, label
                keys = strip_keys(rows.index.strips, strip, points, row)
                allowed = load(rows.ranks.rows, (strip,)) < limit
                farthest = best_keys[last] if last else least(where(allowed, keys, best_keys[0]))
                found = bits(allowed & (keys <= farthest))
                store(scratch.row_keys, (0,), keys)
                while found:
                    lane = first_bit(found)
                    found &= found - 1
                    rank = rows.ranks.rows[strip, lane]
                    if _insert(best_keys, ranks, row, scratch.row_keys[0, lane], rank):
                        label = rows.labels.rows[strip, lane]
                # Boxes were passed over for holding the earlier label, and now they matter.
                reopen |= earlier_label not in (label, _ANY_LABEL)
        budgets[row] = budget
