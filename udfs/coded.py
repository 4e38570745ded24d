"""The bundles of arrays that the kernels of `cbe` and `enclus` share. Needs no numba."""

from typing import Any, NamedTuple

from numpy.typing import NDArray


class Coded(NamedTuple):
    """Dummy-coded rows. A cell is one level of one categorical column: an implicit dummy."""

    numbers: NDArray[Any]  # [row, column], about their mean and in units of their range
    cells: NDArray[Any]  # [row, column]; -1 is a level that the fit never saw
    counts: NDArray[Any]
    variance: NDArray[Any]  # of each column of `numbers`
    number_scales: NDArray[Any]  # what a unit of a column's deviation adds to the spread
    cell_scales: NDArray[Any]


class Moments(NamedTuple):
    """Weighted sums, a row per cluster."""

    sizes: NDArray[Any]
    sums: NDArray[Any]
    squares: NDArray[Any]
    cell_sums: NDArray[Any]


class Costs(NamedTuple):
    """A row's cost in a cluster: base + sum(slope * (number - mean)^2) + sum(cell cost).

    Mixture components and CBE's marginal cost both have this form.
    """

    base: NDArray[Any]
    means: NDArray[Any]
    slopes: NDArray[Any]
    cell_costs: NDArray[Any]
