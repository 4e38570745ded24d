"""Filling, clipping, scaling and a method's own curve, folded into one function of a value."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.rows import Array
from ...features.numbers import Number
from .dialect import at_most, case
from .forms import Amount, Mass
from .query import Query, total

_FAR = 1e30  # scaled values stop here, as in the kernels; PostgreSQL fails on an overflow
_LARGEST, _SMALLEST = 1e300, 1e-300
_LARGEST_LOGGED = 1e250  # leaves room for the division by a small unit
_ROUNDING_ULPS = 4  # lost on the way from a value to its scaled form and back
_LOG_ROUNDING = 1e-15  # ln(1 + x) in place of log1p(x)
_MAX_LISTED_PIECES = 32  # a longer CASE is slower than a search
_MAX_WAYS = 10  # of one step of the search


class Axis(NamedTuple):
    """How a column of the query becomes a column of `numbers`."""

    number: Number  # without a logarithm: the query has taken it
    gap_mark: float
    slack: float = 0.0  # by how much the query's value may differ from the fit's

    @classmethod
    def of(cls, number: Number) -> "Axis":
        if not number.log_unit:
            return cls(number, number.gap_mark)
        logarithm = Number(replace(number.reading, weight=1.0), 0, 1, log_unit=number.log_unit)
        fill, floor, ceiling = logarithm.scaled(np.r_[number.fill, number.floor, number.ceiling])
        plain = replace(number, fill=fill, floor=floor, ceiling=ceiling, log_unit=None)
        return cls(plain, number.gap_mark, _LOG_ROUNDING)

    @property
    def ends(self) -> tuple[float, float]:
        """Values beyond these are all alike."""
        with np.errstate(over="ignore"):
            low, high = self.number.unscaled(np.array([-_FAR, _FAR])).clip(-_LARGEST, _LARGEST)
        return max(low, self.number.floor), min(high, self.number.ceiling)

    def span(self, mass: float) -> tuple[float, float]:
        """The values that are scaled to `mass`, from the first up to the second."""
        number = self.number
        if mass == self.gap_mark and not self.slack:  # real values may lie within a few ulps
            low = high = number.fill
        else:
            around = mass + _ROUNDING_ULPS * math.ulp(mass) * np.array([-1, 1])
            low, high = number.unscaled(around).tolist()
            slack = self.slack + _ROUNDING_ULPS * math.ulp(max(abs(low), abs(number.offset)))
            low, high = low - slack, high + slack
        least, most = self.ends
        low, high = -math.inf if low <= least else low, math.inf if high >= most else high
        high = math.nextafter(high, math.inf)
        return 0.0 if abs(low) < _SMALLEST else low, _SMALLEST if abs(high) < _SMALLEST else high


class Pieces(NamedTuple):
    """Piece i runs up to edges[i], and there x becomes (x - anchor) * slope + height."""

    edges: Array
    lines: Array  # [piece, (anchor, slope, height)]
    at_gap: float


_ZERO = Pieces(np.empty(0), np.zeros((1, 3)), 0.0)


def pieces_of(axis: Axis, amount: Amount | Mass) -> Pieces:
    if isinstance(amount, Mass):
        lines = np.array([[0, 0, 0], [0, 0, 1], [0, 0, 0]], float)
        is_gap = amount.value == axis.gap_mark
        return _merged(Pieces(np.array(axis.span(amount.value)), lines, float(is_gap)))

    def height(scaled: Array) -> Array:
        return np.interp(scaled, *amount.curve) if amount.curve else scaled - amount.origin

    number, spans = axis.number, [axis.span(mass) for mass in amount.masses]
    bends = number.unscaled(amount.curve[0]) if amount.curve else np.empty(0)
    edges = np.unique(np.r_[axis.ends, number.knots, bends, np.ravel(spans)].clip(*axis.ends))
    starts, stops = np.r_[-np.inf, edges], np.r_[edges, np.inf]
    slopes = np.r_[0, np.diff(height(number.scaled(edges))) / np.diff(edges), 0]
    anchors = np.clip(number.fill, starts, stops)  # near most values, where least is rounded away
    lines = np.c_[anchors * (slopes != 0), slopes, height(number.scaled(anchors))]
    for low, high in spans:
        lines[(low <= starts) & (stops <= high)] = 0
    at_gap = 0.0 if axis.gap_mark in amount.masses else float(height(np.array(axis.gap_mark)))
    return _merged(Pieces(edges, lines, at_gap))


def _merged(pieces: Pieces) -> Pieces:
    """Without empty pieces, or edges between equal ones."""
    edges, lines = pieces.edges, pieces.lines
    lines = lines[np.r_[edges > -np.inf, True] & np.r_[True, edges < np.inf]]
    differs = (lines[1:] != lines[:-1]).any(axis=1)
    return Pieces(edges[np.isfinite(edges)][differs], lines[np.r_[True, differs]], pieces.at_gap)


def curve_sql(query: Query, subject: str, value: str, by_group: Mapping[int, Pieces]) -> str:
    """It is 0 in the other groups."""
    curves = [by_group.get(at, _ZERO) for at in range(query.group_count)]
    gap = f"{value} IS NULL", query.constant([each.at_gap for each in curves])
    if len(curves) > 1 or len(curves[0].lines) > _MAX_LISTED_PIECES:
        return query.dialect.double(case([gap], _searched(query, subject, value, curves)))
    number = query.dialect.number
    *lines, last = (
        _line(value, number(-anchor), number(slope), number(height))
        for anchor, slope, height in curves[0].lines
    )
    below = (f"{value} < {number(edge)}" for edge in curves[0].edges)
    return query.dialect.double(case([gap, *zip(below, lines, strict=True)], last))


def _line(value: str, shift: str, slope: str, height: str) -> str:
    shifted = value if shift == "0" else f"({total([value, shift])})"
    return height if slope == "0" else total([f"{shifted} * {slope}", height])


def _searched(query: Query, subject: str, value: str, curves: list[Pieces]) -> str:
    """The pieces of all groups stand in one table, and each step narrows down the row's place."""
    ways = _ways(max(len(each.lines) for each in curves))
    size = math.prod(ways)
    tables = [np.c_[np.r_[0, each.edges], each.lines] for each in curves]
    padded = np.array([each[np.arange(size).clip(max=len(each) - 1)] for each in tables])
    starts, anchors, slopes, heights = padded.reshape(-1, 4).T
    place = query.group
    for step, count in enumerate(ways):
        size //= count
        edges = starts[::size].reshape(-1, count).T[1:]
        below = (f"{value} < {query.pick(place or '', each)}" for each in edges)
        way = case([(test, str(at + 1)) for at, test in enumerate(below)], str(count))
        sql = f"{count} * ({place} - 1) + {way}" if place else way
        place = query.add(f"search_{step + 1}", subject, f"piece {step + 1}", sql)
    return _line(value, *(query.pick(place or "", each) for each in (-anchors, slopes, heights)))


def _ways(pieces: int) -> list[int]:
    """How many ways each step has, so that few places are padding."""
    ways = []
    for steps in range(math.ceil(math.log(pieces, _MAX_WAYS)), 0, -1):
        ways.append(math.ceil(pieces ** (1 / steps)))
        pieces = -(-pieces // ways[-1])
    return [each for each in ways if each > 1]


def logarithm_sql(query: Query, value: str, units: Mapping[int, float]) -> str:
    size = at_most(f"abs({value})", query.dialect.number(_LARGEST_LOGGED))
    return f"sign({value}) * ln(1 + {size} / {query.constant_of(units)})"
