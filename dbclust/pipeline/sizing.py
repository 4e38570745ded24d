"""`min_size`, for every method: fit again without the rows that pull a small cluster away."""

from dataclasses import dataclass

import numpy as np

from ..core.errors import DbclustError
from ..core.options import MIN_SIZE, K
from ..core.rows import Array, Rows
from ..core.settings import Settings
from ..core.work import Work
from ..methods.method import Method
from .fitting import Fitted, fit_prepared, with_k
from .preparing import Prepared

_FITS_PER_K = 8  # each removes every small cluster at once, so more rarely help
_MAX_SET_ASIDE = 0.4  # beyond this share, the fit would no longer be of the table
_HOPELESS = 0.5  # a cluster under this share of the least size is dissolved, not grown
_SLACK = 1 - 1e-9  # 0.1 of 600 rows is 60
_MARGIN = 1.05  # over the estimated size of a cluster that proved too small


@dataclass(frozen=True)
class LeastSize:
    """A share is of the weights, and a number is of rows."""

    asked: float
    raised_to: float = 0.0  # the share to demand of a sample that flattered a cluster

    @classmethod
    def of(cls, settings: Settings) -> "LeastSize | None":
        return cls(asked) if (asked := settings[MIN_SIZE]) else None

    def share(self, row_count: int) -> float:
        asked = self.asked if self.asked < 1 else self.asked / row_count
        return max(asked, self.raised_to) * _SLACK

    def most_clusters(self, row_count: int) -> int:
        return max(int(1 / self.share(row_count)), 1)

    def shares(self, prepared: Prepared) -> Array:
        """What each fitted row adds to its cluster."""
        counts = prepared.rows.counts if self.asked < 1 else prepared.copies
        return np.asarray(counts / counts.sum())

    def require_possible(self, k: int | None, row_count: int) -> None:
        if (k or 1) * self.share(row_count) > 1:
            wanted = f"{k} clusters" if k else "a cluster"
            raise DbclustError(
                f"{row_count:,} rows cannot make {wanted} of min_size {self.asked:g}. "
                f"Lower min_size{' or k' if k else ''}."
            )

    def raised(self, fitted: Fitted, sizes: Array, weights: Array) -> "LeastSize | None":
        """A stricter demand if the final labels of all rows miss this one; else None."""
        actual = weights / weights.sum() if self.asked < 1 else sizes
        is_small = actual < self.asked * _SLACK
        if fitted.k == 1 or not is_small.any():
            return None
        estimated = np.bincount(fitted.labels, self.shares(fitted.prepared), fitted.k)
        now = self.share(fitted.prepared.row_count)
        return LeastSize(self.asked, _MARGIN * max(estimated[is_small].max(), now))


def fit_large_enough(
    method: Method, prepared: Prepared, settings: Settings, least: LeastSize, work: Work
) -> tuple[Fitted, Rows]:
    """The fit, and the rows that it was made on. The other rows join the clusters that remain."""
    rows, shares, share = prepared.rows, least.shares(prepared), least.share(prepared.row_count)
    most, first_k = least.most_clusters(prepared.row_count), None
    while True:
        fitted, kept = fit_prepared(method, prepared, settings, work), np.ones(len(rows), bool)
        k, most_large = fitted.k, 0
        first_k = first_k or k
        for _ in range(_FITS_PER_K):
            sizes = np.bincount(fitted.labels, shares, fitted.k)
            if fitted.k == 1 or sizes.min() >= share:
                notes = _notes(first_k, fitted.k, float(shares[~kept].sum()))
                return fitted.noting(*notes), rows.take(kept)
            most_large = max(most_large, int((sizes >= share).sum()))
            kept = _without_small(rows, fitted.labels, kept, sizes / share)
            is_hopeless = (settings[K] or 1) > min(most, kept.sum())
            if is_hopeless or shares[~kept].sum() > _MAX_SET_ASIDE:
                break
            try:
                fitted = Fitted(
                    method, settings, prepared, method.fit(rows.take(kept), settings, work)
                )
            except DbclustError:  # too few rows are left, or too much alike
                break
        settings = with_k(settings, max(min(most, k - 1, (k + most_large) // 2), 1))


def _without_small(rows: Rows, labels: Array, kept: Array, fullness: Array) -> Array:
    """A cluster that nearly suffices loses only its outer half, so that it moves in and grows."""
    kept = kept & (fullness >= _HOPELESS)[labels]
    middle = np.average(rows.numbers, 0, rows.counts)
    for cluster in np.flatnonzero((fullness >= _HOPELESS) & (fullness < 1)):
        own = np.flatnonzero(kept & (labels == cluster))
        remoteness = np.linalg.norm(rows.numbers[own] - middle, axis=1)
        remoteness += (rows.codes[own] > 0) @ rows.space.mismatch_weights
        kept[own[np.argsort(remoteness, kind="stable")[len(own) // 2 :]]] = False
    return np.asarray(kept)


def _notes(first_k: int, k: int, set_aside: float) -> list[str]:
    notes = [f"lowered k from {first_k} to {k} to meet min_size"] * (k < first_k)
    if set_aside:
        notes.append(f"to meet min_size, {set_aside * 100:.2g}% of the rows did not shape the fit")
    return notes
