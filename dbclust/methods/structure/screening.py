"""Which columns carry a sign of clusters, and which store one fact several times."""

from typing import NamedTuple

import numpy as np

from ...core.binning import bins_of, quantile_edges
from ...core.dependence import measure_dependence
from ...core.rows import Array
from ...core.work import Work
from .columns import Recoded
from .curves import first_valley

_MAX_BINS = 8
_FALSE_ALARMS = 25  # about one table of noise in this many shows a relation
_COPIED = 0.9  # the share of a category's entropy that its original explains
_COLLINEAR = 0.98  # the correlation of an amount with its copy
_MIN_MISSED_PAIRS = 8  # flags are dummies if chance would have set two at once this often
# The fit is cubic in both.
_MAX_AMOUNTS = 96
_MAX_CELLS = 600


class Screen(NamedTuple):
    """Per column, numbers first."""

    has_signal: Array  # it is related to another fact, or its histogram has a valley
    is_copy: Array  # another column holds the same fact
    is_surplus: Array  # there is no room for it
    shares: Array  # of its fact: the columns of one fact together count once

    @property
    def is_used(self) -> Array:
        is_wanted = self.has_signal | ~self.has_signal.any()
        return np.asarray(is_wanted & (self.shares > 0) & ~self.is_surplus)


def screen_columns(rows: Recoded, work: Work) -> Screen:
    columns, bins = rows.columns, _binned(rows)
    deviates, information, entropies = measure_dependence(bins, rows.counts, work)
    is_related = deviates > np.sqrt(2 * np.log(_FALSE_ALARMS * len(bins) ** 2))
    np.fill_diagonal(is_related, False)
    is_level = np.ones(len(bins), bool)
    is_level[columns.amount_columns] = False
    is_explained = is_related & (information > _COPIED * entropies[:, None]) & is_level[:, None]
    facts, shares = np.arange(len(bins)), np.ones(len(bins))
    _drop_copied_levels(is_explained, entropies, columns.weights, facts, shares)
    _share_dummies(rows, bins, is_level & (shares == 1), entropies, facts, shares)
    _share_collinear(rows, facts, shares)
    has_signal = (is_related & (facts[:, None] != facts)).any(axis=1) | (columns.blocks >= 0)
    for at, amounts in zip(columns.amount_columns, rows.amounts.T, strict=True):
        has_signal[at] = has_signal[at] or _has_valley(amounts, rows.counts)
    has_signal = np.isin(facts, facts[has_signal])
    if not has_signal.any():  # then the agreement of copies is all the structure that there is
        has_signal, shares = is_explained.any(axis=1) & (shares == 0), np.where(shares, shares, 1)
        has_signal = np.isin(facts, facts[has_signal])
    is_copy = (facts != np.arange(len(facts))) & (shares < 1)
    strength = (has_signal + (deviates.clip(0) ** 2).mean(axis=1)) * columns.weights * shares
    return Screen(has_signal, is_copy, _surplus(rows, strength), shares)


def _has_valley(amounts: Array, counts: Array) -> bool:
    values, which = np.unique(amounts, return_inverse=True)
    return first_valley(values.astype(float), np.bincount(which, counts)) < np.inf


def _binned(rows: Recoded) -> list[Array]:
    """Per column. An amount's point masses have bins of their own."""
    columns, count = rows.columns, int(np.clip(np.sqrt(rows.total / 10), 2, _MAX_BINS))
    bins = dict(zip(columns.cell_columns, rows.cells.T.astype(np.int64), strict=True))
    for at, amounts in zip(columns.amount_columns, rows.amounts.T, strict=True):
        own = bins_of(quantile_edges(amounts, rows.counts, count), amounts)
        bins[at] = own + bins.get(at, 0) * (count + 1)
    return [bins[at] for at in range(len(columns.weights))]


def _drop_copied_levels(
    is_explained: Array, entropies: Array, weights: Array, facts: Array, shares: Array
) -> None:
    """A category stored twice would capture the mixture, which takes them as independent."""
    for column in np.argsort(entropies, kind="stable"):
        originals = np.flatnonzero(
            is_explained[column] & (shares > 0) & (weights >= weights[column])
        )
        if len(originals):
            facts[facts == column], shares[column] = originals[0], 0


def _share_dummies(
    rows: Recoded, bins: list[Array], is_free: Array, entropies: Array, facts: Array, shares: Array
) -> None:
    """Flags of which no row has two are the levels of one category."""
    flags = np.array([at for at in np.flatnonzero(is_free) if np.ptp(bins[at]) == 1], np.int64)
    if len(flags) < 2:
        return
    is_set = np.array([bins[at] > bins[at].min() for at in flags], np.float32)
    is_common = is_set @ rows.counts > rows.total / 2
    # One level of a category may hold most rows, so a common flag is tried both ways round.
    is_set, flags = np.vstack([is_set, 1 - is_set[is_common]]), np.r_[flags, flags[is_common]]
    rates = is_set @ rows.counts / rows.total
    is_exclusive = (is_set @ is_set.T == 0) & (flags[:, None] != flags)
    is_left = np.ones(len(flags), bool)
    for first in np.argsort(-rates, kind="stable"):
        members, is_possible = [first], is_exclusive[first] & is_left & is_left[first]
        while is_possible.any():
            members.append(np.argmax(np.where(is_possible, rates, -1)))
            is_possible &= is_exclusive[members[-1]]
        own = rates[members]
        if rows.total * (own.sum() ** 2 - own @ own) / 2 >= _MIN_MISSED_PAIRS:
            levels, group = np.r_[own, 1 - own.sum()].clip(1e-12), flags[members]
            if len(group) > 2:  # two flags may well exclude each other for a real reason
                facts[np.isin(facts, group)] = group[0]
            shares[group] = -levels @ np.log(levels) / entropies[group].sum()
            is_left &= ~np.isin(flags, group)


def _share_collinear(rows: Recoded, facts: Array, shares: Array) -> None:
    """An amount in several units. Each stays, as clusters far apart on a line look the same."""
    columns, scatter = rows.columns.amount_columns, rows.margins.scatter
    deviations = np.sqrt(scatter.diagonal())
    is_alike = np.abs(scatter) > _COLLINEAR * np.outer(deviations, deviations)
    for at in np.flatnonzero(is_alike.sum(axis=1) > 1):
        facts[columns[at]] = facts[columns[is_alike[at].argmax()]]
        shares[columns[at]] = 1 / is_alike[at].sum()


def _surplus(rows: Recoded, strength: Array) -> Array:
    columns = rows.columns
    is_surplus = np.zeros(len(strength), bool)
    order = np.argsort(-strength, kind="stable")
    for owners, room in (
        (columns.amount_columns, _MAX_AMOUNTS),
        (columns.cell_owners[1:], _MAX_CELLS),
    ):
        sizes = np.bincount(owners, minlength=len(strength))[order]
        is_surplus[order] |= (np.cumsum(sizes) > room) & (sizes > 0)
    return is_surplus
