"""CBE's local search: rows move to where they add least to g - reward * sum(ln size)."""

import math

from .coded import Coded, Costs, Moments
from .compiling import Array, inlined, kernel
from .moments import add_row, mean_and_variance
from .pricing import price_row

# A cluster is priced again once this share of it has come or gone. Pricing visits every cell,
# so doing it after each move would be ruinous for a column of thousands of levels.
_STALE_SHARE = 0.02


@inlined
def _deviation_slope(variance: float, size: float, typical_square: float) -> float:
    """Growth of a standard deviation per unit of squared gap that one more row brings.

    It is the secant over a typical gap: the tangent is infinite where the variance is 0.
    """
    run = math.sqrt(variance) + math.sqrt(variance + typical_square / size)
    return 1.0 / (size * run) if run > 0 else 0.0


@kernel
def price_cluster(
    coded: Coded, moments: Moments, reward: float, cluster: int, costs: Costs
) -> None:
    """Write into `costs` what one more row would add to the objective in this cluster."""
    size = moments.sizes[cluster]
    base = -reward / size
    for column in range(len(coded.number_scales)):
        mean, variance = mean_and_variance(
            moments.sums[cluster, column], moments.squares[cluster, column], size
        )
        slope = _deviation_slope(variance, size, coded.variance[column])
        slope *= coded.number_scales[column]
        costs.means[cluster, column], costs.slopes[cluster, column] = mean, slope
        base -= slope * variance
    for cell in range(len(coded.cell_scales)):
        count = moments.cell_sums[cluster, cell]
        share, variance = mean_and_variance(count, count, size)
        slope = coded.cell_scales[cell] * _deviation_slope(variance, size, 1.0)
        # The base prices every dummy at 0; a row's own cell pays the difference to 1.
        base += slope * (share * share - variance)
        costs.cell_costs[cluster, cell] = slope * (1.0 - 2.0 * share)
    costs.base[cluster] = base


@kernel
def move_rows(
    coded: Coded,
    order: Array,
    reward: float,
    labels: Array,
    moments: Moments,
    costs: Costs,
    prices: Array,
    turnover: Array,
) -> int:
    """Offer a move to each row of `order`, and keep `labels`, `moments` and `costs` current.

    Returns the number of moves. No cluster is ever emptied.
    """
    moves = 0
    for position in range(len(order)):
        row = order[position]
        old, weight = labels[row], coded.counts[row]
        new = price_row(coded.numbers, coded.cells, row, costs, prices)
        # No count is below 1, so less than half a row left means none.
        if not prices[new] < prices[old] or moments.sizes[old] - weight < 0.5:
            continue
        labels[row] = new
        moves += 1
        for side in range(2):
            cluster = new if side else old
            add_row(coded, row, weight if side else -weight, moments, cluster)
            turnover[cluster] += weight
            if turnover[cluster] > _STALE_SHARE * moments.sizes[cluster]:
                price_cluster(coded, moments, reward, cluster, costs)
                turnover[cluster] = 0.0
    return moves
