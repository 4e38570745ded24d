"""The eclectic genetic algorithm (EGA), a generation at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ... import udfs
from ...core.rows import Array
from ...core.work import Work, ranges
from ...udfs.coded import Coded
from ..maxent.partitions import pricing_terms
from .objectives import Individual, evaluate, pareto_front, ranked

POPULATION = 100
GENERATIONS = 800
_TERMS_PER_TASK = 4_000_000


@dataclass(frozen=True)
class Evolution:
    """One run. `population` and `generations` are None where the search is to decide."""

    coded: Coded
    k: int
    population: int | None
    generations: int | None
    crossover: float  # Pc
    mutation: float  # Pm
    random: np.random.Generator
    work: Work

    def breed(self, parents: Iterable[tuple[Array, Array]]) -> Array:
        """Two children a couple, by annular crossover and then mutation by expected count."""
        children, random = np.array([each for couple in parents for each in couple]), self.random
        starts = random.integers(children.shape[1], size=len(children) // 2)
        starts[random.random(len(starts)) >= self.crossover] = -1
        udfs.genetic.cross_rings(children, starts)
        positions = random.integers(children.size, size=round(children.size * self.mutation))
        shifts = random.integers(1, max(self.k, 2), size=len(positions))
        udfs.genetic.mutate(children.reshape(-1), positions, shifts, self.k)
        return self.repaired(children)

    def repaired(self, strings: Array) -> Array:
        udfs.genetic.repair(strings, np.empty(self.k, np.int64))
        return strings

    def evolve(
        self,
        population: list[Individual],
        offspring: Callable[[list[Individual]], list[Individual]],
        generations: int,
    ) -> list[Individual]:
        """The front of all individuals seen. Elitism is full: the best n ever seen are parents."""
        front, population = pareto_front(population), ranked(population, self.k)
        for generation in range(generations):
            self.work.advance(generation / generations)
            children = offspring(population)
            front = pareto_front(front + children)
            population = ranked(population + children, self.k)[: len(population)]
        return front


def couples(population: list[Individual]) -> Iterator[tuple[Array, Array]]:
    """Rank i with rank n - i + 1, for a population that is sorted best first."""
    for rank in range(len(population) // 2):
        yield population[rank].labels, population[-1 - rank].labels


def plain_search(run: Evolution) -> list[Individual]:
    """The paper's search, from random strings."""
    coded, k, size = run.coded, run.k, len(run.coded.counts)
    per_task = max(1, _TERMS_PER_TASK // (size * pricing_terms(coded.numbers, coded.cells, 1)))

    def scored(strings: Array) -> list[Individual]:
        parts = [strings[start:stop] for start, stop in ranges(len(strings), per_task)]
        found = run.work.map(lambda part: evaluate(coded, part, k), parts)
        return [individual for part in found for individual in part]

    strings = run.random.integers(k, size=(run.population or POPULATION, size), dtype=np.int32)
    return run.evolve(
        scored(run.repaired(strings)),
        lambda parents: scored(run.breed(couples(parents))),
        run.generations or GENERATIONS,
    )
