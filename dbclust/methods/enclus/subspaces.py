"""ENCLUS's bottom-up search for subspaces whose columns depend on one another."""

from itertools import combinations
from math import log, log2
from typing import NamedTuple

import numpy as np

from ...core.rows import Rows
from ...core.work import Work
from .grid import ROWS_PER_CELL, Columns, Grid, bin_columns

_MAX_COLUMNS = 256
_MAX_DIMENSIONS = 8
_MAX_ROWS = 10_000
_PAIR_VISITS = 40_000_000  # row x pair of columns: a wide table is searched on fewer rows
_BEAM = 12  # subspaces of each size that are extended
_PARTNERS = 24  # columns that they are extended by
# Between independent columns a cell adds 1 to the mean of the G statistic when it is well
# filled, and up to this much when it is sparse.
_SPARSE_EXCESS = 1.17
_FALSE_ALARM = 0.01  # chance that noise passes, among all candidates of one size


class Subspace(NamedTuple):
    """Columns and their measures, in bits."""

    columns: Columns
    entropy: float
    interest: float  # the columns' own entropies, less their joint entropy
    interest_gain: float  # the least that any one column adds to the interest
    score: float  # the interest, less what chance would give
    significant: bool  # every column adds more than chance would


def rank_subspaces(rows: Rows, random: np.random.Generator, work: Work) -> list[Subspace]:
    """Subspaces in which every column depends on the others, best first. There may be none."""
    width = min(rows.numbers.shape[1] + rows.codes.shape[1], _MAX_COLUMNS)
    some = rows.evidence_sample(min(_MAX_ROWS, 2 * _PAIR_VISITS // width**2), random)
    return _best_first(_search(Grid(bin_columns(some), some.counts, work)))


def _search(grid: Grid) -> list[Subspace]:
    pairs = _judge(grid, list(combinations(_shortlist(grid), 2)))
    found = _significant(pairs)
    # Pairs that fail may still grow: three columns can be dependent with no two of them so.
    bases = found + [pair for pair in pairs if not pair.significant]
    partners = list(dict.fromkeys(column for pair in bases for column in pair.columns))[:_PARTNERS]
    for _ in range(3, _MAX_DIMENSIONS + 1):
        bases = _significant(_judge(grid, _extensions(grid, bases[:_BEAM], partners)))
        found += bases
    return found


def _shortlist(grid: Grid) -> list[int]:
    """Columns that vary; of too many, those whose entropy is least like the typical column's."""
    grid.measure([(column,) for column in range(grid.width)])
    singles = [grid[column,] for column in range(grid.width)]
    entropy = np.array([single.entropy for single in singles])
    oddest = np.argsort(-np.abs(entropy - np.median(entropy)), kind="stable").tolist()
    return sorted([column for column in oddest if singles[column].cells > 1][:_MAX_COLUMNS])


def _extensions(grid: Grid, bases: list[Subspace], partners: list[int]) -> list[Columns]:
    """Entropy never falls as columns are added, so a base over the limit (omega) is a dead end."""
    most_entropy = log2(grid.copies / ROWS_PER_CELL)
    return sorted(
        {
            tuple(sorted((*base.columns, column)))
            for base in bases
            if base.entropy <= most_entropy
            for column in partners
            if column not in base.columns
        }
    )


def _judge(grid: Grid, candidates: list[Columns]) -> list[Subspace]:
    """The candidates with their measures, best first."""
    grid.measure(candidates + [rest for columns in candidates for _, rest in _splits(columns)])
    return _best_first([_describe(grid, columns, len(candidates)) for columns in candidates])


def _describe(grid: Grid, columns: Columns, rivals: int) -> Subspace:
    """A column's gain is its mutual information with the rest, so a G test can judge it."""
    grid.work.check()
    whole, splits = grid[columns], [(grid[one], grid[rest]) for one, rest in _splits(columns)]
    gains = np.array([one.entropy + rest.entropy - whole.entropy for one, rest in splits])
    freedoms = np.array([(one.cells - 1) * (rest.cells - 1) for one, rest in splits])
    bits_per_g = 1 / (2 * log(2) * grid.copies)
    # Laurent and Massart's bound on the tail of chi-squared gives the paper's epsilon.
    surprise = log(rivals / _FALSE_ALARM)
    chance = _SPARSE_EXCESS * freedoms + 2 * np.sqrt(freedoms * surprise) + 2 * surprise
    interest = sum(one.entropy for one, _ in splits) - whole.entropy
    # Miller and Madow: an entropy from a sample falls short by 1 / (2 rows) nats for each cell.
    bias = bits_per_g * (whole.cells - 1 - sum(one.cells - 1 for one, _ in splits))
    significant = bool((gains > bits_per_g * chance).all())
    return Subspace(
        columns, whole.entropy, interest, float(gains.min()), interest - bias, significant
    )


def _splits(columns: Columns) -> list[tuple[Columns, Columns]]:
    """Each column, with the others."""
    return [((one,), tuple(other for other in columns if other != one)) for one in columns]


def _significant(subspaces: list[Subspace]) -> list[Subspace]:
    return [subspace for subspace in subspaces if subspace.significant]


def _best_first(subspaces: list[Subspace]) -> list[Subspace]:
    return sorted(subspaces, key=lambda subspace: (-subspace.score, subspace.columns))
