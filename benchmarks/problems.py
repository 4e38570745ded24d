"""The synthetic problems of Aldana-Bobadilla and Kuri-Morales (2015), appendix B.

The paper gives the ranges of dimensions, clusters and sizes, but no means, deviations or
coefficients: those are ours.
"""

from typing import NamedTuple

import numpy as np


class Problem(NamedTuple):
    numbers: np.ndarray
    classes: np.ndarray  # the class that generated each row
    ideal: np.ndarray  # the labels of a classifier that knows the generator's parameters


def random_shape(random):
    """Dimensions and clusters, drawn as in the paper's Table 12."""
    return int(random.integers(2, 21)), int(random.integers(2, 16))


def gaussians(arrangement, dimensions, k, size, random):
    """'disjoint', 'overlapping' or 'concentric' classes of `size` rows each."""
    shape = (k, dimensions)
    if arrangement == "concentric":
        means, deviations = np.zeros(shape), np.arange(1.0, k + 1)[:, None] * np.ones(shape)
    else:
        side = 40 if arrangement == "disjoint" else 9 / np.sqrt(dimensions)
        means = random.random(shape) * side * k ** (1 / dimensions)
        deviations = random.uniform(0.5, 1.5, shape)
    classes = np.repeat(np.arange(k), size)
    numbers = random.normal(means[classes], deviations[classes])
    costs = [
        (((numbers - mean) / deviation) ** 2 / 2 + np.log(deviation)).sum(axis=1)
        for mean, deviation in zip(means, deviations, strict=True)
    ]
    return Problem(numbers, classes, np.argmin(costs, axis=0))


def polynomials(dimensions, k, size, random, degree=3):
    """Each class lies on the graph of its own random polynomial, over its own unit box."""
    corners = random.uniform(-1.5, 0.5, (k, 1, dimensions - 1))
    inputs = corners + random.random((k, size, dimensions - 1))
    coefficients = random.uniform(-1, 1, (k, 1, dimensions - 1, degree))
    terms = coefficients * inputs[..., None] ** np.arange(1, degree + 1)
    numbers = np.dstack([inputs, terms.sum(axis=(2, 3))]).reshape(-1, dimensions)
    classes = np.repeat(np.arange(k), size)
    return Problem(numbers, classes, classes)
