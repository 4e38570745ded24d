"""A model as it may leave the database: its rule, centres and summary figures, and no rows."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core.errors import DbclustError
from ..core.options import FILTER, SOURCE
from ..core.rows import Array
from ..features.categories import Category
from .model import Model
from .segmentation import Segmentation

_WITHHELD = "\uffff"  # not a character, so no value in a table starts with it


def shareable(model: Model, with_rows: bool) -> Model:
    """The model without rows of its table, or a refusal; with `with_rows`, the whole model."""
    if with_rows:
        return model
    source = _last_part(model.source)
    return replace(
        model,
        source=source,
        settings=model.settings | {SOURCE: source, FILTER: None},
        segmentations={
            key: _without_rows(each, model.name) for key, each in model.segmentations.items()
        },
    )


def holds_rows(segmentation: Segmentation) -> bool:
    rule = segmentation.method.without_rows(segmentation.arrays)
    return rule is None or rule.keys() != segmentation.arrays.keys()


def is_withheld(key: str) -> bool:
    """Whether a level's key only holds the place of one that `shareable` took out."""
    return key.startswith(_WITHHELD)


def _without_rows(segmentation: Segmentation, name: str) -> Segmentation:
    arrays = segmentation.method.without_rows(segmentation.arrays)
    if arrays is None:
        raise DbclustError(
            f"Model {name!r} labels a row by the nearest of its fitted rows, so it cannot leave "
            "the database without them. Pass with_rows := true to include those rows of the "
            "table, or fit a model that needs none, such as kmeans or the default dpcm."
        )
    columns, codes = segmentation.baseline.private_levels.T
    categories = tuple(
        _withholding(each, codes[columns == at])
        for at, each in enumerate(segmentation.encoding.categories)
    )
    encoding = replace(segmentation.encoding, categories=categories)
    return replace(segmentation, arrays=arrays, encoding=encoding)


def _withholding(category: Category, codes: Array) -> Category:
    """The codes stay, as the method's arrays count on them; their rows are then unseen levels."""
    if not len(codes):
        return category
    is_private = np.isin(np.arange(len(category.keys)), codes)
    blanks = pa.array([f"{_WITHHELD}{code}" for code in range(len(is_private))])
    keys, spellings = (
        pc.if_else(is_private, blanks, each) for each in (category.keys, category.spellings)
    )
    return replace(category, keys=keys, spellings=spellings)


def _last_part(source: str) -> str:
    """Folders tell of a machine, and a URL may hold a password or a token."""
    path = re.sub(r"[?#].*", "", source, flags=re.DOTALL) if "://" in source else source
    return re.split(r"[/\\]", path.rstrip("/\\"))[-1].rpartition("@")[2] or "a file"
