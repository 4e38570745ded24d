"""The best mixture of k clusters, the best k, and the evidence that there are clusters at all."""

import numpy as np

from ..rows import Array
from ..work import Work
from .columns import Recoded
from .mixture import Estimate, improve, one_cluster, totals_of_labels
from .starts import Embeddings, starting_totals

MOST_CHOSEN = 40
_ALWAYS_TRIED = 8
_TRIES_PAST_THE_BEST = 3
_FEW_COLUMNS = 4
_THRIFT = 0.25  # the gain is divided by k to this power


def best_mixture(
    rows: Recoded, embeddings: Embeddings, k: int, seed: int, work: Work
) -> Estimate | None:
    """None if no start leads to k clusters that all hold rows."""
    starts = starting_totals(rows, embeddings, k, np.random.default_rng([seed, k]), work)
    found = list(work.map(lambda start: improve(rows, start, work), starts))
    if not any(each.is_full for each in found):
        found = [improve(rows, start, work, steps=1) for start in starts]
    full = (each for each in found if each.is_full)
    return max(full, key=lambda each: each.likelihood - each.overlap, default=None)


def choose_mixture(rows: Recoded, embeddings: Embeddings, seed: int, work: Work) -> Estimate | None:
    """Of two clusters or more, the number that gains most for its price and its overlap."""
    baseline = one_cluster(rows, work).likelihood
    best, best_worth, best_k = None, -np.inf, 1
    top_gain, top_k = -np.inf, 1
    for k in range(2, min(MOST_CHOSEN, len(rows.counts)) + 1):
        # With few columns many clusters can show only late, and looking on is cheap.
        furthest = top_k + 1 if len(rows.columns.weights) <= _FEW_COLUMNS else 0
        if k > max(_ALWAYS_TRIED, max(best_k, furthest) + _TRIES_PAST_THE_BEST):
            break
        found = best_mixture(rows, embeddings, k, seed, work)
        if found is None:
            continue
        gain = found.likelihood - baseline - _price(rows, k)
        worth = gain - found.overlap
        worth /= k**_THRIFT if worth > 0 else 1
        if gain > top_gain:
            top_gain, top_k = gain, k
        if worth > best_worth:
            best, best_worth, best_k = found, worth, k
    return best


def evidence(rows: Recoded, labels: Array, k: int, work: Work) -> float:
    """Nats a row over one cluster. Covariances are not shrunk, so correlation earns nothing."""
    clustered = improve(rows, totals_of_labels(rows, labels, k), work, shrinkage=0)
    gain = clustered.likelihood - one_cluster(rows, work, shrinkage=0).likelihood
    return gain - _price(rows, k)


def _price(rows: Recoded, k: int) -> float:
    """Per row: BIC's for means, and AIC's for the shares of levels."""
    shares = (rows.columns.recoding.cell_counts - 1).sum() + rows.columns.has_pile.sum()
    means = rows.columns.numeric_count * np.log(rows.total) / 2
    return float((k - 1) * (means + shares + 1) / rows.total)
