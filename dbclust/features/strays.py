"""Finding a value that breaks a column's rule, for the error that names it."""

from typing import Any

from ..source.relation import Source
from .merging import merge_sql


def first_value(source: Source, value: str, condition: str) -> Any:
    """The least `value` among the rows that meet the condition; None if no row does."""
    sql = f"SELECT min({value}) AS stray FROM {source.rows} WHERE {condition}"
    return source.session.value(source.session.by_parts(sql, merge_sql(least="stray")))
