"""The default search: the eclectic algorithm from good starts, with every child polished."""

import numpy as np

from ...core.agreement import best_matching
from ...core.rows import Array, cross_table
from ..maxent.partitions import equal_cuts, pricing_terms
from .eclectic import Evolution, couples
from .objectives import Individual, evaluate, pareto_front
from .polish import SWEEPS, balances, polish

POPULATION = 16
_MAX_GENERATIONS = 10
# The dial for speed. Work is capped in terms (row x cluster x column) and not in seconds, so that
# results repeat.
_TERM_BUDGET = 3_000_000_000
_TERMS_PER_CELL = 50  # a sweep prices each cluster's cells a few times, with two roots each


def renumbered(labels: Array, like: Array, counts: Array, k: int) -> Array:
    """The same partition, numbered to overlap `like` most: crossover needs a common alphabet."""
    old, new = best_matching(cross_table(labels, like, counts, (k, k)))
    return np.asarray(new[np.argsort(old)][labels], np.int32)


def _affordable_generations(run: Evolution, population: int) -> int:
    coded, k = run.coded, run.k
    sweep = len(coded.counts) * pricing_terms(coded.numbers, coded.cells, k)
    sweep += k * len(coded.cell_scales) * _TERMS_PER_CELL
    # Polishing the starts costs as much as a generation.
    return max(1, min(_TERM_BUDGET // (population * SWEEPS * sweep) - 1, _MAX_GENERATIONS))


def memetic_search(run: Evolution, starts: list[Array]) -> list[Individual]:
    coded, k, random, work = run.coded, run.k, run.random, run.work
    size = run.population or POPULATION

    def polished(strings: list[Array]) -> list[Individual]:
        # Each task gets a generator of its own, so the order in which they run cannot matter.
        count = len(strings)
        rates, streams = random.permutation(balances(count)), random.spawn(count)
        found = work.map(
            lambda at: polish(coded, strings[at], k, rates[at], streams[at], work), range(count)
        )
        return list(found)

    def aligned(couple: tuple[Array, Array]) -> tuple[Array, Array]:
        work.check()
        return couple[0], renumbered(couple[1], couple[0], coded.counts, k)

    front = run.evolve(
        polished([starts[at % len(starts)] for at in range(size)]),
        lambda parents: polished(list(run.breed(map(aligned, couples(parents))))),
        run.generations or _affordable_generations(run, size),
    )
    # Local search only nears equal sizes; cutting its most even result ends the front at top H.
    even = equal_cuts(coded, front[-1].labels, k)
    return pareto_front(front + evaluate(coded, np.array([*starts, even]), k))
