"""A column's distribution in each cluster and in the whole table, in few enough bins to draw."""

from typing import NamedTuple

import numpy as np

from ...core.binning import bins_of, quantile_edges
from ...core.rows import Array, cross_table
from .attributes import Levels, Numbers, Tags, heaviest, places_among
from .cuts import round_limit
from .labelled import LabelledRows
from .wording import MISSING, brief_values, level_text

_MAX_BINS = 12
_MAX_LEVELS = 8
_TAIL = 0.01  # of the rows, at each end: these go into the outer bins
_CROWDED = 0.5  # if equal steps put more of the rows into one bin, steps follow the quantiles
_OTHER = "other"


class Distribution(NamedTuple):
    bins: list[str]  # 'other' and 'missing' come last
    shares: Array  # [cluster, bin]; those of tags need not add up to 1
    overall: Array  # [bin]
    is_ordered: bool


def distribution(labelled: LabelledRows, name: str) -> Distribution | None:
    """None for a vector or a place."""
    on = next(each for each in labelled.attributes if each.name == name)
    rows: Array | slice = slice(None)
    if isinstance(on, Numbers):
        texts, bins = _number_bins(on, labelled.rows.counts)
        texts, bins = [*texts, MISSING], np.where(np.isnan(on.values), len(texts), bins)
    elif isinstance(on, Levels | Tags):
        rows = on.rows if isinstance(on, Tags) else rows
        codes = heaviest(on.codes, labelled.members.balanced[rows], _MAX_LEVELS).tolist()
        codes.sort(key=lambda code: on.category.text(code) is None)
        texts, bins = (
            [*(level_text(on.category, code) for code in codes), _OTHER],
            places_among(on, np.array(codes, int), len(codes)),
        )
    else:
        return None
    shape = (len(labelled.ids), len(texts))
    table = cross_table(labelled.labels[rows], bins, labelled.rows.counts[rows], shape)
    shown = len(texts) - (isinstance(on, Tags) or not table[:, -1].any())
    table, sizes = table[:, :shown], labelled.sizes
    overall = table.sum(axis=0) / sizes.sum()
    return Distribution(texts[:shown], table / sizes[:, None], overall, isinstance(on, Numbers))


def _number_bins(on: Numbers, counts: Array) -> tuple[list[str], Array]:
    distinct = on.distinct
    if len(distinct) <= _MAX_BINS or (on.levels and len(distinct) <= 2 * _MAX_BINS):
        return brief_values(on, *distinct), bins_of(distinct, on.values)
    starts = _starts(on, counts)
    texts = brief_values(on, *starts)
    ends = brief_values(on, *(starts[1:] - 1)) if on.are_whole or on.levels else texts[1:]
    middle = [
        low if low == high else f"{low} to {high}" for low, high in zip(texts, ends, strict=False)
    ]
    bins = np.searchsorted(starts, on.values, "right")
    below, above = ("before", "later") if on.is_time else ("under", "more")
    return [f"{below} {texts[0]}", *middle, f"{texts[-1]} or {above}"], bins


def _starts(on: Numbers, counts: Array) -> Array:
    """Of all bins but the first: round numbers, in equal steps unless the column is skewed."""
    is_present, distinct = ~np.isnan(on.values), on.distinct
    values, counts = on.values[is_present], counts[is_present]
    low, high = quantile_edges(values, counts, round(1 / _TAIL))[[0, -1]].tolist()
    if low < high and np.isfinite(high - low):
        step = _round_step(on, (high - low) / (_MAX_BINS - 1))
        starts = np.arange(np.floor(low / step) + 1, np.floor(high / step) + 1) * step
        tally = np.bincount(np.searchsorted(starts, values, "right"), counts)
        if len(starts) and tally.max() <= _CROWDED * tally.sum():
            return starts
    edges = np.unique(np.r_[quantile_edges(values, counts, _MAX_BINS - 2), high])
    edges = edges[edges < distinct[-1]] if edges[0] < distinct[-1] else distinct[-2:-1]
    nexts = distinct[np.searchsorted(distinct, edges, "right")]
    room = np.maximum(nexts, edges + np.diff(np.r_[edges, edges[-1] + abs(edges[-1]) / 2]) / 3)
    return np.unique([round_limit(on, *pair) for pair in zip(edges, room, strict=True)])


def _round_step(on: Numbers, least: float) -> float:
    unit = next((each for each in on.units if each <= least), 1)
    power = unit * 10.0 ** np.floor(np.log10(least / unit))
    step = float(next(each * power for each in (1, 2, 5, 10) if each * power >= least))
    return max(step, 1.0) if on.are_whole or on.levels else step
