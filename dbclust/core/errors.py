"""The one exception that dbclust raises for input that it cannot use."""

from collections.abc import Iterable
from difflib import get_close_matches

_MAX_LISTED = 12


class DbclustError(ValueError):
    """The message names the cause and the fix."""


def listed(names: Iterable[object]) -> str:
    shown = [repr(name) for name in names]
    hidden = len(shown) - _MAX_LISTED
    return ", ".join(shown[:_MAX_LISTED]) + (f" and {hidden} more" if hidden > 0 else "")


def alternatives(name: str, known: Iterable[str]) -> str:
    """What to write instead of a name that is not known."""
    names = list(known)
    if close := get_close_matches(name, names, n=1):
        return f"Did you mean {close[0]!r}?"
    return f"Choose from {listed(names)}." if names else "There are none."
