"""From a text to its level. It is normalised only if its plain spelling is not a known one."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

import duckdb
import pyarrow as pa

from ...core.executor import Executor
from ...core.query import literals
from ...core.rows import Array
from ...features.categories import TRUTHS, UNSEEN, Category
from ...features.meaning import for_new_rows
from ...features.numbers import Number
from ...features.readings import TRAILING_ZEROS, folded_sql
from ...models.sharing import is_withheld
from .dialect import Dialect, coalesce
from .query import Query

UNSEEN_CELL = 1
_COMMON_SPELLINGS = 12  # enough to spare most rows the normalising


class Vocabulary(NamedTuple):
    """What each known text stands for."""

    by_spelling: dict[str, int]
    by_key: dict[str, int]
    is_folded: bool = True
    is_numeric: bool = False  # 1.0 is the level 1

    @classmethod
    def of(cls, fitted: Category, dialect: Dialect, private: Collection[int] = ()) -> "Vocabulary":
        """To codes, as `Category.codes` gives them for new rows. `private` ones are unseen."""
        codes = [at for at, key in enumerate(fitted.keys.to_pylist()) if not is_withheld(key)]
        named = pa.array(codes, pa.int64())
        category = for_new_rows(
            replace(fitted, keys=fitted.keys.take(named), spellings=fitted.spellings.take(named))
        )
        reading, keys = category.reading, category.keys.to_pylist()
        spellings = (each or "" for each in category.spellings.to_pylist())
        by_spelling = dict(zip(spellings, codes, strict=True))
        by_key = dict(zip(keys, codes, strict=True))
        by_key |= dict.fromkeys(["", *reading.blanks], by_spelling.setdefault("", UNSEEN))
        by_key |= {word: codes[at] for word, at in _truths(category, dialect).items()}
        by_spelling, by_key = (
            {text: code for text, code in each.items() if code not in private}
            for each in (by_spelling, by_key)
        )
        return cls(by_spelling, by_key, reading.kind != "exact text", bool(reading.pattern))

    def renumbered(self, cell_of_code: Array, offset: int, prefix: str) -> "Vocabulary":
        cells = [*(cell_of_code + offset).tolist(), UNSEEN_CELL]  # the last is that of code -1
        return self._replace(
            by_spelling={prefix + text: cells[code] for text, code in self.by_spelling.items()},
            by_key={prefix + key: cells[code] for key, code in self.by_key.items() if code >= 0},
        )

    def sql(self, dialect: Dialect, text: str, prefix: str = "", otherwise: str = "NULL") -> str:
        """`prefix` is SQL that goes before the text."""
        key = dialect.folded(text) if self.is_folded else text
        key = dialect.without_trailing_zeros(key) if self.is_numeric else key
        if key == text:
            return coalesce(
                dialect.lookup(prefix + text, self.by_key | self.by_spelling), otherwise
            )
        plain = dialect.lookup(prefix + text, self.by_spelling)
        return coalesce(plain, dialect.lookup(prefix + key, self.by_key), otherwise)


def _truths(category: Category, dialect: Dialect) -> dict[str, int]:
    keys = set(category.keys.to_pylist()) - {""}
    words = [word for each in TRUTHS for word in each]
    if not keys <= set(words):
        return {}
    codes = dict(zip(words, category.codes(pa.array(words)).tolist(), strict=True))
    if dialect.has_numbers_for_truths and keys <= {"true", "false"}:
        codes |= {"1": codes["true"], "0": codes["false"]}
    return {word: code for word, code in codes.items() if code != UNSEEN}


def shortest(number: str) -> str:
    return re.sub(TRAILING_ZEROS, r"\1\2", number)


def text_column(query: Query, name: str) -> str:
    return query.add("inputs", name, "text", coalesce(query.dialect.text(query.column(name)), "''"))


def cells_sql(
    query: Query, text: str, by_group: Mapping[int, tuple[Vocabulary, Array]], otherwise: str
) -> str:
    """Each group has its cells by code, from 1. Here they follow one another after the unseen."""
    merged = next(iter(by_group.values()))[0]._replace(by_spelling={}, by_key={})
    offset = UNSEEN_CELL
    for at, (vocabulary, cell_of_code) in by_group.items():
        own = vocabulary.renumbered(cell_of_code, offset, f"{at + 1}|" if query.group else "")
        merged.by_spelling.update(own.by_spelling)
        merged.by_key.update(own.by_key)
        offset += int(cell_of_code.max(initial=0))
    prefix = f"CAST({query.group} AS TEXT) || '|' || " if query.group else ""
    return merged.sql(query.dialect, text, prefix, otherwise)


def has_level_sql(query: Query, category: Category) -> str:
    reading, known = for_new_rows(category).reading, Vocabulary.of(category, query.dialect)
    common = dict.fromkeys(list(known.by_spelling)[:_COMMON_SPELLINGS], 1) | {"": 0}
    blanks = dict.fromkeys(["", *reading.blanks], 0)
    presence = Vocabulary(common, blanks, known.is_folded)
    return f"{presence.sql(query.dialect, text_column(query, reading.name), otherwise='1')} = 1"


def ordinal_places(number: Number) -> Vocabulary:
    """As `ordinals.position_sql`. The keys come from the SQL that the fit used."""
    levels = number.levels
    is_numeric = all(re.fullmatch(r"-?\d+(\.\d*)?", level) for level in levels)
    with duckdb.connect(config={"threads": 1}) as con:
        folded = Executor(con).rows(f"SELECT {folded_sql(f'unnest([{literals(levels)}])')} AS key")
    keys = [shortest(key) if is_numeric else key for (key,) in folded]
    by_key = {key: keys.index(key) for key in keys}
    return Vocabulary({level: at for at, level in enumerate(levels)}, by_key, True, is_numeric)
