"""A `cached_property` with no lock. Python 3.11's has one for all instances of a class.

Fits that run side by side would take turns, and one that waits for a thread could wait for ever.
"""

import functools
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):  # noqa: N801
        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            value = vars(instance)[self.attrname] = self.func(instance)
            return value
