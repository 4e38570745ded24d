"""The best mixture of k clusters, the best k, and the evidence that there are clusters at all."""

from dataclasses import dataclass

import numpy as np

from ...core.work import Work
from .columns import Recoded
from .mixture import Estimate, improve, one_cluster, totals_of_labels
from .starts import Embeddings, starting_totals

MAX_CHOSEN = 40
_ALWAYS_TRIED = 8
_TRIES_PAST_THE_BEST = 3
_FEW_COLUMNS = 4
_THRIFT = 0.25  # the gain is divided by k to this power
_MIN_EVIDENCE = 0.03  # nats a row; one cloud of skewed, correlated numbers reaches 0.02


@dataclass(frozen=True)
class Search:
    plain: Recoded
    rows: Recoded  # the same, with piles set apart
    embeddings: Embeddings
    seed: int
    work: Work

    def best_mixture(self, k: int) -> Estimate | None:
        """None if no start leads to k clusters that all hold rows."""
        rows, work, random = self.rows, self.work, np.random.default_rng([self.seed, k])
        starts = starting_totals(rows, self.embeddings, k, random, work)
        found = list(work.map(lambda start: improve(rows, start, work), starts))
        if not any(each.is_full for each in found):
            found = [improve(rows, start, work, steps=1) for start in starts]
        full = (each for each in found if each.is_full)
        return max(full, key=lambda each: each.likelihood - each.overlap, default=None)

    def choose_mixture(self) -> Estimate | None:
        """Of two clusters or more, the number that gains most for its price and its overlap."""
        baseline = one_cluster(self.rows, self.work).likelihood
        best, best_worth, best_k = None, -np.inf, 1
        top_gain, top_k = -np.inf, 1
        for k in range(2, min(MAX_CHOSEN, len(self.rows.counts)) + 1):
            # With few columns many clusters can show only late, and looking on is cheap.
            furthest = top_k + 1 if len(self.rows.columns.weights) <= _FEW_COLUMNS else 0
            if k > max(_ALWAYS_TRIED, max(best_k, furthest) + _TRIES_PAST_THE_BEST):
                break
            found = self.best_mixture(k)
            if found is None:
                continue
            gain = found.likelihood - baseline - _price(self.rows, k)
            worth = gain - found.overlap
            worth /= k**_THRIFT if worth > 0 else 1
            if gain > top_gain:
                top_gain, top_k = gain, k
            if worth > best_worth:
                best, best_worth, best_k = found, worth, k
        return best

    def is_evident(self, found: Estimate | None) -> bool:
        """Whether it beats one cluster. Both get full covariances, so correlation earns nothing."""
        if found is None:
            return False
        start = totals_of_labels(self.plain, found.labels(self.rows), found.k)
        clustered = improve(self.plain, start, self.work, shrinkage=0)
        gain = clustered.likelihood - one_cluster(self.plain, self.work, shrinkage=0).likelihood
        return gain - _price(self.plain, found.k) > _MIN_EVIDENCE


def _price(rows: Recoded, k: int) -> float:
    """Per row: BIC's for means, and AIC's for the shares of levels."""
    shares = (rows.columns.recoding.cell_counts - 1).sum() + rows.columns.has_pile.sum()
    means = rows.columns.numeric_count * np.log(rows.total) / 2
    return float((k - 1) * (means + shares + 1) / rows.total)
