"""The functions of this folder."""

from ...pipeline.calls import Function

SCORING: tuple[Function, ...] = ()
