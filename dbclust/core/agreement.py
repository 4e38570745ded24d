"""Comparing two partitions through their cross table."""

import numpy as np

from .rows import Array, cross_table


def overlap(first: Array, second: Array, counts: Array) -> Array:
    return cross_table(first, second, counts, (first.max() + 1, second.max() + 1))


def best_matching(table: Array) -> tuple[Array, Array]:
    """The rows and columns, paired one to one, of the largest sum (the Hungarian method)."""
    if table.shape[0] > table.shape[1]:
        columns, rows = best_matching(table.T)
        return rows, columns
    height, width = table.shape
    row_price, column_price = np.zeros(height), np.zeros(width + 1)
    row_of = np.full(width + 1, -1)  # the extra column holds the row that is being added
    for row in range(height):
        row_of[width], column = row, width
        slack, came_from = np.full(width, np.inf), np.zeros(width, int)
        reached = np.zeros(width + 1, bool)
        while row_of[column] >= 0:
            reached[column], at = True, row_of[column]
            reduced = -table[at] - row_price[at] - column_price[:width]
            better = ~reached[:width] & (reduced < slack)
            slack[better], came_from[better] = reduced[better], column
            column = int(np.argmin(np.where(reached[:width], np.inf, slack)))
            step = slack[column]
            row_price[row_of[reached]] += step
            column_price[reached] -= step
            slack -= step
        while column != width:
            row_of[column], column = row_of[came_from[column]], came_from[column]
    columns = np.flatnonzero(row_of[:width] >= 0)
    return row_of[columns], columns


def accuracy(table: Array) -> float:
    return float(table[best_matching(table)].sum() / table.sum())


def purity(table: Array) -> float:
    """`table` is indexed [cluster, class]."""
    return float(table.max(axis=1).sum() / table.sum())


def adjusted_rand(table: Array) -> float:
    def pairs(counts: Array) -> float:
        return float((counts * (counts - 1.0)).sum() / 2)

    first, second = pairs(table.sum(axis=1)), pairs(table.sum(axis=0))
    by_chance = first * second / (pairs(table.sum()) or 1)
    best = (first + second) / 2
    return (
        1.0
        if np.isclose(best, by_chance, 1e-12, 0)
        else (pairs(table) - by_chance) / (best - by_chance)
    )


def normalised_information(table: Array) -> float:
    def entropy(counts: Array) -> float:
        shares = counts[counts > 0] / table.sum()
        return float(-shares @ np.log(shares))

    both = entropy(table.sum(axis=1)) + entropy(table.sum(axis=0))
    return max(2 * (both - entropy(table)) / both, 0.0) if both else 1.0
