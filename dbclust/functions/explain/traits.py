"""How one column differs in each cluster: its figures, and a phrase that says it."""

from typing import NamedTuple

import numpy as np

from ...core.rows import Array, cross_table
from .attributes import Levels, Places, Tags, Vectors, heaviest, places_among
from .bins import Bins, Members
from .wording import level_text, percent

HIGHER, LOWER, SIMILAR = "higher", "lower", "similar"
LIKE_THE_REST = "like the other rows"

_LACK = 2.0  # what a cluster lacks is told only if it is this much more than what it has
_LEAST_LACK = 0.1  # of its rows: nobody misses a rarer level
_MOSTLY, _RARELY = 0.5, 0.15  # shares of a cluster's rows
_SAME_SHARE = 0.005  # shares that round to the same percent
_MAX_LEVELS = 1_000  # the commonest, counting every cluster alike: a rarer one sets none apart


class Trait(NamedTuple):
    summary: str
    statistic: str | None = None  # what `typical` and `overall` are
    typical: str | None = None
    overall: str | None = None
    typical_share: float | None = None
    direction: str | None = None
    effect: float | None = None  # from -1 to 1
    level: str | None = None
    level_share: float | None = None
    overall_level_share: float | None = None


def direction_of(gap: float, margin: float) -> str:
    return SIMILAR if abs(gap) <= margin else HIGHER if gap > 0 else LOWER


def share_phrase(what: str, share: float, overall: float) -> str:
    """Says whether the cluster has more of something, or lacks it."""
    if abs(share - overall) < 1e-9:
        return LIKE_THE_REST
    if share > overall:
        how = (
            "always"
            if share > 1 - 1e-9
            else "mostly"
            if share > _MOSTLY >= overall
            else "more often"
        )
    else:
        how = (
            "never"
            if not share
            else "rarely"
            if share < min(_RARELY, overall / 2)
            else "less often"
        )
    return f"{how} {what}: {percent(share)} (overall {percent(overall)})"


def telling(gaps: Array) -> int:
    """Of the excesses of a cluster's shares over the table's, the one to tell."""
    is_lack = -gaps.min() > max(_LACK * gaps.max(), _LEAST_LACK) or gaps.max() <= 0
    return int(gaps.argmin() if is_lack else gaps.argmax())


def level_traits(on: Levels | Tags, members: Members, is_outcome: bool) -> list[Trait]:
    rows = on.rows if isinstance(on, Tags) else slice(None)
    labels, counts, sizes = members.labels[rows], members.counts[rows], members.sizes
    codes = heaviest(on.codes, members.balanced[rows], _MAX_LEVELS)
    if not len(codes):
        return [Trait(LIKE_THE_REST)] * members.k
    places = places_among(on, codes, len(codes))
    table = cross_table(labels, places, counts, (members.k, len(codes) + 1))[:, :-1]
    inside, overall = table / sizes[:, None], table.sum(axis=0) / sizes.sum()
    outside = (table.sum(axis=0) - table) / np.maximum(sizes.sum() - sizes, 1e-300)[:, None]
    # An outcome of two values is told by its rarer one throughout, so that clusters compare.
    is_present = [on.category.text(code) is not None for code in codes[:3]]
    is_binary = is_outcome and len(codes) <= 3 and sum(is_present) == 2
    traits = []
    for own, others in zip(inside, outside, strict=True):
        at = int(np.where(is_present, overall, 2).argmin()) if is_binary else telling(own - overall)
        level, gap = level_text(on.category, codes[at]), (own - others)[at] * (members.k > 1)
        what = f"with {level}" if isinstance(on, Tags) else level
        trait = Trait(
            share_phrase(what, own[at], overall[at]),
            "commonest",
            on.category.text(codes[own.argmax()]) if own.any() else None,
            on.category.text(codes[overall.argmax()]),
            float(own.max()),
            direction_of(gap, _SAME_SHARE),
            float(gap),
            level,
            float(own[at]),
            float(overall[at]),
        )
        traits.append(trait)
    return traits


def vector_traits(on: Vectors, members: Members, bins: Bins) -> list[Trait]:
    own = bins.inside.diagonal()
    if not isinstance(on, Places):
        return [
            Trait(f"nearest to its own mean direction in {percent(each)} of rows") for each in own
        ]
    means = np.vstack([bins.marks, members.sizes @ bins.marks / members.sizes.sum()])
    *centres, overall = (
        f"{north:.4f}, {east:.4f}" for north, east in on.coder.unscaled(means).round(4) + 0.0
    )
    return [Trait(f"around {centre}", "centre", centre, overall) for centre in centres]
