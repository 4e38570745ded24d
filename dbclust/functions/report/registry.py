"""The functions of this folder."""

from ...pipeline.calls import Function

REPORTING: tuple[Function, ...] = ()
