"""Values as people read them."""

import re


def brief(text: str | None) -> str:
    """A long fraction cut to four significant digits; any other value as it is."""
    if text is None:
        return "missing"
    if not re.fullmatch(r"-?\d+\.\d{3,}", text):
        return text
    number = float(text)
    return f"{number:.0f}" if abs(number) >= 1000 else f"{number:.4g}"
