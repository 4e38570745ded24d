"""How a number differs in each cluster: by its median, its mean, or the range that it keeps to."""

from dataclasses import dataclass

import numpy as np

from ...core.caching import cached_property
from ...core.rows import Array
from .attributes import Numbers
from .bins import Bins, Members, shares_of
from .traits import HIGHER, LIKE_THE_REST, LOWER, Trait, direction_of, share_phrase
from .wording import MISSING, brief_values, percent

HEADROOM = 2.0**64  # values are summed in this unit, so that no sum overflows
_SAME = 0.05  # means are similar within this share both of their size and of a standard deviation
_SHIFTED = 0.6  # medians tell the story if the shift is this much of the greatest excess in a range


@dataclass(frozen=True)
class Means:
    """Per cluster, over the rows that have a value."""

    sums: Array  # in units of HEADROOM
    weights: Array
    deviation: float  # of all the rows
    has_both_signs: bool

    @classmethod
    def of(cls, values: Array, members: Members) -> "Means":
        present = ~np.isnan(values)
        labels, counts, values = members.labels[present], members.counts[present], values[present]
        sums, weights = (
            np.bincount(labels, each, members.k) for each in (values / HEADROOM * counts, counts)
        )
        if not len(values) or not (size := float(abs(values).max())):
            return cls(sums, weights, 0.0, False)
        shares = counts / counts.sum()
        deviation = size * float(np.sqrt((values / size - values / size @ shares) ** 2 @ shares))
        return cls(sums, weights, deviation, bool(values.min() < 0 < values.max()))

    @cached_property
    def inside(self) -> Array:
        return _mean(self.sums, self.weights)

    @cached_property
    def overall(self) -> float:
        return float(_mean(self.sums.sum(), self.weights.sum()))

    def shares_of_total(self, origin: float) -> Array:
        """`origin` was subtracted from every value."""
        sums = self.sums + origin / HEADROOM * self.weights
        return np.asarray(sums / (sums.sum() or np.nan))

    @cached_property
    def gaps(self) -> Array:
        """From the mean of all other rows."""
        outside = _mean(self.sums.sum() - self.sums, self.weights.sum() - self.weights)
        with np.errstate(over="ignore"):
            return np.asarray(self.inside - np.where(np.isnan(outside), self.inside, outside))

    @cached_property
    def directions(self) -> list[str | None]:
        size = abs(self.overall)
        margin = _SAME * (self.deviation if self.has_both_signs else min(self.deviation, size))
        margin = max(margin, 1e-12 * size)
        return [None if np.isnan(gap) else direction_of(gap, margin) for gap in self.gaps]


def _mean(sums: Array, weights: Array) -> Array:
    return np.asarray(sums / np.where(weights > 0, weights, np.nan) * HEADROOM)


def rate_phrase(means: Means, at: int, level: str) -> str:
    if not means.directions[at]:
        return f"always {MISSING}"
    own, overall = percent(means.inside[at]), percent(means.overall)
    return f"{means.directions[at]}: {own} {level} (overall {overall})"


def mean_phrase(on: Numbers, means: Means, at: int) -> str:
    if not means.directions[at]:
        return f"always {MISSING}"
    own, overall = brief_values(on, means.inside[at], means.overall)
    return f"{means.directions[at]}: mean {own} (overall {overall})"


def number_traits(on: Numbers, members: Members, bins: Bins, means: Means) -> list[Trait]:
    centres = _circular_means(on, members) if on.period else _medians(on, members)
    *typicals, overall = (None if np.isnan(each) else on.text(each) for each in centres)
    # Cliff's delta: how much more often a row lies above one of another cluster than below it.
    inside, outside = shares_of(bins.inside[:, :-1]), shares_of(bins.outside[:, :-1])
    shifts = (
        inside * (2 * outside.cumsum(axis=1) - outside - outside.sum(axis=1, keepdims=True))
    ).sum(axis=1)
    ranges = _Ranges(on, bins)
    traits = []
    for at, (typical, shift) in enumerate(zip(typicals, shifts.tolist(), strict=True)):
        direction = None if on.period else means.directions[at]
        excess, summary = ranges.telling(at)
        sign = {HIGHER: 1, LOWER: -1}.get(direction or "", 0)
        is_shifted = sign * shift * (1 - bins.inside[at, -1]) >= _SHIFTED * excess
        if is_shifted and sign * (centres[at] - centres[-1]) > 0 and typical != overall:
            own, usual = brief_values(on, centres[at], centres[-1])
            word = ("later" if sign > 0 else "earlier") if on.is_time else direction
            summary = f"{word}: median {own} (overall {usual})"
        statistic, effect = ("centre", None) if on.period else ("median", shift)
        traits.append(Trait(summary, statistic, typical, overall, None, direction, effect))
    return traits


def _medians(on: Numbers, members: Members) -> Array:
    """Of each cluster, and last of all rows."""
    values, order = on.values, on.order
    by_label = order[np.argsort(members.labels[order].astype(np.int16), kind="stable")]
    parts = np.split(by_label, np.searchsorted(members.labels[by_label], np.arange(1, members.k)))
    return np.array([_median(values[part], members.counts[part]) for part in (*parts, order)])


def _median(rising: Array, counts: Array) -> float:
    """Only the ratios of the counts matter. Whole ones give the median of the repeated rows."""
    if not len(rising):
        return np.nan
    running = counts.cumsum()
    middle = np.searchsorted(running, running[-1] / 2 * np.array([1 - 1e-10, 1 + 1e-10]))
    return float((rising[middle] / 2).sum())


def _circular_means(on: Numbers, members: Members) -> Array:
    turns = np.nan_to_num(np.exp(2j * np.pi * on.values / on.period)) * members.counts
    sums = np.bincount(members.labels, turns.real) + 1j * np.bincount(members.labels, turns.imag)
    sums = np.append(sums, sums.sum())
    step = 1.0 if on.reading.kind == "time" else 10 ** np.floor(np.log10(on.period) - 3)
    centres = np.round(np.angle(sums) / (2 * np.pi) * on.period / step) * step % on.period
    return np.where(sums == 0, np.nan, centres)


class _Ranges:
    """The run of bins in which a cluster is most over-represented."""

    def __init__(self, on: Numbers, bins: Bins) -> None:
        self._on, self._bins = on, bins
        self._overall = shares_of(bins.table.sum(axis=0))
        self._filled = np.flatnonzero(self._overall[:-1])
        self._lows, self._highs = (np.full(len(self._overall), np.nan) for _ in range(2))
        np.fmin.at(self._lows, bins.rows, on.values)
        np.fmax.at(self._highs, bins.rows, on.values)

    def telling(self, at: int) -> tuple[float, str]:
        """The excess of the cluster's share over the other rows', and its phrase."""
        inside, filled = self._bins.inside[at], self._filled
        gaps = inside - self._bins.outside[at]
        gap_phrase = share_phrase(MISSING, inside[-1], self._overall[-1])
        if len(self._bins.table) == 1 or not len(filled):
            return 0.0, LIKE_THE_REST
        run = filled[_heaviest_run(gaps[filled])]
        if self._on.period:  # a run that wraps is all but the lightest one
            lightest = _heaviest_run(-gaps[filled])
            wrapping = np.r_[filled[lightest.stop :], filled[: lightest.start]]
            run = wrapping if gaps[wrapping].sum() > gaps[run].sum() + 1e-9 else run
        excess = float(gaps[run].sum())
        present_gaps = shares_of(inside[:-1]) - shares_of(self._bins.outside[at, :-1])
        is_about_gaps = abs(gaps[-1]) > abs(present_gaps).sum() / 2 * (1 - inside[-1])
        if is_about_gaps or excess <= 0 or len(run) == len(filled):
            return 2 * float(abs(gaps[-1])), gap_phrase
        return excess, share_phrase(self._words(run), inside[run].sum(), self._overall[run].sum())

    def _words(self, run: Array) -> str:
        on = self._on
        low, high = brief_values(on, self._lows[run[0]], self._highs[run[-1]])
        if low == high:
            return low
        if run[0] == self._filled[0] and not on.period and not on.levels:
            return f"{high} or {'earlier' if on.is_time else 'less'}"
        if run[-1] == self._filled[-1] and not on.period and not on.levels:
            return f"{low} or {'later' if on.is_time else 'more'}"
        return f"{low} to {high}"


def _heaviest_run(values: Array) -> slice:
    """Of the greatest sum, and among equals the shortest."""
    running = np.r_[0, (values - 1e-9).cumsum()]
    stop = int((running - np.minimum.accumulate(running)).argmax())
    return slice(int(running[: stop + 1].argmin()), stop)
