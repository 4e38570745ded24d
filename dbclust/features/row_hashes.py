"""A hash of each row's used values, which depends on no name or order of columns."""

from .keys import keys_sql
from .lists import hashed_tags_sql
from .priorities import HashedRows
from .role import Role
from .survey import Survey


def hashed_rows(survey: Survey, rows: str, seed: int, by_keys: bool) -> HashedRows:
    """With `by_keys`, it does not depend on how categories are spelt either."""
    roles = sorted(survey.used, key=lambda role: (_fingerprint(role), role.name.lower()))
    keys = keys_sql(survey.counted, [role for role in roles if role.levels and by_keys])
    parts = (_hashed_sql(survey, role, keys.get(role.name)) for role in roles)
    ticks = survey.weights.ticks_sql if survey.weights else "1"
    return HashedRows(survey.source.session, rows, f"hash({', '.join(parts)})", ticks, seed)


def _hashed_sql(survey: Survey, role: Role, key: str | None) -> str:
    """DuckDB's hash confuses texts that differ only near the ends of its 8-byte words, as
    those like 'product1_colour2' do. A copy that is half a word later tells them apart.
    """
    value = key or _values_sql(survey, role)
    if role.kind == "tags":
        return hashed_tags_sql(value)
    may_collide = role.levels and (role.levels.hashes_collide or not key)  # only keys are checked
    return f"{value}, '....' || {value}" if may_collide else value


def _fingerprint(role: Role) -> tuple[float, ...]:
    """Nothing that differs between a weighted table and one that repeats its rows."""
    if role.levels:
        return 1, role.levels.levels, round(role.levels.entropy, 9)
    return (0, role.numbers.low, role.numbers.high) if role.numbers else ()


def _values_sql(survey: Survey, role: Role) -> str:
    is_complete = role.kind == "number" and role.present == survey.source.row_count
    if is_complete and role.column.type_id == "double":  # so there is no infinity to test for
        return role.column.sql
    return ", ".join(role.values_sql(survey.source))
