"""What `autocluster` chose and why, in an analyst's words."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from .screening import Screen

SHAPE = "followed chains of near neighbours, because the clusters are curved or uneven in shape"
MIXTURE = "modelled each cluster as a profile of typical values (a latent-class mixture)"
CENTRES = "used k-means, because the table does not hold that many distinct profiles"
NO_STRUCTURE = (
    "no real cluster structure: the rows fit one group about as well, so these clusters are "
    "arbitrary slices"
)


def chosen_k(k: int, is_shape: bool) -> str:
    if is_shape:
        return f"chose k = {k}: any further cut would run through dense rows"
    return f"chose k = {k}: more clusters would add little or overlap, and fewer would fit worse"


def about_columns(screen: Screen) -> Iterator[str]:
    quiet = screen.is_used & ~screen.has_signal & screen.has_signal.any()
    for flags, note in (
        (screen.is_copy, "left out {} that another column repeats"),
        (screen.is_surplus, "left out the {} least related to the rest, as the table is very wide"),
        (quiet, "found no sign of clusters in {}"),
    ):
        if count := flags.sum():
            columns = "1 column" if count == 1 else f"{count:,} columns"
            yield f"{note.format(columns)} (see autocluster_signal)"


def signal_table(screen: Screen, names: list[str]) -> pa.Table:
    findings = np.select(
        [screen.is_copy, screen.is_surplus, screen.has_signal],
        ["copy", "surplus", "signal"],
        "noise",
    )
    return pa.table({"column_name": names, "finding": findings}).sort_by("column_name")
