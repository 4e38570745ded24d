"""Pictures of a result. matplotlib is an extra, imported only here."""

from collections.abc import Callable
from io import BytesIO
from typing import Any

import numpy as np

from ...core.errors import DbclustError, listed
from ...core.rows import Array
from ...functions.explain.profile import profile
from ...methods.dpcm import declaration as dpcm
from ...methods.dpcm.centres import by_gamma
from ..result import Result
from .projection import project
from .wording import brief

try:
    from matplotlib import colormaps
    from matplotlib.figure import Figure
except ImportError:
    raise DbclustError(
        "Pictures need matplotlib. Install it with: pip install matplotlib"
    ) from None

_MAX_POINTS = 5_000
_MAX_GAMMAS = 50
_MAX_PROFILE_COLUMNS = 12
_MAX_PROFILE_CLUSTERS = 10
_MAX_LEGEND_ENTRIES = 12
_GREY = "#9aa3ad"
_AS_TEXT: dict[str, Any] = {"parse_math": False}  # a user's $ is a dollar sign


class Picture(Figure):
    """Shows in a notebook without pyplot."""

    def _repr_png_(self) -> bytes:
        image = BytesIO()
        self.savefig(image, format="png", dpi=110)
        return image.getvalue()


def _colours(ids: Array) -> Array:
    pairs = colormaps["tab20"](np.arange(20))
    return np.asarray(np.vstack([pairs[::2], pairs[1::2]])[ids % 20])


def _short(text: object, width: int) -> str:
    shown = "missing" if text is None else str(text)
    return shown if len(shown) <= width else shown[: width - 1] + "…"


def _mark_centres(axes: Any, x: Array, y: Array, ids: Array) -> None:
    axes.scatter(x, y, 70, _colours(ids), edgecolors="black", linewidths=0.7, zorder=3)
    for at in range(len(ids)) if len(ids) <= _MAX_LEGEND_ENTRIES else ():
        axes.annotate(ids[at], (x[at], y[at]), xytext=(7, 3), textcoords="offset points")
    axes.margins(0.08)


def _decision(axes: Any, result: Result) -> None:
    arrays = result.model.arrays
    graph, centres = dpcm.stored_graph(arrays), arrays["centres"]
    some = np.arange(0, len(graph.delta), len(graph.delta) // _MAX_POINTS + 1)
    shown = np.union1d(some, np.argsort(-graph.delta)[: _MAX_POINTS // 5])
    axes.scatter(graph.density[shown], graph.delta[shown], 9, _GREY, linewidths=0)
    _mark_centres(axes, graph.density[centres], graph.delta[centres], result.model.ids)
    axes.set(
        title="Decision graph", xlabel="density (rho)", ylabel="distance to a denser row (delta)"
    )


def _gamma(axes: Any, result: Result) -> None:
    arrays = result.model.arrays
    graph = dpcm.stored_graph(arrays)
    order = by_gamma(graph, max(_MAX_GAMMAS, 2 * result.k))
    gamma, ranks = (graph.density * graph.delta)[order], np.arange(1, len(order) + 1)
    axes.plot(ranks, gamma, ".-", color=_GREY, linewidth=0.8)
    is_centre = np.isin(order, arrays["centres"])
    ids = result.model.ids[arrays["labels"][order[is_centre]]]
    _mark_centres(axes, ranks[is_centre], gamma[is_centre], ids)
    axes.set(title="Ordered gamma", xlabel="rank", ylabel="gamma = rho * delta")


def _profile(axes: Any, result: Result) -> None:
    cells = {(each["cluster"], each["column_name"]): each for each in profile(result.labelled)}
    ids = result.labelled.ids[:_MAX_PROFILE_CLUSTERS].tolist()
    strongest = sorted(cells, key=lambda cell: -cells[cell]["importance"])
    names = list(dict.fromkeys(name for _, name in strongest))[:_MAX_PROFILE_COLUMNS]
    importance = np.array([[cells[at, name]["importance"] for at in ids] for name in names])
    image = axes.imshow(importance, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for (row, place), value in np.ndenumerate(importance):
        text = _short(brief(cells[ids[place], names[row]]["typical"]), 60 // max(len(ids), 4))
        colour = "white" if value > 0.55 else "black"
        axes.text(place, row, text, ha="center", va="center", color=colour, fontsize=8, **_AS_TEXT)
    axes.set_xticks(range(len(ids)), ids)
    axes.set_yticks(range(len(names)), [_short(name, 22) for name in names], **_AS_TEXT)
    axes.set(title="Typical values", xlabel="cluster")
    axes.figure.colorbar(image, ax=axes, label="importance", fraction=0.04)


def _map(axes: Any, result: Result) -> None:
    labelled, names = result.labelled, dict(zip(result.model.ids, result.model.names, strict=True))
    shown = np.random.default_rng(0).permutation(len(labelled.labels))[:_MAX_POINTS]
    (x, y), (across, up) = project(labelled, shown)
    axes.scatter(x, y, 10, _colours(labelled.ids[labelled.labels[shown]]), alpha=0.7, linewidths=0)
    if result.k <= _MAX_LEGEND_ENTRIES:
        for at, colour in zip(labelled.ids, _colours(labelled.ids), strict=True):
            axes.scatter([], [], 30, [colour], label=f"{at} {_short(names[at] or '', 18)}")
        legend = axes.legend(
            title="cluster", frameon=False, loc="center left", bbox_to_anchor=(1, 0.5)
        )
        for text in legend.get_texts():
            text.set(**_AS_TEXT)
    axes.set_title("Map of the rows")
    axes.set_xlabel(_short(across, 60), **_AS_TEXT)
    axes.set_ylabel(_short(up, 50), **_AS_TEXT)


def draw(result: Result, kind: str | None) -> Picture:
    panels: dict[str, Callable[[Any, Result], None]] = {"profile": _profile, "map": _map}
    if result.model.method is dpcm.DPCM:
        panels = {"decision": _decision, "gamma": _gamma} | panels
    if kind is not None and kind not in panels:
        raise DbclustError(
            f"A {result.method} result has no {kind!r} plot. Choose from {listed(panels)}."
        )
    chosen = [panels[kind]] if kind else list(panels.values())
    columns, rows = min(len(chosen), 2), (len(chosen) + 1) // 2
    figure = Picture(figsize=(6 * columns, 4.2 * rows))
    figure.set_layout_engine("constrained", hspace=0.08, wspace=0.05)
    for at, panel in enumerate(chosen, 1):
        axes = figure.add_subplot(rows, columns, at)
        axes.spines[["top", "right"]].set_visible(False)
        panel(axes, result)
    return figure
