"""Slow, obvious references in double precision. They import nothing from dbclust."""

from collections import Counter
from typing import NamedTuple

import numpy as np


def entropy_weights(categories):
    entropies = []
    for values in categories:
        shares = np.array(list(Counter(values).values())) / len(values)
        entropies.append(-(shares * np.log(shares)).sum() / len(shares))
    return np.array(entropies) / sum(entropies) if entropies else []


def distances(columns):
    """All pairs, from a dict of columns: text is categorical, the rest numeric."""
    arrays = [np.asarray(values) for values in columns.values()]
    categories = [values for values in arrays if values.dtype.kind in "UO"]
    squared = np.zeros((len(arrays[0]),) * 2)
    for values in arrays:
        if values.dtype.kind not in "UO":
            scaled = (values - values.min()) / np.ptp(values)
            squared += (scaled[:, None] - scaled) ** 2
    total = -np.expm1(-np.sqrt(squared))
    for weight, values in zip(entropy_weights(categories), categories, strict=True):
        total += weight * (values[:, None] != values)
    return total


def cutoff(matrix, p):
    pairs = matrix[np.triu_indices(len(matrix), 1)]
    return np.quantile(pairs, p) or np.quantile(pairs[pairs > 0], p)


def density(matrix, dc, kernel):
    # A distance that equals dc but for rounding is a tie, and so not within it.
    within = matrix < dc * (1 - 1e-12)
    closeness = np.exp(-((matrix / dc) ** 2)) if kernel == "gaussian" else within.astype(float)
    np.fill_diagonal(closeness, 0)
    return closeness.sum(axis=1)


class Peaks(NamedTuple):
    delta: np.ndarray
    labels: np.ndarray


def peaks(matrix, rho, k):
    order = np.argsort(-rho, kind="stable")
    delta, parent = np.zeros(len(rho)), np.zeros(len(rho), int)
    delta[order[0]] = matrix[order[0]].max()
    for place in range(1, len(order)):
        row, denser = order[place], order[:place]
        parent[row] = denser[matrix[row, denser].argmin()]
        delta[row] = matrix[row, parent[row]]
    centres = np.argsort(-rho * delta, kind="stable")[:k].tolist()
    labels = np.zeros(len(rho), int)
    for row in order:
        labels[row] = centres.index(row) if row in centres else labels[parent[row]]
    return Peaks(delta, labels)


def halo(matrix, dc, rho, labels):
    crossing = (matrix < dc * (1 - 1e-12)) & (labels[:, None] != labels)
    means = np.where(crossing, (rho[:, None] + rho) / 2, -np.inf).max(axis=1)
    borders = {label: means[labels == label].max() for label in set(labels)}
    return rho < np.array([borders[label] for label in labels])
