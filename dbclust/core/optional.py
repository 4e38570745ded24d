"""Packages that dbclust works with, but does not need."""

from importlib import import_module
from typing import Any

from .errors import DbclustError


def is_from(value: object, package: str) -> bool:
    """Whether a value's class, or one of its bases, is the package's, without importing that."""
    return any(kind.__module__.partition(".")[0] == package for kind in type(value).__mro__)


def require(module: str, extra: str, purpose: str) -> Any:
    """The module, or an error that names the extra which installs it."""
    try:
        return import_module(module)
    except ImportError:
        raise DbclustError(
            f"{purpose} needs {module}. Install it with: pip install 'dbclust[{extra}]'"
        ) from None
