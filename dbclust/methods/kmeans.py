"""k-means, on scaled numbers and dummy-coded categories."""

from functools import partial

from .method import Method
from .prototypes.fitting import STARTS, fit_prototypes, nearest_prototype
from .prototypes.problem import Problem

KMEANS = Method(
    name="kmeans",
    summary="k-means on scaled numbers and dummy-coded categories.",
    fit=partial(fit_prototypes, Problem.of),
    assigner=nearest_prototype,
    own_options=(STARTS,),
)
