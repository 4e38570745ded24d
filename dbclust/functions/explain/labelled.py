"""Encoded rows with their labels: what profiles, rules, reasons, scores and pictures read."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...core.errors import DbclustError
from ...core.limits import EXACT_ROWS, MAX_CLUSTERS
from ...core.options import (
    CATEGORICAL,
    COLUMN_OPTIONS,
    COLUMNS,
    EXCLUDE,
    LABEL_COLUMN,
    MISSING,
    MODEL,
    NUMERICAL,
    SCALE,
    SEED,
)
from ...core.rows import Array, Rows, value_order
from ...core.settings import Option, Settings
from ...features.encoding import Encoding, learn_encoding
from ...features.identifiers import is_identifier_number
from ...features.readings import INTEGER_TYPES, Reading, natural_kind
from ...features.roles import survey
from ...features.sample import draw_sample
from ...features.statistics import measure_ranges
from ...models.model import Model
from ...pipeline.calls import Call
from ...pipeline.fitting import Fitted
from ...source.relation import Source

LABELLED_OPTIONS = (*COLUMN_OPTIONS, SCALE, MODEL, SEED)
_MIN_SAMPLED_PER_CLUSTER = 500


@dataclass(frozen=True)
class LabelledRows:
    encoding: Encoding
    rows: Rows  # not necessarily distinct; the counts add up to the clusters' sizes
    values: Array  # the numbers in the user's units, NaN where missing
    labels: Array  # places in `ids`
    ids: Array  # rising

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.labels, self.rows.counts, len(self.ids))


def from_fit(fitted: Fitted, model: Model) -> LabelledRows:
    numbers = fitted.rows.numbers
    values = np.empty_like(numbers)
    for at, number in enumerate(model.encoding.numbers):
        values[:, at] = number.unscaled(numbers[:, at])
    ids = np.sort(model.ids)
    labels = np.searchsorted(ids, model.ids[fitted.labels])
    return LabelledRows(model.encoding, fitted.rows, values, labels, ids)


def roles_of(encoding: Encoding) -> dict[Option[Any], list[str] | None]:
    """The options that choose an encoding's columns, in their roles."""
    return {
        COLUMNS: list(encoding.names),
        EXCLUDE: None,
        NUMERICAL: [each.reading.name for each in encoding.numbers],
        CATEGORICAL: [each.reading.name for each in encoding.categories],
    }


def settings_for_columns(call: Call) -> Settings:
    name = call.settings[MODEL]
    return call.settings | (roles_of(call.models.load(name).encoding) if name else {})


def encoding_for(call: Call, source: Source, as_fitted: bool) -> tuple[Encoding, Source]:
    """An encoding, and the rows that it covers.

    A model gives the columns; with `as_fitted` also their scales, levels and weights.
    """
    if (name := call.settings[MODEL]) and as_fitted:
        return call.models.load(name).encoding.adapt(source)
    settings = settings_for_columns(call)
    found = survey(source, settings)
    found.require_columns()
    sample = draw_sample(found, 0, 0)
    skips_missing = settings[MISSING] == "skip"
    return learn_encoding(found, sample, settings[SCALE], False, skips_missing)[0], found.source


def label_sql(source: Source, name: str, option: str) -> str:
    if not source.find(name) and name == "cluster":
        raise DbclustError(
            f"{source.name} has no column 'cluster'. Cluster it first, for example with "
            f"CALL dpcm(...), or name its labels in `{option}`."
        )
    column = source.column(name, f"`{option}`")
    label = f"try_cast({column.sql} AS INTEGER)"
    is_whole = column.type_id in ("integer", "smallint", "tinyint", "boolean")
    strays = f"SELECT 1 FROM {source.rows} WHERE {label} IS DISTINCT FROM {column.sql} LIMIT 1"
    if not is_whole and (natural_kind(column) != "number" or source.session.rows(strays)):
        raise DbclustError(
            f"Column {column.name!r} is {column.type}, and labels are small whole numbers. Number "
            "its values first, for example with dense_rank()."
        )
    return label


def labelled_source(call: Call) -> tuple[Source, str]:
    """The rows that have a label, and SQL for it."""
    call.source.require_rows()
    label = label_sql(call.source, call.settings[LABEL_COLUMN], "label_column")
    return call.source.where([f"{label} IS NOT NULL"]), label


def read_labelled(call: Call, as_fitted: bool = False) -> LabelledRows:
    """All labelled rows up to 100,000; above that a sample, with some of every cluster."""
    whole, label = labelled_source(call)
    sizes = _sizes(whole, label)
    if not 0 < len(sizes) <= MAX_CLUSTERS:
        raise DbclustError(
            f"Column {call.settings[LABEL_COLUMN]!r} holds {len(sizes):,} labels, and 1 to "
            f"{MAX_CLUSTERS:,} are needed. Name a column of cluster labels in `label_column`."
        )
    source, drawn, rate = whole, sizes, EXACT_ROWS / sum(sizes.values())
    if rate < 1:
        least = _MIN_SAMPLED_PER_CLUSTER
        small = [
            f"WHEN {at} THEN {least / size}" for at, size in sizes.items() if size * rate < least
        ]
        chance = f"CASE {label} {' '.join(small)} ELSE {rate} END" if small else str(rate)
        source = _without_counters(whole.thinned(chance, call.settings[SEED]), whole)
        drawn = _sizes(source, label)
    encoding, source = encoding_for(call, source, as_fitted)
    selected = ", ".join([label, *encoding.values_sql(source)])
    own_ids, *values = call.session.columns(f"SELECT {selected} FROM {source.rows}")
    ids, labels = np.unique(own_ids.to_numpy(), return_inverse=True)
    counts = np.array([sizes[at] / drawn[at] for at in ids.tolist()])[labels]
    numbers, codes = encoding.encode(values)
    raw = np.empty_like(numbers)
    for at in range(raw.shape[1]):
        raw[:, at] = values[at].to_numpy(zero_copy_only=False)
    # In an order of their own, so that no result depends on how the table is stored.
    order = value_order(np.c_[numbers, labels], codes)[0]
    rows = Rows(numbers, codes, counts, encoding.space, rate < 1).take(order)
    return LabelledRows(encoding, rows, raw[order], labels[order], ids)


def _sizes(source: Source, label: str) -> dict[int, int]:
    sql = f"SELECT {label}, count(*) FROM {source.rows} GROUP BY 1 ORDER BY 1"
    return dict(source.session.rows(sql))


def _without_counters(sample: Source, whole: Source) -> Source:
    """A row counter no longer looks like one in a sample, so it is marked as a key."""
    pairs = [
        (Reading(each.name, "number"), each)
        for each in whole.columns
        if each.type_id in INTEGER_TYPES
    ]
    counters = {
        column
        for (reading, column), found in zip(pairs, measure_ranges(whole, pairs), strict=True)
        if is_identifier_number(whole, column, reading, found)
    }
    columns = tuple(
        replace(each, is_key=True) if each in counters else each for each in whole.columns
    )
    return replace(sample, columns=columns)
