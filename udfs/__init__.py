"""numba kernels: arrays in, arrays out, a range of rows at a time.

Modules load on first use (`udfs.density`), so that importing dbclust does not import numba.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from . import border as border
    from . import density as density
    from . import dependence as dependence
    from . import distance as distance
    from . import encoding as encoding
    from . import genetic as genetic
    from . import grid as grid
    from . import histograms as histograms
    from . import lanes as lanes
    from . import local_search as local_search
    from . import lookup as lookup
    from . import merging as merging
    from . import mixture as mixture
    from . import moments as moments
    from . import nearest as nearest
    from . import pricing as pricing
    from . import prototypes as prototypes
    from . import recoding as recoding
    from . import sampled_density as sampled_density
    from . import seeding as seeding
    from . import soft_sums as soft_sums
    from . import strips as strips
else:

    def __getattr__(name: str) -> ModuleType:
        if name.startswith("_"):
            raise AttributeError(name)
        return import_module(f"{__name__}.{name}")
