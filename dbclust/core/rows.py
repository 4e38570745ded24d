"""Encoded rows, as every method sees them, and weighted statistics over them."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .. import udfs
from .caching import cached_property

Array = NDArray[Any]

_FEW_PATTERNS = 16  # distinct rows; so few are no sample of anything larger
_SINGLE_SHARE = 0.3  # among many possible rows, chance leaves at least this share single
_ROUNDING = 1e-9  # relative
_ROWS_TO_COUNT_VALUES = 2_000


@dataclass(frozen=True)
class Space:
    """What is known of the columns."""

    levels: Array  # per categorical column, how many there are
    mismatch_weights: Array  # per categorical column, its entropy weight times the user's weight
    category_weights: Array  # the user's weights
    number_weights: Array  # the user's weights, which the numbers are already multiplied by
    # Per numeric column, what a gap becomes. Under `robust`, no real value equals it.
    gap_marks: Array | None = None
    # Per numeric column, its feature. A place, a vector or a cyclic number has several columns,
    # which share one scale and mean nothing alone.
    blocks: Array | None = None
    names: tuple[str, ...] = ()  # for notes: the feature of each column, numbers first

    def exact(self, numbers: Array, codes: Array) -> "udfs.distance.ExactRows":
        return udfs.distance.ExactRows(numbers, codes, self.mismatch_weights)


@dataclass(frozen=True)
class Rows:
    """Distinct rows, in an order that depends on their values alone."""

    numbers: Array  # float64 [row, column], scaled
    codes: Array  # int32 [row, column], the commonest level first; -1 is a level never seen
    counts: Array  # float64; how many of the table's rows each stands for
    space: Space
    is_sample: bool = False

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def one_row(self) -> float:
        """The count of a row that has no copies. In a sample it also stands for unseen rows."""
        return float(self.counts.min()) if self.is_sample else 1.0

    @cached_property
    def evidence(self) -> Array:
        """The counts as observations: weights, and the repeats that a join makes, add none."""
        if len(self) <= _FEW_PATTERNS:
            return np.asarray(self.counts / min(self.counts.min(), 1.0))
        counts = relative_counts(self.counts)
        if counts.max() == 1 or self._repeats_by_chance(counts):
            return counts
        # Kish's effective size, without the few commonest rows, such as those that are all zeros.
        capped = np.minimum(counts, np.quantile(counts, 0.95))
        return np.asarray(counts * (capped.sum() / (capped @ capped)))

    def _repeats_by_chance(self, counts: Array) -> bool:
        """Whether the columns have so few values that separate observations come out equal."""
        some = slice(None, None, len(self) // _ROWS_TO_COUNT_VALUES + 1)
        values = [len(np.unique(each)) for each in (*self.numbers[some].T, *self.codes[some].T)]
        if 2 * max(values) > len(counts[some]):
            return False
        room = np.log(values).sum() - np.log(len(self))  # possible rows over distinct rows
        is_many_single = np.mean(counts == 1) > _SINGLE_SHARE
        return bool(room < np.log(2) or (is_many_single and room < 2 * np.log(len(self))))

    def evidence_sample(self, most: int, random: np.random.Generator) -> Self:
        """A sample whose counts say how much was seen, up to `most`, and not what it stands for."""
        chosen, counts = priority_sample(self.evidence, most, random)
        return replace(self.take(chosen), counts=counts * min(most / counts.sum(), 1))

    @property
    def copies(self) -> Array:
        """Per row, how many others equal it."""
        return self.counts - self.one_row

    @property
    def exact(self) -> "udfs.distance.ExactRows":
        return self.space.exact(self.numbers, self.codes)

    def take(self, chosen: Array) -> Self:
        return replace(
            self, numbers=self.numbers[chosen], codes=self.codes[chosen], counts=self.counts[chosen]
        )

    def subsample(self, most: int, random: np.random.Generator) -> Self:
        """At most `most` of the rows, with counts that stand for all of them."""
        if len(self) <= most:
            return self
        chosen, counts = priority_sample(self.counts, most, random)
        return replace(self.take(chosen), counts=counts, is_sample=True)

    def index(self) -> "udfs.strips.Index":
        return udfs.strips.build_index(self.numbers, self.codes, self.space.mismatch_weights)


def relative_counts(counts: Array) -> Array:
    """In units of the least, and the same whether weights are in cents or in euros."""
    ratios = counts / counts.min()
    whole = np.rint(ratios)
    return np.asarray(np.where(abs(ratios - whole) <= _ROUNDING * ratios, whole, ratios))


def priority_sample(
    counts: Array, most: int, random: np.random.Generator, importance: Array | float = 1.0
) -> tuple[Array, Array]:
    """The places of at most `most` rows, drawn by count times importance, and unbiased counts."""
    if len(counts) <= most:
        return np.arange(len(counts)), counts.copy()
    priority = counts * importance / (1 - random.random(len(counts)))
    threshold = np.partition(priority, -most - 1)[-most - 1]
    chosen = np.flatnonzero(priority > threshold)
    return chosen, np.maximum(counts, threshold / importance)[chosen]


def value_order(numbers: Array, codes: Array) -> tuple[Array, Array]:
    """The rows sorted by value, and where in that order each distinct row starts."""
    bits = numbers.view(np.int64)
    rising = bits ^ ((bits >> 63) | np.int64(-(2**63)))
    row_bytes = np.hstack([rising.astype(">i8").view(np.uint8), codes.astype(">i4").view(np.uint8)])
    sortable = row_bytes.view(f"V{row_bytes.shape[1]}").ravel()
    order = np.argsort(sortable)
    in_order = sortable[order]
    return order, np.flatnonzero(np.r_[True, in_order[1:] != in_order[:-1]])


def collapse(numbers: Array, codes: Array, counts: Array, space: Space) -> Rows:
    """Merge equal rows and sort them by value."""
    order, starts = value_order(numbers, codes)
    first = order[starts]
    return Rows(numbers[first], codes[first], np.add.reduceat(counts[order], starts), space)


def quantiles(values: Array, counts: Array, fractions: Array | float) -> Array:
    """`np.quantile` of the values, each repeated `counts` times."""
    if (counts == counts[0]).all() and counts[0] == 1:
        return np.asarray(2 * np.quantile(values / 2, fractions))
    order = np.argsort(values)
    return sorted_quantiles(values[order], np.cumsum(counts[order]), fractions, counts.sum())


def sorted_quantiles(
    values: Array, running_counts: Array, fractions: Array | float, total: float
) -> Array:
    """Quantiles among `total` values, of which these are the least, in order."""
    place = np.asarray(fractions) * max(total - 1, 0)
    below = np.floor(place)
    found = np.searchsorted(running_counts, [below, below + 1], side="right")
    lower, upper = values[np.minimum(found, len(values) - 1)] / 2  # halves cannot overflow
    return np.asarray(2 * (lower + (place - below) * (upper - lower)))


def cross_table(first: Array, second: Array, counts: Array, shape: tuple[int, int]) -> Array:
    cells = first.astype(np.int64) * shape[1] + second
    return np.bincount(cells, counts, shape[0] * shape[1]).reshape(shape)
