"""Values and rules as people read them."""

import re
from math import inf

import numpy as np

from ...features.categories import Category
from .attributes import Numbers
from .conditions import Among, Condition, Holds, Within

MISSING = "missing"

_SMALL_COUNT = 20  # above it, "under 500" reads better than "499 or less"


def brief(text: str | None, digits: int = 4) -> str:
    """A number with its fraction cut to four significant digits; any other value as it is."""
    if text is None:
        return MISSING
    if re.fullmatch(r"-?\d{1,15}\.\d{2,}", text):
        whole = len(text.lstrip("-").partition(".")[0])
        text = np.format_float_positional(
            float(text), max(digits, whole), fractional=False, trim="-"
        )
    return _with_commas(text)


def _with_commas(text: str) -> str:
    """From 10,000 up, so that a year has none."""
    found = re.fullmatch(r"(-?[1-9]\d{4,40})(\.\d+)?", text)
    return f"{int(found[1]):,}{found[2] or ''}" if found else text


def brief_values(on: Numbers, *values: float) -> list[str]:
    """Each `brief`, but with as many digits as it takes to tell them apart."""
    texts = list(map(on.text, values))
    for digits in range(4, 10) if not on.levels else ():
        if len(set(found := [brief(each, digits) for each in texts])) == len(set(texts)):
            return found
    return texts


def percent(share: float) -> str:
    """Never 0% or 100%, unless it is that."""
    if 1e-9 < share < 0.001 or 0.999 < share < 1 - 1e-9:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.{int(1e-9 < share < 0.095 or 0.99 < share < 1 - 1e-9)}%}"


def either(texts: list[str], word: str = "or") -> str:
    return f"{', '.join(texts[:-1])} {word} {texts[-1]}" if len(texts) > 1 else "".join(texts)


def level_text(category: Category, code: int) -> str:
    text = category.text(code)
    return MISSING if text is None else text


def rule_wording(conditions: list[Condition]) -> str:
    parts = list(map(_wording, conditions))
    return (", and " if any(" or " in each for each in parts) else " and ").join(parts) or "any row"


def _wording(condition: Condition) -> str:
    if isinstance(condition, Within):
        return f"{condition.on.reading.name} is {_range_wording(condition)}"
    name, codes, is_negated = condition.on.name, sorted(condition.codes), condition.is_negated
    if isinstance(condition, Among) and is_negated:
        others = sorted(set(np.unique(condition.on.codes).tolist()) - condition.codes)
        codes, is_negated = (others, False) if 0 < len(others) <= len(codes) else (codes, True)
    texts = either([level_text(condition.on.category, code) for code in codes])
    if isinstance(condition, Holds):
        return f"{name} {'does not hold' if is_negated else 'holds'} {texts}"
    return f"{name} is {'not ' * is_negated}{texts}"


def _range_wording(condition: Within) -> str:
    on = condition.on
    missing = [MISSING] * (condition.with_missing and (on.has_missing or not condition.spans))
    if on.levels:
        return either([on.levels[at] for at in condition.places] + missing)
    parts = []
    for start, end in condition.arcs:
        if on.are_whole and (words := _whole_wording(on, start, end)):
            parts.append(words)
            continue
        low, high = (
            _with_commas(on.text(each)) if abs(each) < inf else "" for each in (start, end)
        )
        if low and high:
            parts.append(f"from {low} to {'before' if on.is_time else 'under'} {high}")
        elif low:
            parts.append(f"{low} or {'later' if on.is_time else 'more'}")
        else:
            parts.append(
                f"{'before' if on.is_time else 'under'} {high}" if high else f"not {MISSING}"
            )
    return " or ".join(parts + missing)


def _whole_wording(on: Numbers, start: float, end: float) -> str | None:
    """Says "0" and "1 to 3", where "under 1" and "from 1 to under 4" would puzzle."""
    inside = on.distinct[(on.distinct >= start) & (on.distinct < end)]
    if len(inside) == 1:
        return _with_commas(on.text(inside[0]))
    if not -inf < end <= _SMALL_COUNT or start > end:
        return None
    high = on.text(np.ceil(end) - 1)
    return f"{on.text(np.ceil(start))} to {high}" if start > -inf else f"{high} or less"
