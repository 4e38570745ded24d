"""Merging the parts of a weighted graph, each time the two whose normalised cut is greatest."""

import numpy as np

from .compiling import Array, inlined, kernel


def merge_parts(links: Array, faint: Array) -> tuple[Array, Array]:
    """Per step, the part that stays and the one that joins it; and the cut between them.

    Any two parts are also linked by the lesser of their `faint`, so that islands merge too.
    """
    count = len(links)
    pairs, cuts = np.empty((count - 1, 2), np.int64), np.empty(count - 1)
    joined = links + np.minimum.outer(faint, faint)
    _merge(joined, links.sum(axis=1), np.empty(count, np.int64), np.empty(count), pairs, cuts)
    return pairs, cuts


@inlined
def _find_partner(links: Array, volumes: Array, part: int, partners: Array, best: Array) -> None:
    best[part] = -1.0
    for other in range(len(volumes)):
        if other != part and volumes[other]:
            cut = links[part, other] * (1 / volumes[part] + 1 / volumes[other])
            if cut > best[part]:
                partners[part], best[part] = other, cut


@kernel
def _merge(
    links: Array, volumes: Array, partners: Array, best: Array, pairs: Array, cuts: Array
) -> None:
    for part in range(len(volumes)):
        _find_partner(links, volumes, part, partners, best)
    for step in range(len(cuts)):
        kept = 0
        for part in range(len(volumes)):
            if best[part] > best[kept]:
                kept = part
        gone = partners[kept]
        pairs[step, 0], pairs[step, 1], cuts[step] = kept, gone, best[kept]
        volumes[kept] += volumes[gone]
        volumes[gone], best[gone] = 0.0, -2.0
        for other in range(len(volumes)):
            links[kept, other] += links[gone, other]
            links[other, kept] = links[kept, other]
        # The merged part looks at every other again, so no greater cut can go unseen.
        for part in range(len(volumes)):
            if volumes[part] and (part == kept or partners[part] == kept or partners[part] == gone):
                _find_partner(links, volumes, part, partners, best)
