"""A few words on each cluster, such as "high spend, recent signup, plan Business"."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..core.rows import Array, Rows
from ..features.blocks import Block, Cycle
from ..features.categories import Category
from ..features.encoding import Encoding, Feature
from ..features.numbers import Number
from .contrasts import Contrasts

_MAX_TRAITS = 3
_MAX_LENGTH = 60  # fits a heading; only a text that must tell two clusters apart is longer
_MAX_VALUE_LENGTH = 30
_MAX_EXACT_LENGTH = 10  # a date
# A strength runs from 0, like the other rows, to 1, unlike any of them.
_MIN_STRENGTH = 0.25
_BESIDE_THE_STRONGEST = 0.5  # a trait under this share of the strongest only distracts
_MAJORITY = 0.5  # a level names a cluster only if this many of its rows have it
_RARE = 0.1  # and its absence, if fewer than these do
_EXTREME = 0.075  # a mean rank this near an end is "very" high or low
_EACH_SIDE = 0.15  # "mid" needs this share of the other rows below the cluster, and above it
_BAND_WORTH = 0.7  # "mid" tells less than "high" or "low" of the same strength
_VECTOR_WORTH = 0.6  # "similar" is said of every cluster, so other columns go first
_NO_VARIANCE = 1e-20  # only rounding
_REPEATS = 0.9  # from this rank correlation, a second column only says the same again
_ALIKE = 0.9  # a value that this share of a cluster has says more than "low" or "high"
_DATED = ("very early", "early", "mid", "recent", "very recent")
_SIZED = ("very low", "low", "mid", "high", "very high")


class _Traits(NamedTuple):
    """One feature's say on every cluster. Words are made only for the few that are shown."""

    strengths: Array
    words: Callable[[int, bool], str]  # from the cluster, and whether to give the value itself


def describe_clusters(
    encoding: Encoding, rows: Rows, labels: Array, k: int, marks_gaps: bool = False
) -> list[str]:
    """By label. `marks_gaps` says that no real value equals a gap's mark, as under `robust`."""
    return describe(Contrasts.of(encoding, rows, labels, k), marks_gaps)


def describe(contrasts: Contrasts, marks_gaps: bool) -> list[str]:
    if contrasts.k == 1:
        return ["all rows"]
    # By name, so that ties do not depend on the order of the arrays.
    features = sorted(contrasts.encoding.features, key=lambda feature: feature.name)
    numbers = _NumberTraits(contrasts, marks_gaps)
    traits = [_traits(contrasts, numbers, feature) for feature in features]
    strengths = np.array([each.strengths for each in traits]).T.round(6)

    def text(cluster: int, with_values: bool) -> str:
        own = strengths[cluster]
        least = max(_MIN_STRENGTH, _BESIDE_THE_STRONGEST * own.max())
        best: list[int] = []
        for at in np.argsort(-own, kind="stable").tolist():
            if own[at] < least or len(best) == _MAX_TRAITS:
                break
            if not any(numbers.repeats(features[at], features[other]) for other in best):
                best.append(at)
        words = [traits[at].words(cluster, with_values) for at in best]
        is_long = len(", ".join(words)) > _MAX_LENGTH and not with_values
        return ", ".join(words[: _MAX_TRAITS - is_long]) or "near the average"

    texts = [text(cluster, False) for cluster in range(contrasts.k)]
    meanings = [frozenset(each.split(", ")) for each in texts]  # the order tells a reader nothing
    uses = Counter(meanings)
    return [texts[at] if uses[each] == 1 else text(at, True) for at, each in enumerate(meanings)]


class _NumberTraits:
    """All numeric columns at once; each array is [cluster, column]."""

    def __init__(self, contrasts: Contrasts, marks_gaps: bool) -> None:
        ranks, marks = contrasts.ranks, contrasts.rows.space.gap_marks
        self._contrasts = contrasts
        # Cliff's delta: how much more often a row of the cluster is above another row than below.
        lead = 2 * (ranks.means - contrasts.others(ranks.means))
        # A narrow band in the middle leads neither way, and still sets a cluster apart.
        narrowness = 1 - np.sqrt(ranks.variances / np.maximum(ranks.total, 1e-12))
        shares = contrasts.shares[:, None]
        shorter_side = np.minimum(*map(contrasts.means, contrasts.below_and_above)) - shares / 2
        band = np.where(shorter_side > _EACH_SIDE * (1 - shares), _BAND_WORTH * narrowness, 0)
        self.strengths = np.maximum(abs(lead), band)
        step = np.sign(lead) * (1 + (abs(ranks.means - 0.5) > 0.5 - _EXTREME))
        self._grades = 2 + np.where(band > abs(lead), 0, step).astype(int)
        self._is_missing = np.zeros(lead.shape, bool)
        if marks_gaps and marks is not None:
            gaps = contrasts.means(contrasts.rows.numbers == marks)
            self._is_missing = gaps > _MAJORITY
            self.strengths = np.where(
                self._is_missing, gaps - contrasts.others(gaps), self.strengths
            )

    def repeats(self, feature: Feature, other: Feature) -> bool:
        """Whether two numbers tell one fact, as a call's minutes and its charge do."""
        if not (isinstance(feature.coder, Number) and isinstance(other.coder, Number)):
            return False
        below, above = self._contrasts.below_and_above
        pair = [feature.numbers.start, other.numbers.start]
        ranks = below[:, pair] - above[:, pair]  # their mean is 0
        products = ranks.T @ (ranks * self._contrasts.rows.counts[:, None])
        return bool(products[0, 1] ** 2 > _REPEATS**2 * products[0, 0] * products[1, 1])

    def _shared_value(self, cluster: int, at: int) -> float | None:
        """The scaled value that nearly all of the cluster has, if there is one."""
        rows, own = self._contrasts.rows, self._contrasts.labels == cluster
        values, places = np.unique(rows.numbers[own, at], return_inverse=True)
        shares = np.bincount(places, rows.counts[own], 1) / (rows.counts[own].sum() or 1)
        return float(values[shares.argmax()]) if shares.max() >= _ALIKE else None

    def of(self, feature: Feature, coder: Number) -> _Traits:
        at = feature.numbers.start

        def words(cluster: int, with_value: bool) -> str:
            if self._is_missing[cluster, at]:
                return f"{feature.name} missing"
            # A clipped value stands for many, and one in the middle may be what filled the gaps.
            is_exact = not coder.is_clipped and _SIZED[self._grades[cluster, at]] != "mid"
            if is_exact and (shared := self._shared_value(cluster, at)) is not None:
                value = coder.text(float(coder.unscaled(np.array(shared))))
                if value and len(value) <= _MAX_EXACT_LENGTH:
                    return f"{feature.name} {value}"
            if with_value or feature.kind == "ordinal":
                mean = self._contrasts.numbers.means[cluster, at]
                value = _short(coder.text(float(coder.unscaled(mean)), digits=2))
                return f"{feature.name} {'' if feature.kind == 'ordinal' else 'about '}{value}"
            grades = _DATED if coder.reading.kind in ("date", "timestamp") else _SIZED
            return f"{grades[self._grades[cluster, at]]} {feature.name}"

        return _Traits(self.strengths[:, at], words)


def _traits(contrasts: Contrasts, numbers: _NumberTraits, feature: Feature) -> _Traits:
    if isinstance(feature.coder, Category):
        return _level_traits(contrasts, feature, feature.coder)
    if isinstance(feature.coder, Number):
        return numbers.of(feature, feature.coder)
    return _block_traits(contrasts, feature, feature.coder)


def _level_traits(contrasts: Contrasts, feature: Feature, coder: Category) -> _Traits:
    assert feature.code is not None
    codes, inside = contrasts.levels[feature.code]
    lead = inside - contrasts.others(inside)
    has = np.where((inside >= _MAJORITY) & (codes >= 0), lead, 0)
    lacks = np.where((inside < _RARE) & (codes >= 0), -lead, 0)
    is_named = has.max(axis=1) >= _MIN_STRENGTH
    strengths = np.where(is_named[:, None], has, lacks)

    def words(cluster: int, with_value: bool) -> str:
        level = coder.text(codes[strengths[cluster].argmax()])
        return f"{feature.name} {'' if is_named[cluster] else 'not '}{_short(level)}"

    return _Traits(strengths.max(axis=1), words)


def _block_traits(contrasts: Contrasts, feature: Feature, coder: Block) -> _Traits:
    """A place, a point on a cycle, tags or a vector: several columns that are read together."""
    spread, own = contrasts.numbers, feature.numbers
    means = spread.means[:, own]
    apart = ((means - contrasts.others(means)) ** 2).sum(axis=1)
    inside, total = spread.variances[:, own].sum(axis=1), spread.total[own].sum()
    if total < _NO_VARIANCE:  # as of tags that no two rows share
        return _Traits(np.zeros(contrasts.k), lambda cluster, with_value: "")
    narrowness = 1 - np.sqrt(inside / total)
    strengths = np.maximum(np.sqrt(apart / np.maximum(apart + 4 * inside, 1e-300)), narrowness)

    if feature.kind == "vector":
        strengths *= _VECTOR_WORTH
    # A gap lies at the mean of all points, where a real one hardly ever does.
    is_gap = (contrasts.rows.numbers[:, own] == coder.projection.gap_mark).all(axis=1)
    gaps = contrasts.means(is_gap[:, None])
    is_missing = gaps[:, 0] > _MAJORITY
    strengths = np.where(is_missing, (gaps - contrasts.others(gaps))[:, 0], strengths)

    def words(cluster: int, with_value: bool) -> str:
        if is_missing[cluster]:
            return f"{feature.name} missing"
        if feature.kind == "vector":
            direction = coder.describe(means[cluster])[feature.name]
            return f"{feature.name} like {direction}" if with_value else f"similar {feature.name}"
        if isinstance(coder, Cycle):
            text = coder.text(float(coder.unscaled(means[cluster])), digits=2)
            return f"{feature.name} around {text[:5] if coder.reading.kind == 'time' else text}"
        texts = list(coder.describe(means[cluster]).values())
        if feature.kind == "geo":
            north, east = map(float, texts)
            return f"near {abs(north):.2f}{'NS'[north < 0]} {abs(east):.2f}{'EW'[east < 0]}"
        tags = texts[0].split(", ")[:2]
        return f"{feature.name} {' + '.join(map(_short, tags))}"

    return _Traits(strengths, words)


def _short(value: str | None) -> str:
    text = "missing" if value is None else " ".join(value.split())
    return text if len(text) <= _MAX_VALUE_LENGTH else f"{text[: _MAX_VALUE_LENGTH - 3]}..."
