"""The rows that a fit sees: all the distinct ones with their counts, or a sample of them."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..core.errors import DbclustError
from ..core.limits import EXACT_ROWS, MAX_FITTED_ROWS, SAMPLE_ROWS
from ..core.query import template
from ..core.rows import Array
from .merging import merge_sql
from .readings import key_sql, number_sql, text_sql
from .roles import Role, Survey


class Sample(NamedTuple):
    values: pa.Table  # per used column `c3`, and for a categorical one also `c3_key`
    counts: Array
    is_partial: bool


def draw_sample(survey: Survey, most: int | None, seed: int) -> Sample:
    source, session = survey.source, survey.source.session
    exact_limit = EXACT_ROWS if most is None else most or MAX_FITTED_ROWS
    if source.row_count <= exact_limit:
        return _distinct_rows(survey, source.rows, "count(*)", 0.0)
    top, threshold = _highest_priorities(survey, exact_limit + 1, seed), 0.0
    if len(top) > exact_limit:
        if most == 0:
            raise DbclustError(
                f"{source.name} has over {MAX_FITTED_ROWS:,} distinct rows, the limit of an exact "
                "fit. Leave `sample` out, or set it to a number of rows."
            )
        size = most or SAMPLE_ROWS
        top, threshold = top.slice(0, size), top["priority"][size].as_py()
    with session.registered(top.select(["row_key", "copies"])) as chosen:
        rows = f"{source.rows} JOIN {chosen} USING (row_key)"
        return _distinct_rows(survey, rows, "sum(copies)::BIGINT", threshold)


def _highest_priorities(survey: Survey, size: int, seed: int) -> pa.Table:
    session, highest = survey.source.session, f"ORDER BY priority DESC, row_hash LIMIT {size}"
    sql = session.by_groups(
        f"SELECT {_row_hash(survey.used)} AS row_hash, min(row_key) AS row_key, "
        f"count(*) AS copies FROM {survey.source.rows} GROUP BY ALL",
        merge_sql("row_hash", least="row_key", total="copies"),
        "row_hash",
        lambda hashes: template("sample", hashes=hashes, seed=seed, highest=highest),
        highest,
    )
    return session.arrow(sql)


def _row_hash(roles: list[Role]) -> str:
    """Hashes keys, not spellings, and takes columns in an order that their contents decide."""
    parts = []
    for role in sorted(roles, key=lambda role: (_fingerprint(role), role.column.name.lower())):
        if role.levels:
            parts.append(key_sql(role.reading, text_sql(role.column), role.levels.is_padded))
        else:
            parts.append(number_sql(*role.pair))
    return f"hash({', '.join(parts)})"


def _fingerprint(role: Role) -> tuple[float, ...]:
    return (0, *role.numbers) if role.numbers else (1, *(role.levels or ())[:3])


def _distinct_rows(survey: Survey, rows: str, copies: str, threshold: float) -> Sample:
    values, keys = [], []
    for role in survey.used:
        name = role.column.sql
        if role.levels:
            values.append(f"{text_sql(role.column)} AS {name}")
            keys.append(f"{key_sql(role.reading, name, role.levels.is_padded)} AS {name}_key")
        else:
            values.append(f"{number_sql(*role.pair)} AS {name}")
    session = survey.source.session
    counted = session.by_parts(
        f"SELECT {', '.join(values)}, {copies} AS copies FROM {rows} GROUP BY ALL",
        merge_sql(*(role.column.sql for role in survey.used), total="copies"),
    )
    found = session.arrow(template("distinct_rows", keys=keys, counted=counted))
    # A whole number of 1/1024ths adds up exactly, in any order.
    counts = np.maximum(found["copies"].to_numpy(), np.round(threshold * 1024) / 1024)
    return Sample(found, counts, threshold > 0)
