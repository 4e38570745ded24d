"""Pictures of a fit."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from ...core.errors import DbclustError, listed
from ...core.rows import Array
from ...functions.explain.distributions import distribution
from ...functions.explain.labelled import LabelledRows
from ...functions.explain.profile import profile
from ...functions.report.colours import cluster_colour
from ...functions.report.comparison import Line, feature_lines
from ...functions.report.projection import project
from ...functions.report.scatter import badge_rows
from ...methods.dpcm.centres import by_gamma
from ...methods.dpcm.declaration import DPCM
from ...methods.dpcm.graph import DecisionGraph
from ...methods.dpcm.stored import stored_graph
from ...models.segmentation import Segmentation
from .canvas import GREY, Axes, Picture, line_count, new_picture, to_rgb, wrapped

_MAX_POINTS = 5_000
_MAX_GAMMAS = 50
_MAX_LABELLED = 40  # above this, clusters are drawn without their numbers, names and values
_CELL_LETTERS = 11  # a date fits
_LINE_INCHES = 0.17  # of small text


class Panel(NamedTuple):
    draw: Callable[[Axes], None]
    width: float  # in inches
    height: float


def _colours(ids: Array) -> list[str]:
    return [cluster_colour(each) for each in ids.tolist()]


def _mark(axes: Any, x: Array, y: Array, ids: Array) -> None:
    """A disc for each cluster, with its number."""
    is_labelled = len(ids) <= _MAX_LABELLED
    axes.scatter(x, y, 190 if is_labelled else 40, _colours(ids), edgecolors="white", zorder=3)
    for at in range(len(ids) * is_labelled):
        style = {"ha": "center", "va": "center_baseline", "fontsize": 8, "fontweight": "bold"}
        axes.text(x[at], y[at], ids[at], color="white", **style)
    axes.margins(0.08)


def _decision(fit: Segmentation, graph: DecisionGraph, axes: Axes) -> None:
    centres = fit.arrays["centres"]
    some = np.arange(0, len(graph.delta), len(graph.delta) // _MAX_POINTS + 1)
    shown = np.union1d(some, np.argsort(-graph.delta)[: _MAX_POINTS // 5])
    axes.scatter(graph.density[shown], graph.delta[shown], 9, GREY, linewidths=0)
    _mark(axes, graph.density[centres], graph.delta[centres], fit.ids)
    axes.set(
        title="Decision graph", xlabel="density (rho)", ylabel="distance to a denser row (delta)"
    )


def _gamma(fit: Segmentation, graph: DecisionGraph, axes: Axes) -> None:
    order = by_gamma(graph, max(_MAX_GAMMAS, 2 * fit.k))
    gamma, ranks = (graph.density * graph.delta)[order], np.arange(1, len(order) + 1)
    axes.plot(ranks, gamma, ".-", color=GREY, linewidth=0.8)
    is_centre = np.isin(order, fit.arrays["centres"])
    ids = fit.ids[fit.arrays["labels"][order[is_centre]]]
    _mark(axes, ranks[is_centre], gamma[is_centre], ids)
    axes.set(title="Ordered gamma", xlabel="rank", ylabel="gamma = rho * delta", xscale="log")
    axes.xaxis.set_major_formatter("{x:g}")


def _profile(labelled: LabelledRows) -> Panel:
    ids = labelled.ids.tolist()
    lines = list(feature_lines(labelled, profile(labelled), cache(partial(distribution, labelled))))
    names = [wrapped(f"{line.column} {line.statistic}", 36) for line in lines]
    texts = [[wrapped(text, _CELL_LETTERS) for text in _texts(line, ids)] for line in lines]
    tallest = max(map(line_count, [*names, *(text for row in texts for text in row)]), default=1)

    def draw(axes: Axes) -> None:
        if not lines:
            axes.set_title("Vectors have no typical values to compare")
            axes.set_axis_off()
            return
        colours = [[*(_tint(line, each) for each in ids), to_rgb("white")] for line in lines]
        axes.imshow(np.reshape(colours, (-1, len(ids) + 1, 3)), aspect="auto", interpolation="none")
        if len(ids) <= _MAX_LABELLED:
            for (row, place), text in np.ndenumerate(np.array(texts, object)):
                axes.text(place, row, text, ha="center", va="center", fontsize=8)
        step = len(ids) // _MAX_LABELLED + 1
        places = range(len(ids) % step, len(ids) + 1, step)
        axes.set_xticks(places, [str([*ids, "all"][at]) for at in places])
        axes.set_yticks(range(len(lines)), names, fontsize=9)
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        axes.set(title="Clusters against all rows: orange is higher, blue lower", xlabel="cluster")

    width = 3.4 + 0.8 * (min(len(ids), _MAX_LABELLED) + 1)
    return Panel(draw, max(width, 8), 1.2 + len(lines) * (0.12 + _LINE_INCHES * tallest))


def _texts(line: Line, ids: list[int]) -> list[str]:
    return [*(line.cells[each].text for each in ids), line.overall]


def _tint(line: Line, cluster: int) -> tuple[float, float, float]:
    cell = line.cells[cluster]
    return to_rgb(cell.colour if cell.direction else "#f5f7f9")


def _map(labelled: LabelledRows) -> Panel:
    ids = labelled.ids
    names = [wrapped(f"{at}  {name}", 46) for at, name in zip(ids, labelled.names, strict=True)]
    names = names if len(ids) <= _MAX_LABELLED else []

    def draw(axes: Axes) -> None:
        points, labels, (across, up), kept = project(labelled, _MAX_POINTS)
        mixed = np.random.default_rng(0).permutation(len(labels))  # so that no cluster lies on top
        x, y = points[mixed].T
        axes.scatter(x, y, 10, _colours(ids[labels[mixed]]), alpha=0.6, linewidths=0)
        middles = points[badge_rows(points, ids[labels], ids.tolist())]
        _mark(axes, middles[:, 0], middles[:, 1], ids)
        axes.set(title="Map of the rows", xlabel=wrapped(across, 60), ylabel=wrapped(up, 45))
        if kept is not None:
            axes.set(xticks=[], yticks=[], title=f"Map of the rows ({kept:.0%} of their variance)")
        if names:
            keys = [axes.scatter([], [], 30, colour) for colour in _colours(ids)]
            axes.legend(
                keys, names, frameon=False, fontsize=9, loc="center left", bbox_to_anchor=(1, 0.5)
            )

    legend = sum(0.07 + _LINE_INCHES * line_count(name) for name in names)
    return Panel(draw, 10, max(5, 1 + legend))


def draw(fit: Segmentation, labelled: LabelledRows, kind: str | None) -> Picture:
    graph = cache(partial(stored_graph, fit.arrays))
    makers: dict[str, Callable[[], Panel]] = {
        "decision": lambda: Panel(partial(_decision, fit, graph()), 5.5, 4),
        "gamma": lambda: Panel(partial(_gamma, fit, graph()), 5.5, 4),
        "profile": lambda: _profile(labelled),
        "map": lambda: _map(labelled),
    }
    layout = [["decision", "gamma"]] * (fit.method is DPCM) + [["profile"], ["map"]]
    kinds = [name for row in layout for name in row]
    if kind is not None and kind not in kinds:
        raise DbclustError(
            f"A {fit.method.name} result has no {kind!r} plot. Choose from {listed(kinds)}."
        )
    rows = [[makers[name]() for name in row] for row in ([[kind]] if kind else layout)]
    heights = [row[0].height for row in rows]
    width = max(sum(panel.width for panel in row) for row in rows)
    with new_picture(width, sum(heights)) as picture:
        strips = picture.subfigures(len(rows), squeeze=False, height_ratios=heights)
        for strip, row in zip(strips.ravel(), rows, strict=True):
            for at, panel in enumerate(row, 1):
                panel.draw(strip.add_subplot(1, len(row), at))
    return picture
