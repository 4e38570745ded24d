"""What `autocluster` chose and why, in an analyst's words."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from .screening import Screen

CENTRES = "used k-means, because the table does not hold that many distinct profiles"
NO_STRUCTURE = (
    "no real cluster structure: the rows fit one group about as well, so these clusters are "
    "arbitrary slices"
)


def about_shape(chosen_k: int | None) -> list[str]:
    notes = ["followed chains of near neighbours, as straight borders would cut through dense rows"]
    if chosen_k:
        notes.append(f"chose k = {chosen_k}: no other clear gap divides the rows")
    return notes


def about_mixture(chosen_k: int | None) -> list[str]:
    notes = ["modelled each cluster as a profile of typical values (a latent-class mixture)"]
    if chosen_k:
        notes.append(f"chose k = {chosen_k}: the best balance of fit, overlap and simplicity")
    return notes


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
