"""The steps of the eclectic genetic algorithm. The caller draws the random numbers.

A population is an array [individual, row] of labels.
"""

from .coded import Coded, Moments
from .compiling import Array, kernel
from .moments import cluster_spreads, fill_empty, sum_rows


@kernel
def cross_rings(strings: Array, starts: Array) -> None:
    """Annular crossover: each couple swaps the half ring from its start, unless that is -1."""
    length = strings.shape[1]
    for couple in range(len(starts)):
        if starts[couple] < 0:
            continue
        one, two = 2 * couple, 2 * couple + 1
        for position in range(starts[couple], starts[couple] + length // 2):
            gene = position if position < length else position - length
            strings[one, gene], strings[two, gene] = strings[two, gene], strings[one, gene]


@kernel
def mutate(genes: Array, positions: Array, shifts: Array, k: int) -> None:
    """Move the gene at each position on by its shift, round the alphabet of k labels."""
    for mutation in range(len(positions)):
        position = positions[mutation]
        genes[position] = (genes[position] + shifts[mutation]) % k


@kernel
def repair(strings: Array, members: Array) -> None:
    for individual in range(len(strings)):
        fill_empty(strings[individual], members)


@kernel
def measure(coded: Coded, strings: Array, scratch: Moments, sizes: Array, spreads: Array) -> None:
    """Fill `sizes` and `spreads`, both indexed [individual, cluster]."""
    for individual in range(len(strings)):
        moments = Moments(sizes[individual], scratch.sums, scratch.squares, scratch.cell_sums)
        sum_rows(coded, strings[individual], moments)
        cluster_spreads(coded, moments, spreads[individual])
