"""The kernels of k-prototypes, k-means and fuzzy c-means. Lanes hold clusters.

A row's cost for a cluster is its squared distance to the cluster's means, plus a table entry for
each of its levels. Only the table differs between the methods. Levels of all columns are numbered
in one sequence of cells; each column's first cell is for levels never seen.
"""

import numpy as np

from .compiling import Array, inlined, kernel
from .lanes import (
    WIDTH,
    bits,
    first_bit,
    floats,
    larger,
    least,
    load,
    multiply_add,
    store,
    total,
    where,
)
from .soft_sums import add_shares, flush_if_due

_ROUGHLY_SETTLED = 1e-3  # a relative fall in cost; enough for a start
_NEGLIGIBLE = 1e-30  # smaller weights would be subnormal, and slow


@inlined
def _add_row(
    numbers: Array, cells: Array, row: int, weight: float, cluster: int, sums: Array
) -> None:
    """`sums` is indexed [cluster, (size, numbers..., cells...)]."""
    numeric = numbers.shape[1]
    sums[cluster, 0] += weight
    for column in range(numeric):
        sums[cluster, 1 + column] += weight * numbers[row, column]
    for column in range(cells.shape[1]):
        sums[cluster, 1 + numeric + cells[row, column]] += weight


@inlined
def _price(
    numbers: Array, cells: Array, row: int, means: Array, table: Array, costs: Array
) -> tuple[int, np.float32]:
    """Fill in a row's costs, as [vector, lane]; return its cheapest cluster and the cost there."""
    best, best_cost = 0, np.float32(np.inf)
    for vector in range(len(means)):
        squared, categorical = floats(0.0), floats(0.0)
        for column in range(numbers.shape[1]):
            gap = load(means, (vector, column)) - numbers[row, column]
            squared = multiply_add(gap, gap, squared)
        for column in range(cells.shape[1]):
            categorical = categorical + load(table, (vector, cells[row, column]))
        cost = squared + categorical
        store(costs, (vector,), cost)
        cheapest = least(cost)
        if cheapest < best_cost:
            best, best_cost = vector * WIDTH + first_bit(bits(cost == cheapest)), cheapest
    return best, best_cost


@kernel
def sweep(
    numbers: Array,
    cells: Array,
    counts: Array,
    means: Array,
    table: Array,
    labels: Array,
    costs: Array,
    sums: Array,
) -> tuple[float, int]:
    """Move each row to its cheapest cluster; return the total cost and how many rows moved.

    `means` and `table` are indexed [vector, column or cell, lane], and `costs` [row, vector, lane];
    it may have one row only, as scratch. Unless `sums` is empty it takes the moves.
    """
    cost, moved = 0.0, 0
    for row in range(len(labels)):
        best, cheapest = _price(numbers, cells, row, means, table, costs[min(row, len(costs) - 1)])
        cost += counts[row] * cheapest
        if len(sums) and best != labels[row]:
            _add_row(numbers, cells, row, counts[row], best, sums)
            if labels[row] >= 0:
                _add_row(numbers, cells, row, -counts[row], labels[row], sums)
        moved += best != labels[row]
        labels[row] = best
    return cost, moved


@inlined
def _raise(values: Array, count: int, power: float) -> None:
    for cluster in range(count):
        values[cluster // WIDTH, cluster % WIDTH] **= power


@kernel
def fuzzy_sweep(
    numbers: Array,
    cells: Array,
    counts: Array,
    means: Array,
    table: Array,
    fuzziness: float,
    labels: Array,
    shares: Array,
    recent: Array,
    sums: Array,
) -> float:
    """Set `sums` to the rows' memberships to the power `fuzziness`; return the total cost."""
    cost = 0.0
    for row in range(len(labels)):
        labels[row], cheapest = _price(numbers, cells, row, means, table, shares)
        nearest, summed = max(cheapest, np.float32(1e-30)), floats(0.0)
        for vector in range(len(means)):
            store(shares, (vector,), floats(nearest) / larger(load(shares, (vector,)), 1e-30))
        if fuzziness != 2:
            _raise(shares, len(sums), 1 / (fuzziness - 1))
        for vector in range(len(means)):
            summed = summed + load(shares, (vector,))
        all_shares = total(summed)
        cost += counts[row] * nearest * np.float64(all_shares) ** (1 - fuzziness)
        for vector in range(len(means)):
            own = load(shares, (vector,)) / all_shares
            store(shares, (vector,), own * own if fuzziness == 2 else own)
        if fuzziness != 2:
            _raise(shares, len(sums), fuzziness)
        for vector in range(len(means)):
            weights = load(shares, (vector,))
            mass = where(weights < _NEGLIGIBLE, floats(0.0), weights) * counts[row]
            add_shares(recent, vector, mass, numbers, cells, row)
        flush_if_due(recent, sums, row, len(labels))
    return cost


@kernel
def update(
    sums: Array, edges: Array, weights: Array, use_modes: bool, means: Array, table: Array
) -> None:
    """Prototypes from sums. A column's cells are edges[column]..edges[column + 1].

    A level costs its column's weight unless it is the mode, or else the weighted squared
    distance between its dummy coding and the cluster's shares of levels.
    """
    numeric = means.shape[1]
    for cluster in range(len(sums)):
        vector, lane, size = cluster // WIDTH, cluster % WIDTH, sums[cluster, 0]
        if size <= 0:
            continue
        for column in range(numeric):
            means[vector, column, lane] = sums[cluster, 1 + column] / size
        for column in range(len(weights)):
            mode, squares = edges[column], 0.0
            for cell in range(edges[column], edges[column + 1]):
                held = sums[cluster, 1 + numeric + cell]
                squares += (held / size) ** 2
                if held > sums[cluster, 1 + numeric + mode]:
                    mode = cell
            for cell in range(edges[column], edges[column + 1]):
                dummy_cost = max(1 - 2 * sums[cluster, 1 + numeric + cell] / size + squares, 0.0)
                table[vector, cell, lane] = weights[column] * (
                    1.0 * (cell != mode) if use_modes else dummy_cost
                )


@kernel
def iterate(
    numbers: Array,
    cells: Array,
    counts: Array,
    edges: Array,
    weights: Array,
    use_modes: bool,
    means: Array,
    table: Array,
    labels: Array,
    costs: Array,
    sums: Array,
    steps: int,
) -> float:
    """Lloyd's iterations, until the cost that is returned has roughly stopped falling.

    `sums` are those of `labels`, and the labels are those of the prototypes on return.
    """
    cost = np.inf
    for step in range(steps):
        if step:
            update(sums, edges, weights, use_modes, means, table)
        previous = cost
        cost, moved = sweep(numbers, cells, counts, means, table, labels, costs, sums)
        if (step and not moved) or previous - cost <= _ROUGHLY_SETTLED * cost:
            break
    return cost
