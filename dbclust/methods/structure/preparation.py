"""From a table's rows to the columns that matter, and the few rows that are searched."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.rows import Array, Rows, priority_sample
from ...core.work import Work
from .columns import Columns, Recoded, learn_columns
from .curves import levels_only
from .screening import Screen, screen_columns
from .views import dummy_coded

GRAPH_ROWS = 5_000  # columns are learnt from as many
_SEARCH_ROWS = 2_000
_MAX_CODES = 12  # a number with more values is an amount
_ORDERED = 0.6  # the share of a column's relation to the others that its order must explain
_BEYOND_CHANCE = 4.0  # times what chance would explain
_SCRAMBLE = 997.0


@dataclass(frozen=True)
class Prepared:
    screen: Screen
    is_used: Array
    rows: Recoded  # all of them
    even: Recoded  # a sample, in which every row of the table has the same chance
    search: Recoded  # a smaller one that favours far rows, with counts that are evidence
    search_places: Array  # in `rows`


def prepare(rows: Rows, reads_gaps: bool, is_wanted: Array, seed: int, work: Work) -> Prepared:
    """`is_wanted` marks the columns that stay even if they show no sign of clusters."""
    random = np.random.default_rng(seed)
    some = rows.evidence_sample(GRAPH_ROWS, random)
    columns = learn_columns(some, reads_gaps)
    columns = _with_codes_as_levels(columns, some)
    screen = screen_columns(columns.recode(some), work)
    is_used = screen.is_used | is_wanted
    if screen.has_signal.sum() == 1:  # a shape may lie across two columns and show in one
        is_used[columns.amount_columns] |= ~screen.is_surplus[columns.amount_columns]
    weights = columns.weights * np.where(screen.shares > 0, screen.shares, 1)
    columns = replace(columns, weights=weights / weights[is_used].max()).keep(is_used)
    whole = columns.recode(rows)
    # An order that neither the columns' types nor their places can change.
    rarity = whole.cell_shares.astype(np.float32)[whole.cells]
    scrambled = sum(
        np.sin(_SCRAMBLE * each).sum(axis=1, dtype=float) for each in (whole.amounts, rarity)
    )
    order = np.argsort(scrambled, kind="stable")
    counts = rows.evidence[order]
    even_places, even_counts = priority_sample(counts, GRAPH_ROWS, random)
    # Half the draws go by squared distance from the mean, so that small far groups are seen.
    reach = np.einsum("rc,rc->r", whole.amounts, whole.amounts)[order]
    importance = 1 + reach / (np.average(reach, weights=counts) or 1)
    places, held = priority_sample(counts, _SEARCH_ROWS, random, importance)
    held *= min(_SEARCH_ROWS / held.sum(), 1)
    even = whole.take(order[even_places], even_counts)
    return Prepared(screen, is_used, whole, even, whole.take(order[places], held), order[places])


def _with_codes_as_levels(columns: Columns, rows: Rows) -> Columns:
    """A number with a few values, whose order says little about the other columns, is a code."""
    few = columns.amount_columns[(columns.tie_variances > _MAX_CODES**-2)]
    tallies = {at: np.unique(rows.numbers[:, at], return_inverse=True) for at in few.tolist()}
    tallies = {at: each for at, each in tallies.items() if len(each[0]) <= _MAX_CODES}
    if not tallies or len(columns.weights) < 2:
        return columns
    recoded, curves = columns.recode(rows), dict(columns.curves)
    table, owners = dummy_coded(recoded)
    weighted = table * recoded.counts[:, None].astype(np.float32)
    variances = np.einsum("rc,rc->c", table, weighted) / recoded.total
    for at, (values, which) in tallies.items():
        is_amount = ~np.isin(values, curves[at].point_masses)
        members = (which == np.flatnonzero(is_amount)[:, None]).astype(np.float32)
        sizes, sums = members @ recoded.counts, (members @ weighted)[:, owners != at]
        sums = sums - np.outer(sizes / sizes.sum(), sums.sum(axis=0))
        heights = np.interp(values[is_amount], curves[at].knots, curves[at].heights)
        heights -= sizes @ heights / sizes.sum()
        by_level = (sums**2).sum(axis=1) @ (1 / sizes)
        by_order = ((heights @ sums) ** 2).sum() / (sizes @ heights**2)
        chance = variances[owners != at].sum()
        rest = by_level - by_order - chance * (len(sizes) - 2)
        if rest > _BEYOND_CHANCE * chance and by_order < _ORDERED * (by_order + rest):
            curves[at] = levels_only(values)
    return replace(columns, curves=curves)
