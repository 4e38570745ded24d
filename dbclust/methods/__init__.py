"""The clustering methods. A new one is a module here, and an entry in METHODS."""

from .dpcm import DPCM

METHODS = {method.name: method for method in (DPCM,)}
