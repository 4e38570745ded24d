"""Packages that dbclust works with, but does not need."""


def is_from(value: object, package: str) -> bool:
    """Whether a value's class, or one of its bases, is the package's, without importing that."""
    return any(kind.__module__.partition(".")[0] == package for kind in type(value).__mro__)
