"""What the search chose and why, in an analyst's words."""

from collections.abc import Iterator

import numpy as np

from ...core.errors import listed
from ...core.rows import Array
from .preparation import Prepared
from .search import Verdict

WARNINGS = {
    Verdict.GROUPS: [],
    Verdict.OVERLAP: [
        "the segments are a convenient division: some run into one another, with no gap between"
    ],
    Verdict.CLOUD: [
        "no real cluster structure: the rows form one cloud, and the segments are only a "
        "convenient division of it"
    ],
}
CENTRES = "used k-means, because the table does not hold that many distinct profiles"
MIXTURE = "drew the borders by each cluster's typical values (a latent-class mixture)"
SHAPES = "drew curved borders by near neighbours, as flat ones would cut through the clusters"
_MAX_NAMED = 6


def about_k(k: int, is_natural: bool) -> str:
    reason = (
        "no other clear gap divides the rows"
        if is_natural
        else "a convenient division into a handful of usable sizes"
    )
    return f"chose k = {k}: {reason}"


def about_columns(prepared: Prepared, names: tuple[str, ...]) -> Iterator[str]:
    screen, curves = prepared.screen, prepared.rows.columns.curves
    is_left_out = ~prepared.is_used & ~screen.is_surplus
    bent = [column for column, curve in curves.items() if curve.is_bent]
    for columns, note in (
        (is_left_out & ~screen.has_signal, "left out {}: unrelated to every other column"),
        (
            screen.is_copy & screen.has_signal,
            "counted {} once with the columns that say the same",
        ),
        (screen.is_surplus, "left out {}: least related to the rest of a very wide table"),
        (np.isin(np.arange(len(is_left_out)), bent), "compressed the long tail of {}"),
    ):
        if names and columns.any():
            yield note.format(_some(np.array(names, object)[columns]))


def _some(names: Array) -> str:
    distinct = sorted(set(names))
    hidden = len(distinct) - _MAX_NAMED
    return listed(distinct[:_MAX_NAMED]) + (f" and {hidden:,} more" if hidden > 0 else "")
