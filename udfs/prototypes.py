"""One kernel for k-prototypes, k-means and fuzzy c-means. Lanes hold clusters.

A row's cost for a cluster is its squared distance to the cluster's means, plus a table entry for
each of its levels. Only the table differs between the methods. Levels of all columns are numbered
in one sequence of slots; each column's first slot is for levels never seen.
"""

import numpy as np

from .compiling import Array, inlined, kernel
from .lanes import WIDTH, bits, first_bit, floats, least, load, multiply_add, store


@inlined
def _add_row(
    numbers: Array, slots: Array, row: int, weight: float, cluster: int, sums: Array
) -> None:
    """`sums` is indexed [cluster, (size, numbers..., slots...)]."""
    numeric = numbers.shape[1]
    sums[cluster, 0] += weight
    for column in range(numeric):
        sums[cluster, 1 + column] += weight * numbers[row, column]
    for column in range(slots.shape[1]):
        sums[cluster, 1 + numeric + slots[row, column]] += weight


@kernel
def sweep(
    numbers: Array,
    slots: Array,
    counts: Array,
    means: Array,
    table: Array,
    fuzziness: float,
    labels: Array,
    costs: Array,
    sums: Array,
) -> tuple[float, int]:
    """Move each row to its cheapest cluster; return the total cost and how many rows moved.

    `means` and `table` are indexed [vector, column or slot, lane], and `costs` [row, vector, lane];
    it may have one row only, as scratch. Unless `sums` is empty it takes the moves, or with a
    fuzziness above 1 every row's weighted memberships.
    """
    total, moved, k = 0.0, 0, len(sums)
    for row in range(len(labels)):
        kept = min(row, len(costs) - 1)
        best, best_cost = 0, np.float32(np.inf)
        for vector in range(len(means)):
            squared, categorical = floats(0.0), floats(0.0)
            for column in range(numbers.shape[1]):
                gap = load(means, (vector, column)) - numbers[row, column]
                squared = multiply_add(gap, gap, squared)
            for column in range(slots.shape[1]):
                categorical = categorical + load(table, (vector, slots[row, column]))
            cost = squared + categorical
            store(costs, (kept, vector), cost)
            cheapest = least(cost)
            if cheapest < best_cost:
                best, best_cost = vector * WIDTH + first_bit(bits(cost == cheapest)), cheapest
        if fuzziness > 1:
            nearest, shares = max(np.float64(best_cost), 1e-30), 0.0
            for cluster in range(k):
                ratio = nearest / max(costs[kept, cluster // WIDTH, cluster % WIDTH], 1e-30)
                share = ratio if fuzziness == 2 else ratio ** (1 / (fuzziness - 1))
                costs[kept, cluster // WIDTH, cluster % WIDTH] = share
                shares += share
            for cluster in range(k):
                share = costs[kept, cluster // WIDTH, cluster % WIDTH] / shares
                weight = share * share if fuzziness == 2 else share**fuzziness
                _add_row(numbers, slots, row, weight * counts[row], cluster, sums)
            total += counts[row] * nearest * shares ** (1 - fuzziness)
        else:
            total += counts[row] * best_cost
            if k and best != labels[row]:
                _add_row(numbers, slots, row, counts[row], best, sums)
                if labels[row] >= 0:
                    _add_row(numbers, slots, row, -counts[row], labels[row], sums)
        moved += best != labels[row]
        labels[row] = best
    return total, moved


@kernel
def update(
    sums: Array, edges: Array, weights: Array, use_modes: bool, means: Array, table: Array
) -> None:
    """Prototypes from sums. A column's slots are edges[column]..edges[column + 1].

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
            for slot in range(edges[column], edges[column + 1]):
                held = sums[cluster, 1 + numeric + slot]
                squares += (held / size) ** 2
                if held > sums[cluster, 1 + numeric + mode]:
                    mode = slot
            for slot in range(edges[column], edges[column + 1]):
                dummy_cost = max(1 - 2 * sums[cluster, 1 + numeric + slot] / size + squares, 0.0)
                table[vector, slot, lane] = weights[column] * (
                    1.0 * (slot != mode) if use_modes else dummy_cost
                )


@kernel
def iterate(
    numbers: Array,
    slots: Array,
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
    tolerance: float,
) -> tuple[float, bool]:
    """Lloyd's iterations; returns the cost, and whether it has stopped falling by `tolerance`.

    `sums` are those of `labels`, and the labels are those of the prototypes on return.
    """
    cost = np.inf
    for step in range(steps):
        if step:
            update(sums, edges, weights, use_modes, means, table)
        previous = cost
        cost, moved = sweep(numbers, slots, counts, means, table, 1.0, labels, costs, sums)
        if (step and not moved) or previous - cost <= tolerance * cost:
            return cost, True
    return cost, False
