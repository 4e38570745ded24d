"""The rows that `missing := 'skip'` keeps: a gap counts only in a column that its group uses."""

from collections.abc import Sequence

from ..source.relation import Source
from .groups import group_keys_sql, or_in_groups_sql
from .role import Role


def complete_rows(source: Source, roles: list[Role], group_by: Sequence[str] | None) -> Source:
    conditions = [role.present_sql(source) for role in roles]
    if not group_by:
        return source.where(conditions)
    keys_sql = group_keys_sql(source, group_by)
    keys, checks = ", ".join(keys_sql), ", ".join(_is_unused_sql(source, each) for each in roles)
    found = source.session.rows(f"SELECT [{keys}], {checks} FROM {source.rows} GROUP BY {keys}")
    unused = ([tuple(row[0]) for row in found if row[at + 1]] for at in range(len(roles)))
    pairs = zip(conditions, unused, strict=True)
    return source.where([or_in_groups_sql(each, keys_sql, spared) for each, spared in pairs])


def _is_unused_sql(source: Source, role: Role) -> str:
    """Over a group: whether the column is empty there, or a constant that nobody asked for."""
    is_empty = f"NOT bool_or(({role.present_sql(source)}) IS TRUE)"
    if role.is_asked_for or role.kind not in ("number", "ordinal", "cyclic"):
        return is_empty
    [value] = role.values_sql(source)
    return f"min({value}) IS NOT DISTINCT FROM max({value})"
