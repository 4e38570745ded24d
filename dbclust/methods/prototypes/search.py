"""Lloyd's iterations from several seeded starts."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ... import udfs
from ...core.errors import DbclustError
from ...core.rows import Array, Rows
from ...core.work import Work, ranges
from .problem import Problem, Prototypes

_ROWS_FOR_STARTS = 2_000
_ROWS_PER_CLUSTER_FOR_STARTS = 50
_MAX_ROWS_FOR_STARTS = 10_000  # or the starts would cost the square of k
_ROWS_PER_TASK = 1 << 16
_MAX_ITERATIONS = 300
_SETTLED = 1e-5  # a relative fall in cost
_FINALISTS = 2
_MAX_AUTOMATIC_CLUSTERS = 30
_TRIES_PAST_THE_BEST_K = 5


class Solution(NamedTuple):
    cost: float
    sums: Array  # of `prototypes`
    prototypes: Prototypes
    labels: Array


def kmeans(
    rows: Rows, k: int, random: np.random.Generator, work: Work, starts: int = 3
) -> Solution:
    return solve(Problem.of, rows, k, starts, random, work)


def solve(
    pose: Callable[[Rows], Problem],
    rows: Rows,
    k: int,
    starts: int,
    random: np.random.Generator,
    work: Work,
) -> Solution:
    """Starts are compared on a subsample, without fuzziness, and the best are refined on all rows.

    No cluster is empty. The prototypes are relative to `pose(rows).origin`.
    """
    problem = pose(rows)
    wanted = np.clip(_ROWS_PER_CLUSTER_FOR_STARTS * k, _ROWS_FOR_STARTS, _MAX_ROWS_FOR_STARTS)
    some = rows.subsample(int(wanted), random)
    small = Problem.of(some, problem.weights, problem.origin)
    small = replace(small, use_modes=problem.use_modes)
    # Modes have many more local optima than means.
    attempts = enumerate(random.spawn(2 * starts + 4 if problem.use_modes else starts))
    tried = work.map(lambda attempt: _start(small, k, *attempt, work), list(attempts))
    by_cost = {solution.cost: solution.sums for solution in tried}
    finalists = [by_cost[cost] for cost in sorted(by_cost)[: min(starts, _FINALISTS)]]
    if len(problem) > _ROWS_PER_TASK:
        refined = [refine(problem, sums, work, spread=True) for sums in finalists]
    else:
        refined = list(work.map(partial(refine, problem, work=work), finalists))
    return _fill_empty_clusters(problem, min(refined, key=lambda solution: solution.cost))


def choose_k(
    pose: Callable[[Rows], Problem], rows: Rows, random: np.random.Generator, work: Work
) -> int:
    """The k of the largest Calinski-Harabasz index."""
    some = rows.subsample(_ROWS_FOR_STARTS, random)

    def cost(k: int) -> float:
        return solve(lambda each: replace(pose(each), fuzziness=1.0), some, k, 4, random, work).cost

    total, size = cost(1), some.counts.sum()
    best, best_index = min(2, len(some)), 0.0
    for k in range(2, int(min(_MAX_AUTOMATIC_CLUSTERS, np.sqrt(size), len(some))) + 1):
        if k > best + _TRIES_PAST_THE_BEST_K:
            break
        within = max(cost(k), 1e-12 * total)
        index = (total - within) / (k - 1) / (within / (size - k))
        if index > best_index:
            best, best_index = k, index
    return best


def _start(
    problem: Problem, k: int, number: int, random: np.random.Generator, work: Work
) -> Solution:
    sums = problem.sums_of_rows(seed_rows(problem, k, random))
    if problem.use_modes and number % 2:
        as_kmeans = replace(problem, weights=problem.weights / 2, use_modes=False)
        sums = refine(as_kmeans, sums, work).sums
    return refine(problem, sums, work)


def seed_rows(problem: Problem, k: int, random: np.random.Generator) -> Array:
    """By greedy k-means++, with as many tries as scikit-learn takes."""
    draws = random.random((k, 2 + int(np.log(k))))
    return udfs.seeding.seed_rows(problem.seeding_rows, draws)


def lloyd(problem: Problem, seeds: Array, steps: int) -> tuple[float, Array]:
    """The cost and the labels after at most that many iterations from these rows."""
    prototypes = problem.prototypes(problem.sums_of_rows(seeds))
    labels, sums = np.full(len(problem), -1, np.int32), problem.new_sums(len(seeds))
    costs = np.empty((1, len(prototypes.means), udfs.lanes.WIDTH), np.float32)
    cost = udfs.prototypes.iterate(
        problem.numbers,
        problem.cells,
        problem.counts,
        problem.edges,
        problem.weights,
        problem.use_modes,
        prototypes.means,
        prototypes.table,
        labels,
        costs,
        sums,
        steps,
    )
    return cost, labels


def refine(problem: Problem, sums: Array, work: Work, spread: bool = False) -> Solution:
    """Iterate until nothing moves. `spread` shares each sweep among the threads."""
    prototypes, k = problem.prototypes(sums), len(sums)
    labels, running, previous = np.full(len(problem), -1, np.int32), problem.new_sums(k), np.inf

    def sweep_part(span: tuple[int, int]) -> tuple[float, int, Array]:
        part, moves = slice(*span), problem.new_sums(k)
        return *problem.take(part).sweep(prototypes, labels[part], moves), moves

    is_fuzzy = problem.fuzziness > 1
    for iteration in range(_MAX_ITERATIONS + 1):
        work.check()
        if is_fuzzy:
            running = problem.new_sums(k)
        if spread:
            costs, moves, parts = zip(
                *work.map(sweep_part, ranges(len(problem), _ROWS_PER_TASK)), strict=True
            )
            cost, moved, running = sum(costs), sum(moves), sum(parts, running)
        else:
            cost, moved = problem.sweep(prototypes, labels, running)
        is_settled = previous - cost <= _SETTLED * cost or not moved
        if is_settled or iteration == _MAX_ITERATIONS:
            break
        is_held = running[:, :1] > 0
        sums, previous = running.copy() if is_held.all() else np.where(is_held, running, sums), cost
        problem.update(prototypes, sums)
    return Solution(cost, sums, prototypes, labels)


def _fill_empty_clusters(problem: Problem, solution: Solution) -> Solution:
    """An empty cluster moves onto the row that costs most."""
    cost, sums, prototypes, labels = solution
    k = len(sums)
    for _ in range(2 * k):
        empty = np.flatnonzero(np.bincount(labels, minlength=k) == 0)
        if not len(empty):
            return Solution(cost, sums, prototypes, labels)
        parts = (problem.take(slice(*span)) for span in ranges(len(problem), _ROWS_FOR_STARTS))
        costs = np.concatenate([part.costs(prototypes, k).min(axis=1) for part in parts])
        sums[empty] = problem.sums_of_rows(np.argsort(-costs, kind="stable")[: len(empty)])
        problem.update(prototypes, sums)
        cost, _ = problem.sweep(prototypes, labels)
    raise DbclustError(
        f"The rows differ too little to make {k} clusters. Lower k, or use scale := 'rank'."
    )
