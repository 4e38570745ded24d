"""Sets of tags as directions, in which tags that occur together lie close.

This is latent semantic analysis with the regularised degrees of Qin and Rohe (2013).
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import udfs
from ..core.components import leading_eigenvectors
from ..core.rows import Array
from ..source.relation import Source
from .blocks import Block
from .categories import Category
from .lists import check_lists, list_sql
from .projection import MAX_WIDTH, have_equal_fields
from .readings import Reading

_MAX_TAGS = 20_000  # the commonest; bounds a model's size
_COMMON = 0.005  # a tag of one distinct row is kept if its copies are this share of all rows
_ROUNDS = 6  # of two products each; the axes that stand clear of the noise have settled by then
# Axes are stretched by their eigenvalue to this power: less leaves noise, more hides small groups.
_SHARPNESS = 1.5
_DECIMALS = 5  # of the largest element; keeps stored models short
_NAMEABLE = 500  # the commonest tags, among which a description chooses
_MAX_NAMED = 5
_NAMED_SHARE = 0.5  # of the commonest tag's share
_NO_TAGS = 0.02  # below this share, a tag is the regression's error
_NONE = Category(Reading("", "text"), 0.0, pa.nulls(0, pa.string()), pa.nulls(0, pa.string()))


@dataclass(frozen=True)
class Tags(Block):
    """The point is the sum of `vectors` over the row's known tags, each taken once."""

    kind = "tags"
    tags: Category = _NONE
    vectors: Array = field(default_factory=lambda: np.zeros((0, 1)))  # [tag, element]
    # [common tag, 1 + column]: the share of rows with the tag, as a linear function of their mean.
    shares: Array = field(default_factory=lambda: np.zeros((0, 1)))

    def __eq__(self, other: object) -> bool:
        return have_equal_fields(self, other)

    def values_sql(self, source: Source) -> list[str]:
        return [list_sql(self.columns(source)[0], "VARCHAR")]

    def check(self, source: Source) -> None:
        check_lists(source, self.columns(source)[0], "VARCHAR", "text")

    def members(self, lists: pa.Array) -> tuple[Array, Array]:
        """The rows and codes of the known tags, each pair once, in order."""
        return _distinct_pairs(_rows_of_tags(lists), self.tags.codes(lists.flatten()))

    def points(self, values: Sequence[pa.Array]) -> Array:
        [lists] = values
        points = _sums(*self.members(lists), self.vectors, len(lists))
        points[self.gaps(values)] = np.nan
        return points

    def gaps(self, values: Sequence[pa.Array]) -> Array:
        return np.asarray(values[0].is_null())

    def describe(self, scaled: Array) -> dict[str, str]:
        shares = (self.shares[:, 0] + self.shares[:, 1:] @ scaled).round(6)
        least = max(_NAMED_SHARE * shares.max(initial=0), _NO_TAGS)
        named = np.argsort(-shares, kind="stable")[:_MAX_NAMED]
        texts = (str(self.tags.text(code)) for code in named if shares[code] >= least)
        return {self.name: ", ".join(texts) or "no common tags"}

    def learn(
        self, values: Sequence[pa.Array], counts: Array, scale: str, clip: bool
    ) -> tuple[Self, Array]:
        """`values` holds the lists, the same lists as keys, and which stand for a single row."""
        lists, keys, is_single = values
        tags, rows, codes = _common_tags(self.reading, lists, keys, counts, np.asarray(is_single))
        known = replace(self, tags=tags, vectors=_tag_vectors(rows, codes, counts, len(tags.keys)))
        learnt, scaled = Block.learn(known, [lists], counts, scale, clip)
        shares = _regress_shares(rows, codes, counts * ~self.gaps(values), scaled)
        return replace(learnt, shares=shares), scaled


def _rows_of_tags(lists: pa.Array) -> Array:
    return np.repeat(np.arange(len(lists)), pc.list_value_length(lists).fill_null(0).to_numpy())


def _distinct_pairs(rows: Array, codes: Array) -> tuple[Array, Array]:
    pairs = np.sort((rows << 32 | codes)[codes >= 0])
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    return pairs >> 32, pairs & (2**32 - 1)


def _sums(targets: Array, sources: Array, table: Array, count: int) -> Array:
    sums = np.zeros((count, table.shape[1]))
    udfs.encoding.add_rows(targets, sources, np.ascontiguousarray(table), sums)
    return sums


def _common_tags(
    reading: Reading, lists: pa.Array, keys: pa.Array, counts: Array, is_single: Array
) -> tuple[Category, Array, Array]:
    """With their `members`. A tag that one row alone has makes no two rows alike.

    It would also show in an export, which must hold nothing of a single row.
    """
    rows = _rows_of_tags(lists)
    if not len(rows):
        return replace(_NONE, reading=reading), rows, rows
    every, codes = Category.learn(reading, 0.0, lists.flatten(), keys.flatten(), counts[rows])
    rows, codes = _distinct_pairs(rows, codes)
    is_common = np.bincount(codes, (counts * ~is_single)[rows]) >= _COMMON * counts.sum()
    is_kept = (is_common | (np.bincount(codes) > 1)) & np.asarray(pc.not_equal(every.keys, ""))
    is_kept &= np.cumsum(is_kept) <= _MAX_TAGS
    tags = replace(
        every, keys=every.keys.filter(is_kept), spellings=every.spellings.filter(is_kept)
    )
    return tags, rows[is_kept[codes]], (np.cumsum(is_kept) - 1)[codes[is_kept[codes]]]


def _tag_vectors(rows: Array, codes: Array, counts: Array, tag_count: int) -> Array:
    if not tag_count:
        return np.zeros((0, 1))
    shares = counts / counts.sum()
    degrees = np.bincount(codes, shares[rows])
    # Common tags count less, but only so far: rare ones would otherwise each claim an axis.
    rarity = (degrees + degrees @ degrees / degrees.sum() / 2)[:, None] ** -0.5
    per_tag = (shares / np.maximum(np.bincount(rows, minlength=len(counts)), 1))[:, None]

    def together(basis: Array) -> Array:
        by_row = _sums(rows, codes, basis * rarity, len(counts))
        by_row *= per_tag
        return np.asarray(_sums(codes, rows, by_row, tag_count) * rarity)

    axes, squares = leading_eigenvectors(
        lambda basis: together(together(basis)), tag_count, MAX_WIDTH + 1, _ROUNDS
    )
    strengths = np.sqrt(squares)
    # The first axis that is left out shows how strong chance alone makes one.
    chance = strengths[MAX_WIDTH] if tag_count > MAX_WIDTH else 0.0
    stretch = np.maximum(strengths[:MAX_WIDTH] - chance, 1e-6 * strengths[0]) ** _SHARPNESS
    vectors = axes[:, :MAX_WIDTH] * stretch * rarity
    return np.asarray((vectors / abs(vectors).max()).round(_DECIMALS))


def _regress_shares(rows: Array, codes: Array, counts: Array, scaled: Array) -> Array:
    is_nameable = codes < _NAMEABLE
    tag_count = int(codes[is_nameable].max(initial=-1)) + 1
    terms = np.column_stack([np.ones(len(scaled)), scaled])
    weighted = terms * counts[:, None]
    sums = _sums(codes[is_nameable], rows[is_nameable], weighted, tag_count)
    return np.asarray(sums @ np.linalg.pinv(weighted.T @ terms, 1e-10, hermitian=True))
