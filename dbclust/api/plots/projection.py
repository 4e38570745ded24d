"""Rows in two dimensions."""

import numpy as np

from ...core.rows import Array
from ...functions.explain.labelled import LabelledRows

_MAX_LEVELS = 12


def project(labelled: LabelledRows, shown: Array) -> tuple[Array, list[str]]:
    """The coordinates [axis, row], and the axes' titles: two columns, or principal components."""
    encoding, rows = labelled.encoding, labelled.rows.take(shown)
    readings = encoding.readings
    if len(readings) == 2 and all(reading.kind == "number" for reading in readings):
        names = [reading.name for reading in readings]
        return labelled.values[shown].T[[names.index(name) for name in encoding.names]], list(
            encoding.names
        )
    blocks = list(rows.numbers.T[:, :, None])
    for codes, weight in zip(rows.codes.T, rows.space.mismatch_weights, strict=True):
        dummies = codes[:, None] == np.arange(min(codes.max() + 1, _MAX_LEVELS))
        blocks.append(dummies * weight / np.sqrt(2))
    owners = np.repeat([*range(len(blocks)), 0], [*(block.shape[1] for block in blocks), 1])
    table = np.hstack([*blocks, np.zeros((len(rows), 1))])
    table -= table.mean(axis=0)
    directions = np.linalg.eigh(table.T @ table)[1][:, :-3:-1]
    titles = []
    for number, direction in enumerate(directions.T, 1):
        main = np.bincount(owners, direction**2).argmax()
        titles.append(f"component {number} (most from {readings[main].name})")
    return (table @ directions).T, titles
