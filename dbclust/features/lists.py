"""Columns of lists and arrays: what they hold, and reading one that has become text."""

from ..core.errors import DbclustError
from ..source.relation import Column, Source
from .merging import merge_sql
from .readings import EXACT_TYPES, text_sql
from .strays import first_value

_CHARACTERS_SHOWN = 60
_KINDS = {
    **dict.fromkeys(EXACT_TYPES | {"float", "double"}, "vector"),
    **dict.fromkeys(["varchar", "enum"], "tags"),
}


def element_family(column: Column) -> str | None:
    """As `Column.type_id`, of a list's or array's elements; None unless it is a flat one."""
    element = column.type.rpartition("[")[0]
    if column.type_id not in ("list", "array") or element.endswith("]"):
        return None
    return element.partition("(")[0].lower()


def list_kind(column: Column) -> str | None:
    return _KINDS.get(element_family(column) or "")


def list_sql(column: Column, element: str) -> str:
    return f"try_cast({column.sql} AS {element}[])"


def check_lists(source: Source, column: Column, element: str, noun: str) -> None:
    """A text file holds a list as '[a, b]'."""
    if _KINDS[element.lower()] == list_kind(column):
        return
    text, values = text_sql(column), list_sql(column, element)
    is_unread = f"len({values}) > 0 AND list_aggregate({values}, 'count') = 0"
    is_stray = f"trim({text}) <> '' AND coalesce({is_unread}, true)"
    if (
        stray := first_value(source, f"substring({text}, 1, {_CHARACTERS_SHOWN})", is_stray)
    ) is not None:
        raise DbclustError(
            f"Column {column.name!r} of {source.name} holds {stray!r}, but the model was fitted "
            f"on lists of {noun} there. Convert the column."
        )


def list_lengths(source: Source, column: Column) -> list[int]:
    """Those of the lists that are not empty, the commonest first."""
    sql = f"SELECT len({column.sql}) AS length, count(*) AS lists FROM {source.rows} GROUP BY ALL"
    found = source.session.rows(source.session.by_parts(sql, merge_sql("length", total="lists")))
    return [length for _, length in sorted((-lists, length) for length, lists in found if length)]


def hashed_tags_sql(tags: str) -> str:
    """Arguments for `hash`, which confuses some similar texts, but not their shifted copies too."""
    return f"{tags}, list_transform({tags}, lambda tag: '....' || tag)"
