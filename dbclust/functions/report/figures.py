"""Numbers as the page prints them."""

import math
import re

from ..explain.profile import Record
from ..explain.wording import MISSING, brief, percent

_MAX_DECIMALS = 6
_MAX_PLAIN = 1e15  # above this, a double no longer holds every digit


def figure(text: str | None) -> str:
    """Four digits or the whole part. Commas start at five digits, so that a year has none."""
    if place := re.fullmatch(r"(-?\d+\.\d+), (-?\d+\.\d+)", text or ""):
        return ", ".join(f"{float(each):.2f}" for each in place.groups())  # to a kilometre
    text = brief(text)
    return f"{float(text):,.0f}" if re.fullmatch(r"-?[1-9]\d{4,14}(\.\d+)?", text) else text


def means(records: list[Record]) -> list[str]:
    """Of one column's records, each cluster's mean or rate and last the overall one.

    All get the same decimals: enough for three digits, and for two of their differences.
    """
    values = [*(each["mean"] for each in records), records[0]["overall_mean"]]
    if records[0]["is_rate"]:
        return [MISSING if each is None else percent(each) for each in values]
    known = [each for each in values if each is not None]
    size = max(map(abs, known))
    spread = max(max(known) - min(known), size / 10_000)
    decimals = max(2 - _exponent(size), 1 - _exponent(spread), 0) if size else 0
    style = f"z{',' * (size >= 10_000)}.{decimals}f"
    style = style if size < _MAX_PLAIN and decimals <= _MAX_DECIMALS else ".4g"
    return [MISSING if each is None else format(each, style) for each in values]


def _exponent(value: float) -> int:
    return math.floor(math.log10(min(value, _MAX_PLAIN)))
