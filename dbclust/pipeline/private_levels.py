"""Levels that one row alone has. An export leaves them out, so no label may depend on them."""

import numpy as np

from ..core.rows import Array
from ..features.categories import UNSEEN
from ..methods.method import Assigner
from ..models.assigning import ignoring_levels
from .fitting import Fitted


def private_levels(fitted: Fitted) -> Array:
    """The (column, code) of each level that one row alone has, and that its label does not need."""
    if fitted.method.without_rows(fitted.fit.arrays) is None:  # it leaves whole, or not at all
        return np.zeros((0, 2), np.int64)
    rows, copies = fitted.rows, fitted.prepared.copies
    is_single = copies <= copies.min()
    is_private = np.zeros(rows.codes.shape, bool)
    for column, codes in enumerate(rows.codes.T):
        is_rare = np.bincount(codes, minlength=rows.space.levels[column]) == 1
        is_rare[fitted.centres[1][:, column]] = False
        is_rare &= fitted.encoding.categories[column].spellings.is_valid().to_numpy(False)
        is_private[:, column] = is_rare[codes] & is_single
    holders = np.flatnonzero(is_private.any(axis=1))
    if len(holders):
        hidden = np.where(is_private[holders], np.int32(UNSEEN), rows.codes[holders])
        moves = fitted.assign(rows.numbers[holders], hidden).labels != fitted.labels[holders]
        is_private[holders[moves]] = False
    return np.column_stack([is_private.nonzero()[1], rows.codes[is_private]])


def final_assigner(fitted: Fitted) -> Assigner:
    """The labels that the stored model will give, also to rows that were not fitted."""
    if fitted.rows_fitted == fitted.prepared.row_count:
        return fitted.assign
    return ignoring_levels(fitted.assign, private_levels(fitted), fitted.rows.space)
