"""An open source: rows that SQL can scan again and again, each with a key."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import duckdb

from ..core.builtins import verbatim
from ..core.caching import cached_property
from ..core.errors import DbclustError, alternatives
from ..core.limits import MAX_COLUMNS
from ..core.query import template
from ..core.session import Session
from .names import CatalogEntry, fold_name

# A filter that draws lots would choose other rows at each scan, and one of our named steps could
# take the place of a table that its subquery reads.
_RUN_ONCE = re.compile(r"\b(from|table|random|nextval|\w*uuid\w*)\b", re.IGNORECASE)
_LABEL_COMMENT = re.compile(r"dbclust labels from (\w+), k = (\d+)")


def label_comment(method: str, k: int) -> str:
    """The comment that marks a column as ours."""
    return f"dbclust labels from {method}, k = {k}"


@dataclass(frozen=True)
class Column:
    name: str
    type: str  # as SQL spells it
    type_id: str  # its family, such as 'decimal' or 'enum'
    sql: str  # c0, c1, ...: users' names stay out of our queries
    comment: str = ""
    is_key: bool = False

    @property
    def is_ours(self) -> bool:
        return self.fitted_by is not None

    @property
    def fitted_by(self) -> str | None:
        return found[1] if (found := _LABEL_COMMENT.match(self.comment)) else None

    @property
    def fitted_k(self) -> int | None:
        return int(found[2]) if (found := _LABEL_COMMENT.match(self.comment)) else None


@dataclass(frozen=True)
class Source:
    session: Session
    name: str
    relation: str  # every row: row_key (rising in source order), chosen, c0, c1, ...
    columns: tuple[Column, ...]
    entry: CatalogEntry | None = None

    @property
    def rows(self) -> str:
        """The rows that take part."""
        return f"(SELECT * FROM {self.relation} WHERE chosen)"

    @property
    def row_count(self) -> int:
        return self.session.count(self.rows)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {fold_name(column.name): column for column in self.columns}

    def find(self, name: str) -> Column | None:
        return self._by_name.get(fold_name(name))

    def column(self, name: str, wanted_by: str) -> Column:
        if found := self.find(name):
            return found
        known = (column.name for column in self.columns)
        raise DbclustError(
            f"{self.name} has no column {name!r}, which {wanted_by} names. "
            + alternatives(name, known)
        )

    def where(self, conditions: Iterable[str]) -> Self:
        chosen = " AND ".join(["chosen", *conditions])
        relation = f"(SELECT * REPLACE (({chosen}) AS chosen) FROM {self.relation})"
        return replace(self, relation=relation)

    def thinned(self, chance: str, seed: int) -> Self:
        """A copy of some rows, each kept with a chance that SQL gives."""
        sql = template("thinned", rows=self.rows, rate=chance, seed=seed)
        return replace(self, relation=self.session.temporary_table(sql))

    def at_most(self, rows: int, seed: int) -> Self:
        """All rows, or a sample of about that many."""
        return self if self.row_count <= rows else self.thinned(str(rows / self.row_count), seed)

    def require_rows(self) -> None:
        if self.row_count:
            return
        if self.session.rows(f"SELECT 1 FROM {self.relation} LIMIT 1"):
            raise DbclustError(
                f"No row of {self.name} takes part. Widen the filter, or use missing := 'fill'."
            )
        raise DbclustError(f"{self.name} is empty. Load rows into it first.")


def describe_columns(
    names: Sequence[str], types: Sequence[duckdb.sqltypes.DuckDBPyType], entry: CatalogEntry | None
) -> tuple[Column, ...]:
    if len(names) > MAX_COLUMNS + ("cluster" in names):
        raise DbclustError(
            f"The source has {len(names):,} columns and the limit is {MAX_COLUMNS:,}. "
            "Select the ones that matter into a view or table."
        )
    comments, keys = (entry.comments, entry.keys) if entry else ({}, frozenset())
    return tuple(
        Column(name, str(kind), _family(kind), f"c{at}", comments.get(name, ""), name in keys)
        for at, (name, kind) in enumerate(zip(names, types, strict=True))
    )


def _family(kind: duckdb.sqltypes.DuckDBPyType) -> str:
    return "json" if str(kind) == "JSON" else kind.id


def filter_sql(predicate: str | None) -> str:
    """A user's predicate as one expression that is never NULL."""
    if predicate is None:
        return "true"
    try:
        # Parsed on its own first, so that it cannot close our parenthesis.
        duckdb.SQLExpression(predicate)
    except duckdb.Error as error:
        raise DbclustError(
            f"filter must be one SQL predicate, such as 'age >= 18': {first_line(error)}"
        ) from None
    return f"coalesce(({verbatim(predicate)}\n)::BOOLEAN, false)"


def chosen_sql(session: Session, name: str, table: str, key: str, predicate: str | None) -> str:
    """Whether a row of `table` takes part: one answer, whichever of our queries asks."""
    chosen = filter_sql(predicate)
    if predicate is None:
        return chosen
    keys = f"SELECT {key} AS row_key FROM {table} WHERE {chosen}"
    with session.as_user():
        try:
            session.relation(keys)
        except duckdb.Error as error:
            raise DbclustError(f"filter does not run on {name}: {first_line(error)}") from None
        if session.changes_meaning or _RUN_ONCE.search(predicate):
            return f"({key} IN (FROM {session.temporary_table(keys)}))"
    return chosen


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0]
