"""The evidence for each k."""

from typing import Any

import pyarrow as pa

from ...core.errors import DbclustError
from ...functions.report.colours import cluster_colour
from .canvas import GREY, Picture, line_count, new_picture, wrapped

_PANELS = {
    "explained": ("Explained", "look for where the gain levels off"),
    "silhouette": ("Silhouette", "higher is better separated"),
    "stability": ("Stability", "higher is found again in refits"),
    "smallest_share": ("Smallest cluster", "its share of the rows"),
}
_AS_PERCENT = ("explained", "smallest_share")
_MAX_TICKS = 16
_MAX_LEGEND_ENTRIES = 12


def draw_sweep(sweep: pa.Table) -> Picture:
    if not ({"k", "is_chosen", *_PANELS} <= set(sweep.column_names) and len(sweep)):
        raise DbclustError(
            "plot_sweep takes the rows that cluster_sweep returns, with all columns."
        )
    group_by = sweep.column_names[: sweep.column_names.index("k")]
    curves: dict[str, list[dict[str, Any]]] = {}
    for row in sweep.sort_by("k").to_pylist():
        curves.setdefault(", ".join(str(row[name]) for name in group_by), []).append(row)
    title = wrapped(_title(curves), 100)
    with new_picture(9.5, 6 + 0.2 * line_count(title)) as picture:
        picture.suptitle(title, fontsize=11)
        ks = sorted(set(sweep["k"].to_pylist()))
        panels = picture.subplots(2, 2).ravel()
        for axes, (column, (name, hint)) in zip(panels, _PANELS.items(), strict=True):
            for at, rows in enumerate(curves.values()):
                _curve(axes, rows, column, cluster_colour(at))
            axes.set_title(name, loc="left", fontsize=11, fontweight="bold")
            axes.set_title(hint, loc="right", fontsize=9, color="#566171")
            axes.margins(y=0.15)
            axes.set(xlabel="k", ylim=(min(axes.get_ylim()[0], 0), None))
            if len(ks) <= _MAX_TICKS:
                axes.set_xticks(ks)
            if column in _AS_PERCENT:
                axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
            axes.grid(axis="y", color=GREY, alpha=0.25)
        if 1 < len(curves) <= _MAX_LEGEND_ENTRIES:
            lines = panels[0].get_lines()[::2]
            labels = [wrapped(group, 24) for group in curves]
            picture.legend(lines, labels, loc="outside right center", frameon=False)
    return picture


def _curve(axes: Any, rows: list[dict[str, Any]], column: str, colour: str) -> None:
    chosen = [row for row in rows if row["is_chosen"]]
    for some, style in (
        (rows, {"marker": "."}),
        (chosen, {"marker": "o", "ms": 12, "mfc": "none"}),
    ):
        values = [float("nan") if row[column] is None else row[column] for row in some]
        axes.plot([row["k"] for row in some], values, color=colour, **style)


def _title(curves: dict[str, list[dict[str, Any]]]) -> str:
    if len(curves) > 1:
        return "A line for each group. A ring marks the k that the method chooses."
    [rows] = curves.values()
    chosen = [f"The method chooses k = {row['k']} (ringed)" for row in rows if row["is_chosen"]]
    return "; ".join([*chosen, *filter(None, [rows[0].get("notes")])]) or "Evidence for each k"
