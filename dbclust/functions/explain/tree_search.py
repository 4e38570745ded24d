"""A small decision tree for the labels: grown too large, pruned exactly, and then polished."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from ...core.rows import Array
from .conditions import Condition, Within, joined
from .goals import Goal
from .labelled import LabelledRows
from .splits import Splitter

_OVERGROWTH = 3  # times the leaves wanted: a split may pay off only through later ones
_LEAST_SHARE = 0.02  # a smaller cluster counts as this large, so that it too gets a leaf
_LEAF_COST = 0.001  # the share of rows that one more leaf must put right
_MAX_LEVELS = 40  # enough to part the states of a country
_LEVEL_COST = 0.005  # in nats: long lists of levels are hard to read
_MAX_DEPTH = 100  # well within Python's limit on recursion
_MAX_CLASSES = 48  # a split heeds the largest clusters in its node, and pools the rest
_POLISHES = 2  # later rounds gain next to nothing


@dataclass
class _Node:
    label: int
    condition: Condition | None = None
    children: tuple["_Node", ...] = ()  # where the condition holds, and where it does not


def find_leaves(labelled: LabelledRows, max_leaves: int) -> list[list[Condition]]:
    """The conditions of each leaf."""
    search, everyone = _Search(labelled), np.arange(len(labelled.labels))
    root = search.grow(everyone, _OVERGROWTH * max_leaves)
    for _ in range(_POLISHES):
        root = search.prune(root, everyone, max_leaves)
        search.polish(root, everyone)
    return list(_paths(search.prune(root, everyone, max_leaves), everyone, []))


def _paths(node: _Node, rows: Array, path: list[Condition]) -> Iterator[list[Condition]]:
    if (condition := node.condition) is None:
        yield joined(path)
        return
    yes, no = _parted(condition, rows)
    if isinstance(condition, Within) and not np.isnan(condition.on.values[rows]).any():
        condition = replace(condition, with_missing=len(yes) > len(no))  # with the median
    yield from _paths(node.children[0], yes, [*path, condition])
    yield from _paths(node.children[1], no, [*path, ~condition])


def _entropy(tally: Array) -> Array:
    """Times the weight. Classes run along the first axis."""

    def terms(weights: Array) -> Array:
        return np.asarray(weights * np.log(np.maximum(weights, 1e-300)))

    return np.asarray(terms(tally.sum(axis=0)) - terms(tally).sum(axis=0))


def _information(inside: Array, total: Array) -> Array:
    after = _entropy(inside) + _entropy(total - inside)
    return np.asarray((_entropy(total) - after) / total.sum())


def _accuracy(inside: Array, total: Array) -> Array:
    """Class 1 belongs inside, and class 0 outside."""
    return np.asarray((inside[1] + total[0] - inside[0]) / total.sum())


class _Search:
    def __init__(self, labelled: LabelledRows) -> None:
        self._splitter, self._labels = Splitter(labelled), labelled.labels
        shares = labelled.sizes / labelled.sizes.sum()
        boost = np.maximum(min(_LEAST_SHARE, 1 / len(shares)) / shares, 1)
        weights = labelled.rows.counts * boost[self._labels]
        self._weights, self._k = weights / weights.sum(), len(shares)
        self._leaf_cost = min(_LEAF_COST, 0.1 / self._k)  # far less than a cluster

    def _tally(self, rows: Array) -> Array:
        return np.bincount(self._labels[rows], self._weights[rows], self._k)

    def grow(self, rows: Array, leaves: int) -> _Node:
        """Always split the leaf that tells most about the labels."""
        waiting: list[tuple[float, int, int, _Node, Condition, Array]] = []
        turn = count()

        def leaf(rows: Array, depth: int) -> _Node:
            tally = self._tally(rows)
            node = _Node(int(tally.argmax()))
            if tally.sum() - tally.max() <= self._leaf_cost or depth == _MAX_DEPTH:
                return node
            ranks = np.minimum(np.argsort(np.argsort(-tally, kind="stable")), _MAX_CLASSES)
            classes, weights = ranks[self._labels[rows]], self._weights[rows]
            if split := self._splitter.best(
                Goal(rows, classes, weights, _information, _MAX_LEVELS, _LEVEL_COST)
            ):
                priority = -round(split.score * tally.sum(), 12)
                heapq.heappush(waiting, (priority, next(turn), depth, node, split.condition, rows))
            return node

        root = leaf(rows, 0)
        for _ in range(leaves - 1):
            if not waiting:
                break
            *_, depth, node, condition, rows = heapq.heappop(waiting)
            node.condition = condition
            node.children = tuple(leaf(part, depth + 1) for part in _parted(condition, rows))
        return root

    def prune(self, root: _Node, rows: Array, max_leaves: int) -> _Node:
        """The subtree that gets most rows right, less a cost for each leaf."""

        def subtrees(node: _Node, rows: Array) -> list[tuple[float, _Node]]:
            """The best with one leaf, with two, and so on."""
            tally = self._tally(rows)
            found = [(tally.max() - self._leaf_cost, _Node(int(tally.argmax())))]
            if node.condition is None:
                return found
            yes, no = map(subtrees, node.children, _parted(node.condition, rows))
            for leaves in range(2, min(len(yes) + len(no), max_leaves) + 1):
                pairs = (
                    (yes[at - 1], no[leaves - at - 1])
                    for at in range(max(leaves - len(no), 1), min(len(yes), leaves - 1) + 1)
                )
                first, second = max(pairs, key=lambda pair: pair[0][0] + pair[1][0])
                subtree = _Node(found[0][1].label, node.condition, (first[1], second[1]))
                found.append((first[0] + second[0], subtree))
            return found

        return max(subtrees(root, rows), key=lambda each: round(each[0], 12))[1]

    def polish(self, node: _Node, rows: Array) -> None:
        """Choose each condition again for the subtrees below it (Carreira-Perpiñán's TAO)."""
        if node.condition is None:
            return
        yes, no = (self._are_right(child, rows) for child in node.children)
        at_stake, belongs = rows[yes != no], yes[yes != no]
        weights = self._weights[at_stake]
        now = weights @ (node.condition.holds()[at_stake] == belongs)
        if now < weights.sum() - 1e-12:
            cost = self._leaf_cost / weights.sum()  # a level costs the reader as much as a leaf
            goal = Goal(at_stake, belongs.astype(int), weights, _accuracy, _MAX_LEVELS, cost)
            split = self._splitter.best(goal)
            if split and split.score * weights.sum() > now + self._leaf_cost / 2:
                node.condition = split.condition
        for child, part in zip(node.children, _parted(node.condition, rows), strict=True):
            self.polish(child, part)

    def _are_right(self, node: _Node, rows: Array) -> Array:
        if node.condition is None:
            return np.asarray(self._labels[rows] == node.label)
        holds, right = node.condition.holds()[rows], np.empty(len(rows), bool)
        for child, chosen in zip(node.children, (holds, ~holds), strict=True):
            right[chosen] = self._are_right(child, rows[chosen])
        return right


def _parted(condition: Condition, rows: Array) -> tuple[Array, Array]:
    holds = condition.holds()[rows]
    return rows[holds], rows[~holds]
