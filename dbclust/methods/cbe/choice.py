"""Choosing one partition, from the front or beside it, by the length of its code."""

from typing import NamedTuple

import numpy as np

from ...udfs.coded import Coded, Costs
from ..maxent.mixture import Code, Coder
from ..maxent.partitions import cheapest, moments_of, partition
from .objectives import Individual, covers, evaluate
from .polish import balances, marginal_costs

_RULES_TRIED = 16


class Candidate(NamedTuple):
    individual: Individual
    length: float  # of the sample's code, in nats
    on_front: bool


def choose(
    coded: Coded, coder: Coder, k: int, front: list[Individual], rivals: list[Code]
) -> tuple[list[Candidate], Candidate, Costs]:
    """All candidates by rising entropy, the one of shortest code, and the costs that follow it."""

    def judged(point: Individual) -> Candidate:
        length, _ = coder.share(coder.costs(moments_of(coded, point.labels, k)))
        return Candidate(point, length, True)

    candidates = list(coder.work.map(judged, front))
    best = min(candidates, key=lambda each: each.length)
    rival = min(rivals, key=lambda each: each.length, default=None)
    if rival is None:
        return candidates, best, _closest_rule(coded, coder, best.individual, k)
    # The partition is then the rule's own, so that the model needs no row as an exception.
    is_beside = rival.length < best.length
    costs = rival.costs if is_beside else _closest_rule(coded, coder, best.individual, k)
    (found,) = evaluate(coded, partition(coded, costs, coder.work)[None], k)
    # It may well equal a point of the front, or improve on it.
    candidates = [each for each in candidates if not covers(found, each.individual)]
    candidates = [each for each in candidates if is_beside or each is not best]
    is_dominated = any(covers(each.individual, found) for each in candidates)
    best = Candidate(found, min(rival.length, best.length), not is_dominated)
    return sorted([*candidates, best], key=lambda each: each.individual.entropy), best, costs


def _closest_rule(coded: Coded, coder: Coder, point: Individual, k: int) -> Costs:
    """Marginal costs at the balance that leaves the fewest rows as exceptions."""
    moments = moments_of(coded, point.labels, k)

    def tried(balance: float) -> tuple[int, Costs]:
        _, costs = marginal_costs(coded, moments, balance)
        labels, _ = cheapest(coded.numbers, coded.cells, costs, coder.work)
        return int(np.count_nonzero(labels != point.labels)), costs

    return min(coder.work.map(tried, balances(_RULES_TRIED)), key=lambda each: each[0])[1]
