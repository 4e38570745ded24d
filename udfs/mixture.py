"""A latent-class mixture whose costs are linear in a row's amounts and cells. Lanes hold clusters.

Amounts are Gaussian with one covariance for all clusters, and cells are independent within a
cluster. A *term* is the constant (0), an amount (1 to d) or a cell (after those). A row's cost
for a cluster, less a part that all clusters share, is the sum of its terms times their costs.
Every sum runs in a fixed order within one row, so a row's label is the same in any batch.
"""

import math
from typing import NamedTuple

import numpy as np

from .compiling import Array, inlined, kernel
from .distance import LOG2_E, power_of_a_half
from .lanes import (
    WIDTH,
    aligned_zeros,
    bits,
    first_bit,
    floats,
    least,
    load,
    multiply_add,
    store,
    total,
    where,
)
from .soft_sums import add_shares, flush_if_due

_NEGLIGIBLE = 30.0  # a cost this far above the least has no chance that single precision can hold
_NO_CLUSTER = 1e30  # the cost of a lane beyond k
_NO_ROWS = 1e-9
_CONVERGED = 2e-4  # nats a row


class Terms(NamedTuple):
    """Rows, as `recoding.recode` gives them."""

    amounts: Array
    cells: Array
    counts: Array  # float32


class Margins(NamedTuple):
    """What is known of the whole table, and how its columns are to be modelled."""

    scatter: Array  # the mean products of the amounts
    coupling: Array  # what each covariance is multiplied by: 0 makes two amounts independent
    floors: Array  # per amount, the variance that no split can remove
    amount_weights: Array  # a column's weight tempers its part of the likelihood
    presence_terms: Array  # per amount, the term that counts the rows which have one
    presence_shares: Array
    cell_shares: Array
    cell_weights: Array
    by_size: bool = True  # whether a large cluster draws rows to it; else all are taken as equal


class Outcome(NamedTuple):
    costs: Array  # [vector, term, lane]
    sums: Array  # [cluster, term], each row shared among the clusters by its chances
    labels: Array
    likelihood: float  # its log, per row, up to a constant
    overlap: float  # the mean entropy of a row's chances


class _Scratch(NamedTuple):
    odds: Array  # [vector, lane]
    recent: Array  # the sums of the last few rows, laid out like costs
    precision: Array
    means: Array  # [cluster, amount]


def to_costs(scores: Array) -> Array:
    """From scores [term, cluster], where the highest wins, to lanes."""
    terms, k = scores.shape
    padded = np.zeros((terms, k + -k % WIDTH), np.float32)
    padded[:, :k], padded[0, k:] = -scores, _NO_CLUSTER
    costs = aligned_zeros((padded.shape[1] // WIDTH, terms, WIDTH), np.float32)
    costs[:] = padded.reshape(terms, -1, WIDTH).swapaxes(0, 1)
    return costs


def to_scores(costs: Array, k: int) -> Array:
    return np.asarray(-costs.swapaxes(0, 1).reshape(costs.shape[1], -1)[:, :k], np.float64)


def run_em(rows: Terms, margins: Margins, sums: Array, steps: int) -> Outcome:
    """Expectation-maximisation from these sums."""
    (k, terms), width = sums.shape, rows.amounts.shape[1]
    costs, sums = to_costs(np.zeros((terms, k))), sums.copy()
    scratch = _Scratch(
        np.empty((len(costs), WIDTH), np.float32),
        aligned_zeros(costs.shape, np.float32),
        np.empty((width, width)),
        np.empty((k, width)),
    )
    labels = np.empty(len(rows.counts), np.int32)
    found = _run_em(rows, margins, steps, scratch, costs, sums, labels)
    return Outcome(costs, sums, labels, *found)


def sums_of_labels(rows: Terms, labels: Array, k: int, terms: int) -> Array:
    sums = np.zeros((k, terms))
    _add_rows(rows, labels.astype(np.int32), sums)
    return sums


def classify(
    costs: Array, amounts: Array, cells: Array, kept: int = 1
) -> tuple[Array, Array, Array]:
    """Each row's cheapest cluster and its chance; and the costs of the first `kept` rows."""
    labels, confidence = np.empty(len(amounts), np.int32), np.empty(len(amounts), np.float32)
    row_costs = np.empty((kept + 1, len(costs), WIDTH), np.float32)
    _classify(costs, amounts, cells, row_costs, labels, confidence)
    return labels, confidence, row_costs[:kept].reshape(kept, -1)


@inlined
def _price(
    costs: Array, amounts: Array, cells: Array, row: int, row_costs: Array
) -> tuple[int, np.float32]:
    """Fill in a row's costs; return its cheapest cluster and the cost there."""
    width, best, best_cost = amounts.shape[1], 0, np.float32(np.inf)
    for vector in range(len(costs)):
        cost, of_cells = load(costs, (vector, 0)), floats(0.0)
        for column in range(width):
            cost = multiply_add(load(costs, (vector, 1 + column)), amounts[row, column], cost)
        for column in range(cells.shape[1]):
            of_cells = of_cells + load(costs, (vector, 1 + width + cells[row, column]))
        cost = cost + of_cells
        store(row_costs, (vector,), cost)
        cheapest = least(cost)
        if cheapest < best_cost:
            best, best_cost = vector * WIDTH + first_bit(bits(cost == cheapest)), cheapest
    return best, best_cost


@inlined
def _odds(excess: Array) -> Array:
    return where(excess < _NEGLIGIBLE, power_of_a_half(excess * LOG2_E), 0.0)


@kernel
def _classify(
    costs: Array, amounts: Array, cells: Array, row_costs: Array, labels: Array, confidence: Array
) -> None:
    for row in range(len(labels)):
        own = row_costs[min(row, len(row_costs) - 1)]
        labels[row], cheapest = _price(costs, amounts, cells, row, own)
        odds = floats(0.0)
        for vector in range(len(costs)):
            odds = odds + _odds(load(own, (vector,)) - cheapest)
        confidence[row] = 1 / total(odds)


@kernel
def _add_rows(rows: Terms, labels: Array, sums: Array) -> None:
    width = rows.amounts.shape[1]
    for row in range(len(labels)):
        cluster, count = labels[row], rows.counts[row]
        sums[cluster, 0] += count
        for column in range(width):
            sums[cluster, 1 + column] += count * rows.amounts[row, column]
        for column in range(rows.cells.shape[1]):
            sums[cluster, 1 + width + rows.cells[row, column]] += count


@inlined
def _expect(
    rows: Terms, costs: Array, scratch: _Scratch, sums: Array, labels: Array
) -> tuple[float, float]:
    """Share the rows among the clusters; return their summed log-likelihood and entropy."""
    odds, recent = scratch.odds, scratch.recent
    likelihood = entropy = 0.0
    for row in range(len(labels)):
        labels[row], cheapest = _price(costs, rows.amounts, rows.cells, row, odds)
        all_odds, all_excess = floats(0.0), floats(0.0)
        for vector in range(len(costs)):
            excess = load(odds, (vector,)) - cheapest
            own = _odds(excess)
            all_odds, all_excess = all_odds + own, multiply_add(own, excess, all_excess)
            store(odds, (vector,), own)
        summed, count = total(all_odds), rows.counts[row]
        log_summed = math.log(summed)
        likelihood += count * (log_summed - cheapest)
        entropy += count * (log_summed + total(all_excess) / summed)
        for vector in range(len(costs)):
            mass = load(odds, (vector,)) * (count / summed)
            add_shares(recent, vector, mass, rows.amounts, rows.cells, row)
        flush_if_due(recent, sums, row, len(labels))
    return likelihood, entropy


@inlined
def _invert(matrix: Array) -> float:
    """In place, by Gauss and Jordan; returns the log of the determinant."""
    log_determinant = 0.0
    for pivot in range(len(matrix)):
        scale = 1 / max(matrix[pivot, pivot], _NO_ROWS)
        log_determinant -= math.log(scale)
        matrix[pivot, pivot] = 1
        for column in range(len(matrix)):
            matrix[pivot, column] *= scale
        for row in range(len(matrix)):
            factor = matrix[row, pivot]
            if row != pivot and factor:
                matrix[row, pivot] = 0
                for column in range(len(matrix)):
                    matrix[row, column] -= factor * matrix[pivot, column]
    return log_determinant


@inlined
def _fit_precision(margins: Margins, sums: Array, size: float, scratch: _Scratch) -> float:
    """Fill in the means and the inverse covariance; return the likelihood that costs leave out."""
    means, precision, width = scratch.means, scratch.precision, len(margins.floors)
    for cluster in range(len(sums)):
        for column in range(width):
            present = sums[cluster, margins.presence_terms[column]] + _NO_ROWS
            means[cluster, column] = sums[cluster, 1 + column] / present
    shared = 0.0
    for row in range(width):
        present, weight = margins.presence_shares[row], margins.amount_weights[row]
        for column in range(row + 1):
            within = margins.scatter[row, column]
            for cluster in range(len(sums)):
                within -= sums[cluster, 1 + row] * means[cluster, column] / size
            if column == row:
                precision[row, row] = (max(within, 0.0) / present + margins.floors[row]) / weight
            else:
                precision[row, column] = within * margins.coupling[row, column]
                precision[column, row] = precision[row, column]
        shared += (1 - weight * present) * math.log(precision[row, row])
    shared -= _invert(precision)
    for row in range(width):
        shared -= precision[row, row] * margins.floors[row] * margins.presence_shares[row]
        for column in range(width):
            shared -= precision[row, column] * margins.scatter[row, column]
    return shared / 2


@inlined
def _fit_costs(margins: Margins, sums: Array, size: float, scratch: _Scratch, costs: Array) -> None:
    means, width = scratch.means, len(margins.floors)
    for cluster in range(len(sums)):
        vector, lane, members = cluster // WIDTH, cluster % WIDTH, sums[cluster, 0] + _NO_ROWS
        constant = -math.log(members / size if margins.by_size else 1 / len(sums))
        for cell in range(len(margins.cell_shares)):
            # Each cluster gets one extra row, spread over the levels as the table is.
            share, term = margins.cell_shares[cell], 1 + width + cell
            lift = (sums[cluster, term] / share + 1) / (members + 1) if share else 1.0
            costs[vector, term, lane] = -margins.cell_weights[cell] * math.log(lift)
        for row in range(width):
            slope = 0.0
            for column in range(width):
                slope += scratch.precision[row, column] * means[cluster, column]
            costs[vector, 1 + row, lane] = -slope
            if margins.presence_terms[row]:
                costs[vector, margins.presence_terms[row], lane] += slope * means[cluster, row] / 2
            else:
                constant += slope * means[cluster, row] / 2
        costs[vector, 0, lane] = constant


@kernel
def _run_em(
    rows: Terms,
    margins: Margins,
    steps: int,
    scratch: _Scratch,
    costs: Array,
    sums: Array,
    labels: Array,
) -> tuple[float, float]:
    size, likelihood, entropy = 0.0, -np.inf, 0.0
    for row in range(len(labels)):
        size += rows.counts[row]
    for _ in range(steps):
        shared = _fit_precision(margins, sums, size, scratch)
        _fit_costs(margins, sums, size, scratch, costs)
        summed, entropy = _expect(rows, costs, scratch, sums, labels)
        before, likelihood = likelihood, summed / size + shared
        if abs(likelihood - before) < _CONVERGED:
            break
    return likelihood, entropy / size
