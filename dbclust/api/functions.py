"""The Python form of every function. Editors and type checkers read functions.pyi instead."""

from ..functions.registry import FUNCTIONS
from .signatures import python_form

globals().update({name: python_form(function) for name, function in FUNCTIONS.items()})
__all__ = list(FUNCTIONS)
