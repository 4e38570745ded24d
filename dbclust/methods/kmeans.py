"""k-means, on scaled numbers and dummy-coded categories."""

from functools import partial

from ..prototypes.fitting import STARTS, fit_prototypes, nearest_prototype
from ..prototypes.problem import Problem
from .method import Method

KMEANS = Method(
    name="kmeans",
    summary="k-means on scaled numbers and dummy-coded categories.",
    fit=partial(fit_prototypes, Problem.of),
    assigner=nearest_prototype,
    own_options=(STARTS,),
)
