"""Every group's sample from one pass over the source, each with a survey of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core.query import template
from ..core.rows import Array
from .groups import GroupKey
from .numbers import doubles
from .role import Role
from .row_hashes import hashed_rows
from .sample import Sample, as_sample, expanded, fetch_rows, sample_sizes, too_many_rows
from .statistics import Range
from .survey import Survey, column_notes, lack_of_variety


def draw_group_samples(
    survey: Survey, group_sql: Sequence[str], most: int | None, seed: int
) -> Iterator[tuple[GroupKey, Survey, Sample]]:
    """In the order of the keys as text. No SQL runs after the first, and none is needed to encode.

    A group's survey keeps the whole source. Its ranges and entropies are those of its sample.
    """
    exact_limit, size = sample_sizes(most)
    names = [f"group{at}" for at in range(len(group_sql))]
    hashed = hashed_rows(survey, survey.source.rows, seed, by_keys=False)
    sql = template(
        "group_sample",
        names=names,
        keys=(f"{key} AS {name}" for key, name in zip(group_sql, names, strict=True)),
        row_hash=hashed.row_hash,
        ticks=hashed.ticks,
        rows=hashed.rows,
        prioritised=hashed.prioritised("weighed"),
        exact_limit=exact_limit,
        size=size,
    )
    top = hashed.session.arrow(sql).combine_chunks()
    ticks, copies, claims, priorities, distinct, is_weighed = (
        top[name].to_numpy()
        for name in ("ticks", "copies", "claim", "priority", "distinct_rows", "is_weighed")
    )
    if most == 0 and distinct.max() > exact_limit:
        raise too_many_rows(survey)
    whole = as_sample(survey, fetch_rows(survey, top["row_key"]), ticks, copies, False)
    tick, start = survey.weights.tick if survey.weights else 1.0, 0
    while start < len(top):
        key = tuple(top[name][start].as_py() for name in names)
        if distinct[start] > exact_limit:
            own = slice(start + 1, start + 1 + size)
            weights, rows = expanded(ticks[own], copies[own], claims[own], priorities[start])
            sample = whole.part(own.start, own.stop)
            sample = sample._replace(counts=weights * tick, copies=rows, is_partial=True)
        else:
            own = slice(start, start + int(distinct[start]))
            sample = whole.part(own.start, own.stop)
        if not is_weighed[start]:
            sample = sample._replace(counts=sample.copies)
        yield key, _survey_of(survey, sample), sample
        start = own.stop


def _survey_of(survey: Survey, sample: Sample) -> Survey:
    rows = round(sample.copies.sum())
    roles = [_measured(role, sample) for role in survey.used]
    reasons = [
        None if role.is_asked_for and role.present else lack_of_variety(role, rows)
        for role in roles
    ]
    if not all(reasons):  # else the group is one cluster, which needs columns too
        for role, reason in zip(roles, reasons, strict=True):
            role.reason = reason
    return replace(survey, roles=roles, notes=column_notes(roles, rows))


def _measured(role: Role, sample: Sample) -> Role:
    def rows(is_present: Array) -> int:
        return round(float(sample.copies[is_present].sum()))

    values = sample.values[role.name]
    if role.levels:
        keyed = sample.keys[role.name].dictionary_encode()
        which, blank = keyed.indices.to_numpy(), pc.index(keyed.dictionary, "").as_py()
        shares = np.sort(np.bincount(which, sample.counts)) / sample.counts.sum()
        levels = role.levels._replace(
            present=rows(which != blank),
            levels=len(shares) - (blank >= 0),
            entropy=float(abs(shares @ np.log(shares)) / len(shares)),
        )
        return replace(role, levels=levels)
    if role.block and role.kind != "cyclic":
        present = rows(~role.block.gaps(values))
        return replace(role, numbers=Range(present, 0, float(any(map(_varies, values)))))
    numbers = doubles(values[0])
    is_present = ~np.isnan(numbers)
    if not is_present.any():
        return replace(role, numbers=Range())
    low, high = float(np.nanmin(numbers)), float(np.nanmax(numbers))
    return replace(role, numbers=Range(rows(is_present), low, high))


def _varies(values: pa.Array) -> bool:
    present = values.drop_null()
    return not present[1:].equals(present[:-1])
