"""Principal components of weighted rows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .rows import Array

_EXACT_WIDTH = 512  # above this, a full eigendecomposition costs more than iterating
_SPARE_AXES = 8  # iterated beside the wanted ones, which then converge sooner
_DENSE_ROUNDS = 6  # enough for the axes that stand clear of the noise


class Components(NamedTuple):
    mean: Array
    axes: Array  # [column, component], orthonormal, the greatest variance first
    variances: Array

    def project(self, points: Array) -> Array:
        return np.asarray((points - self.mean) @ self.axes)


def principal_components(
    points: Array, counts: Array | None = None, most: int | None = None
) -> Components:
    """Of the rows, each repeated `counts` times. By default there are as many as columns."""
    shares = np.full(len(points), 1 / len(points)) if counts is None else counts / counts.sum()
    mean = shares @ points
    centred = (points - mean) * np.sqrt(shares)[:, None]
    width = points.shape[1]
    if most is None or width <= _EXACT_WIDTH:
        axes, variances = _eigenvectors(centred.T @ centred, np.eye(width), most)
    else:
        axes, variances = leading_eigenvectors(
            lambda basis: centred.T @ (centred @ basis), width, most, _DENSE_ROUNDS
        )
    return Components(mean, axes, variances)


def leading_eigenvectors(
    multiply: Callable[[Array], Array], width: int, most: int, rounds: int
) -> tuple[Array, Array]:
    """Of a positive semi-definite matrix known by its products, with their eigenvalues.

    This is randomised subspace iteration (Halko, Martinsson and Tropp, 2011), from a fixed start.
    """
    basis = np.random.default_rng(0).standard_normal((width, min(most + _SPARE_AXES, width)))
    for _ in range(rounds):
        basis = np.linalg.qr(multiply(basis))[0]
    return _eigenvectors(basis.T @ multiply(basis), basis, most)


def _eigenvectors(matrix: Array, basis: Array, most: int | None) -> tuple[Array, Array]:
    values, vectors = np.linalg.eigh(matrix)
    axes = basis @ vectors[:, ::-1][:, :most]
    if axes.size:  # an axis's sign is arbitrary, so its largest element is made positive
        axes *= np.sign(axes[abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
    return axes, np.maximum(values[::-1][:most], 0)
