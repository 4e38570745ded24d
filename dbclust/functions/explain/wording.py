"""Values and rules as people read them."""

import re
from math import floor, inf, log10

import numpy as np

from ...features.categories import Category
from .conditions import Among, Condition, Holds, Within

MISSING = "missing"


def brief(text: str | None, digits: int = 4) -> str:
    """A long fraction cut to four significant digits; any other value as it is."""
    if text is None:
        return MISSING
    if not re.fullmatch(r"-?\d+\.\d{2,}", text):
        return text
    whole = len(text.lstrip("-").partition(".")[0])
    return np.format_float_positional(float(text), max(digits, whole), fractional=False, trim="-")


def brief_pair(first: str | None, second: str | None) -> tuple[str, str]:
    """Both `brief`, but with as many digits as it takes to tell them apart."""
    for digits in range(4, 10):
        if (pair := (brief(first, digits), brief(second, digits)))[0] != pair[1]:
            return pair
    return brief(first), brief(second)


def percent(share: float) -> str:
    """Never 0% or 100%, unless it is that."""
    rest = min(share, 1 - share)
    places = 0 if not 1e-9 < rest < 0.095 else max(-floor(log10(rest)) - 2, 1)
    return f"{share:.{places}%}"


def either(texts: list[str], word: str = "or") -> str:
    return f"{', '.join(texts[:-1])} {word} {texts[-1]}" if len(texts) > 1 else "".join(texts)


def level_text(category: Category, code: int) -> str:
    text = category.text(code)
    return MISSING if text is None else text


def rule_wording(conditions: list[Condition]) -> str:
    return "; ".join(map(_wording, conditions)) or "any row"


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
        low, high = (on.text(each) if abs(each) < inf else "" for each in (start, end))
        if low and high:
            parts.append(f"from {low} to {'before' if on.is_time else 'under'} {high}")
        elif low:
            parts.append(f"{low} or {'later' if on.is_time else 'more'}")
        else:
            parts.append(
                f"{'before' if on.is_time else 'under'} {high}" if high else f"not {MISSING}"
            )
    return ", or ".join(parts + missing)
