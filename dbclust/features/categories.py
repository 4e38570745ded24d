"""A categorical column's frozen levels, and the code of any spelling of them."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core.caching import cached_property
from ..core.rows import Array
from .readings import Reading, key_sql

UNSEEN = -1
# A CSV reader turns yes and no into BOOLEAN, so one column can arrive in several spellings.
TRUTHS = (("true", "yes", "t", "y", "1"), ("false", "no", "f", "n", "0"))


@dataclass(frozen=True)
class Category:
    reading: Reading
    entropy: float
    keys: pa.Array  # by code; '' is the missing level
    spellings: pa.Array  # the commonest of each; NULL for the missing level

    def text(self, code: int) -> str | None:
        spelling = self.spellings[int(code)].as_py()
        is_exact = spelling is None or self.reading.kind == "exact text"
        return spelling if is_exact else spelling.strip()  # type: ignore[no-any-return]

    def codes(self, texts: pa.Array) -> Array:
        codes = _places(texts, self.spellings)
        others = np.flatnonzero(codes == UNSEEN)
        if len(others):
            rest = texts.take(others).dictionary_encode(null_encoding="encode")
            codes[others] = self._codes_by_key(rest.dictionary)[rest.indices.to_numpy()]
        return codes

    def _codes_by_key(self, texts: pa.Array) -> Array:
        """Keys come from the same SQL as at the fit. The caller's connection is busy streaming."""
        with _scratch_database().cursor() as con:
            spellings = con.from_arrow(pa.table({"spelling": texts}))
            keys = spellings.select(key_sql(self.reading, "spelling")).to_arrow_table().column(0)
        codes = _places(keys.combine_chunks(), self.keys)
        for words, code in self._synonyms:
            codes[_places(keys.combine_chunks(), pa.array(words)) != UNSEEN] = code
        return codes

    @cached_property
    def _synonyms(self) -> list[tuple[tuple[str, ...], int]]:
        keys = self.keys.to_pylist() if len(self.keys) <= 3 else []
        for pair in zip(*TRUTHS, strict=True):
            if set(pair) == set(keys) - {""}:
                return [(words, keys.index(key)) for words, key in zip(TRUTHS, pair, strict=True)]
        return []

    @classmethod
    def learn(
        cls, reading: Reading, entropy: float, texts: pa.Array, keys: pa.Array, counts: Array
    ) -> tuple[Self, Array]:
        """The category, its commonest level first, and the codes of these rows."""
        spelt = texts.dictionary_encode(null_encoding="encode")
        which = spelt.indices.to_numpy()
        example = np.empty(len(spelt.dictionary), np.int64)
        example[which] = np.arange(len(which))
        keyed = keys.take(example).dictionary_encode()
        key_of, tally = keyed.indices.to_numpy(), np.bincount(which, counts)
        key_order = _commonest_first(keyed.dictionary, np.bincount(key_of, tally))
        code_of = np.argsort(key_order).astype(np.int32)[key_of]
        spelling_order = _commonest_first(spelt.dictionary, tally)
        best = spelling_order[np.unique(code_of[spelling_order], return_index=True)[1]]
        levels = keyed.dictionary.take(key_order)
        spellings = pc.if_else(pc.equal(levels, ""), None, spelt.dictionary.take(best))
        return cls(reading, entropy, levels, spellings), code_of[which]


def _commonest_first(texts: pa.Array, counts: Array) -> Array:
    by_text = pc.sort_indices(texts).to_numpy().astype(np.int64)
    return np.asarray(by_text[np.argsort(-counts[by_text], kind="stable")])


def _places(texts: pa.Array, among: pa.Array) -> Array:
    found = pc.index_in(texts, value_set=among.cast(texts.type), skip_nulls=False)
    return np.array(found.fill_null(UNSEEN), np.int32)


@cache
def _scratch_database() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"threads": 1})
