"""One column as the user sees it: how it is read, and where it lies in the arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core.rows import Array
from ..source.relation import Source
from .blocks import Block
from .categories import Category
from .numbers import Number
from .ordinals import check_levels
from .readings import present_sql, text_sql

Coder = Number | Block | Category


@dataclass(frozen=True)
class Feature:
    name: str
    kind: str  # number, ordinal, cyclic, geo, tags, vector or category
    columns: tuple[str, ...]  # of the source: two for geo, else one
    coder: Coder
    values: slice  # of `Encoding.values_sql`
    numbers: slice  # of the columns of `numbers`; empty for a category
    code: int | None = None  # a category's column of `codes`

    def values_sql(self, source: Source) -> list[str]:
        if isinstance(self.coder, Block):
            return self.coder.values_sql(source)
        column = source.column(self.name, "the model")
        return [
            self.coder.value_sql(column) if isinstance(self.coder, Number) else text_sql(column)
        ]

    def present_sql(self, source: Source) -> str:
        if isinstance(self.coder, Block):
            return self.coder.present_sql(source)
        if isinstance(self.coder, Number):
            return f"({self.values_sql(source)[0]}) IS NOT NULL"
        return present_sql(self.coder.reading, source.column(self.name, "the model"))

    def gaps(self, values: Sequence[pa.Array]) -> Array:
        """Which rows lack this feature, from all that `Encoding.values_sql` selects."""
        own = values[self.values]
        if isinstance(self.coder, Block):
            return self.coder.gaps(own)
        if isinstance(self.coder, Number):
            return np.asarray(own[0].is_null())
        return _category_gaps(self.coder, own[0])

    def check(self, source: Source) -> None:
        """Refuse values that the feature cannot have."""
        if isinstance(self.coder, Block):
            self.coder.check(source)
        elif isinstance(self.coder, Number) and self.coder.levels:
            check_levels(source, source.column(self.name, "the model"), self.coder.levels)


def _category_gaps(category: Category, texts: pa.Array) -> Array:
    keys, spellings = category.keys, category.spellings
    if (blank := pc.index(keys, "").as_py()) < 0:  # the fit saw no gap
        blank, keys = len(keys), pa.concat_arrays([keys, pa.array([""], keys.type)])
        spellings = pa.concat_arrays([spellings, pa.nulls(1, spellings.type)])
    return np.asarray(replace(category, keys=keys, spellings=spellings).codes(texts) == blank)
