"""Clusters that share a centre and a shape, and differ only in scale.

The paper's objectives cannot choose these: slicing such a cloud has a far lower spread at the
same entropy. They are therefore rivals to the front, and not points on it.
"""

from functools import partial

import numpy as np

from ...udfs.coded import Costs, Moments
from ..maxent.mixture import Code, Coder
from ..maxent.partitions import equal_cuts


def _shell_costs(coder: Coder, equal_sizes: bool, moments: Moments) -> Costs:
    """The mixture of `moments` once all clusters are given the table's mean and shape."""
    total = moments.sizes.sum()
    shape = coder.sample.variance + coder.rounding
    scales = (moments.squares / shape).mean(axis=1) / np.maximum(moments.sizes, 1e-9)
    sizes = np.full_like(scales, total / len(scales)) if equal_sizes else moments.sizes
    squares = np.outer(sizes * scales, shape)
    cell_sums = np.outer(sizes, moments.cell_sums.sum(axis=0) / total)
    return coder.costs(Moments(sizes, np.zeros_like(squares), squares, cell_sums))


def fit_shells(coder: Coder, k: int) -> list[Code]:
    """Shells of equal and of free sizes, each credited with the parameters that it saves."""
    sample = coder.sample
    if not sample.variance.any():
        return []
    radii = (sample.numbers**2 / (sample.variance + coder.rounding)).sum(axis=1)
    start = equal_cuts(sample, radii, k)

    def fit(equal_sizes: bool) -> Code:
        # The likelihood is nearly flat while the scales still move, so every step is taken.
        length, costs = coder.refine(start, k, partial(_shell_costs, coder, equal_sizes), 0)
        # A shell after the first needs a scale, and perhaps a share.
        saved = (k - 1) * (coder.cluster_parameters - (1 if equal_sizes else 2))
        return Code(length - coder.parameter_length(saved), costs)

    return list(coder.work.map(fit, (True, False)))
