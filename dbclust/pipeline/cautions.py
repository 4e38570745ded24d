"""Warnings about a partition that is of little use, whatever method made it."""

import numpy as np

from ..core.rows import Array
from .contrasts import Contrasts

_GIANT = 0.8
_CRUMB = 0.01
_CRUMB_OF_EVEN_SHARE = 0.25  # among hundreds of clusters, all are under 1%
_DECIDES = 0.9  # the share of a column's variation between the clusters
_CUT_IN_TWO = 0.7  # cutting a number at its median explains 3/4 of its ranks, and no more
_UNMOVED = 0.25
_MAX_LISTED = 5


def cautions(contrasts: Contrasts, shares: Array, ids: Array) -> list[str]:
    """`shares` are those of the final labels."""
    if len(ids) == 1:
        return []
    found = []
    if shares.max() >= _GIANT:
        found.append(
            f"one giant cluster: cluster {ids[shares.argmax()]} holds {_percent(shares.max())} "
            "of the rows"
        )
    crumbs = np.sort(ids[shares < min(_CRUMB, _CRUMB_OF_EVEN_SHARE / len(ids))]).tolist()
    if crumbs:
        found.append(f"tiny {_clusters(crumbs)} under 1% of the rows, which min_size can prevent")
    if name := _repeated_column(contrasts):
        found.append(
            f"the clusters only repeat the column {name}; exclude it, or group_by it, to see more"
        )
    return found


def _percent(share: float) -> str:
    return f"{np.floor(share * 1000) / 10:g}%"  # rounded down, so never 100%


def _clusters(ids: list[int]) -> str:
    if len(ids) == 1:
        return f"cluster: cluster {ids[0]} holds"
    more = f" and {len(ids) - _MAX_LISTED} more" if len(ids) > _MAX_LISTED else ""
    return f"clusters: clusters {', '.join(map(str, ids[:_MAX_LISTED]))}{more} each hold"


def _repeated_column(contrasts: Contrasts) -> str | None:
    explained = contrasts.explained
    if len(explained) < 2:
        return None
    *_, second, first = np.argsort(explained, kind="stable")
    feature = contrasts.encoding.features[first]
    if feature.kind == "category":
        # With more levels than clusters, the clusters are unions of levels.
        assert feature.code is not None
        table = contrasts.levels[feature.code][1] * contrasts.shares[:, None]
        errors, by_chance = 1 - table.max(axis=0).sum(), 1 - contrasts.shares.max()
        decides = explained[first] > _UNMOVED and errors < (1 - _DECIDES) * by_chance
    else:
        decides = feature.kind in ("number", "ordinal") and explained[first] > _CUT_IN_TWO
    return feature.name if decides and explained[second] < _UNMOVED else None
