"""What a profile takes from all rows, and never from a sample: means, and outcomes."""

from itertools import pairwise

import numpy as np

from ...core.errors import DbclustError
from ...core.options import COLUMNS, NUMERICAL, OUTCOMES
from ...core.query import literal, literals, template
from ...core.rows import Array
from ...core.settings import Settings
from ...features.categories import TRUTHS, Category
from ...features.readings import Reading, key_sql, natural_kind, number_sql, text_sql
from ...features.survey import survey
from ...source.relation import Column, Source
from .attributes import Attribute, Levels, Numbers
from .bins import Members
from .labels import WEIGHT
from .number_traits import HEADROOM
from .reading import LabelledTable


def sum_all_rows(table: LabelledTable) -> list[dict[str, Array]]:
    """Per group and column, the [sums, weights] of `Means`; none where all rows were read."""
    source = table.labels.counted
    amounts = {each.name: _amount_sql(each, source) for each in table.groups[0].attributes}
    values = {name: sql for name, sql in amounts.items() if sql}
    if not values or not any(each.rows.is_sample for each in table.groups):
        return [{} for _ in table.groups]
    aliases = [f"value{at}" for at in range(len(values))]
    sql = template(
        "cluster_sums",
        values=(f"{sql} AS {name}" for sql, name in zip(values.values(), aliases, strict=True)),
        sums=(f"coalesce(fsum({name} / {HEADROOM!r} * {WEIGHT}), 0)" for name in aliases),
        weights=(f"fsum(({name} IS NOT NULL)::DOUBLE * {WEIGHT})" for name in aliases),
        rows=source.rows,
    )
    found = {(group, label): sums for group, label, *sums in source.session.rows(sql)}
    return [
        dict(
            zip(
                values,
                np.array([found[number, label] for label in each.ids.tolist()]).T,
                strict=True,
            )
        )
        for number, each in enumerate(table.groups)
    ]


def _amount_sql(attribute: Attribute, source: Source) -> str | None:
    if isinstance(attribute, Numbers) and attribute.is_amount:
        return number_sql(attribute.reading, source.column(attribute.name, "the profile"))
    if not isinstance(attribute, Levels) or attribute.truths is None:
        return None
    category, text = attribute.category, text_sql(source.column(attribute.name, "the profile"))
    known = np.flatnonzero(~np.isnan(attribute.truths)).tolist()
    # The usual spellings come first, since a key is slow to make.
    key = f"lower({key_sql(category.reading, text)})"
    cases = [
        f"WHEN {text} = {literal(category.spellings[code].as_py())} THEN {attribute.truths[code]}"
        for code in known
    ]
    cases += [f"WHEN {text} IS NULL THEN NULL"]
    cases += [f"WHEN {key} IN ({literals(words)}) THEN {1 - at}" for at, words in enumerate(TRUTHS)]
    return f"(CASE {' '.join(cases)} END)::DOUBLE"


def read_outcomes(table: LabelledTable) -> list[list[tuple[Attribute, Members]]]:
    """Per group, each outcome as its distinct values in each cluster."""
    source = table.labels.counted
    columns = dict.fromkeys(
        source.column(name, "`outcomes`") for name in table.settings[OUTCOMES] or ()
    )
    tallies = [_tally(table, column, _reading(source, column)) for column in columns]
    return [[each[number] for each in tallies] for number in range(len(table.groups))]


def _reading(source: Source, column: Column) -> Reading:
    kind = natural_kind(column)
    if kind is None:
        raise DbclustError(
            f"Column {column.name!r} is {column.type}, but an outcome is a number, a BOOLEAN or "
            "text. Take it out of `outcomes`."
        )
    if column.type_id in ("boolean", "enum"):
        return Reading(column.name, kind)
    numerical = [column.name] * (kind != "text")  # even if it is named like a code
    [role] = survey(source, Settings({}) | {COLUMNS: [column.name], NUMERICAL: numerical}).used
    return role.reading


def _tally(
    table: LabelledTable, column: Column, reading: Reading
) -> list[tuple[Attribute, Members]]:
    source = table.labels.counted
    sql = template(
        "outcome_tally",
        value=number_sql(reading, column) if reading.is_numeric else text_sql(column),
        key="NULL" if reading.is_numeric else key_sql(reading, "value"),
        rows=source.rows,
    )
    *counted, keys = source.session.columns(sql)
    groups, ids, values, sizes, weights = (each.to_numpy(zero_copy_only=False) for each in counted)
    if not reading.is_numeric:
        category, values = Category.learn(reading, 0.0, counted[2], keys, weights)
    starts = np.searchsorted(groups, np.arange(len(table.groups) + 1)).tolist()
    found: list[tuple[Attribute, Members]] = []
    for labelled, span in zip(table.groups, pairwise(starts), strict=True):
        own = slice(*span)
        labels = np.searchsorted(labelled.ids, ids[own])
        rows = np.bincount(labels, sizes[own])
        evidence = rows if labelled.rows.is_sample else labelled.members.evidence
        members = Members(labels, weights[own], evidence)
        if reading.is_numeric:
            found.append((Numbers(column.name, reading, values[own]), members))
        else:
            found.append((Levels(column.name, category, values[own]), members))
    return found
