"""Encoded rows with their labels: what profiles, rules, reasons, scores and pictures read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from ..calls import Call
from ..errors import DbclustError
from ..features.encoding import Encoding, learn_encoding
from ..features.readings import EXACT_TYPES
from ..features.roles import survey
from ..features.sample import draw_sample
from ..limits import EXACT_ROWS, MOST_CLUSTERS
from ..models.model import Model
from ..options import COLUMN_OPTIONS, MODEL, SEED, Settings, scale_option
from ..pipeline.fitting import Fitted
from ..query import template
from ..rows import Array, Rows, value_order
from ..source.relation import Column, Source

LABELLED_OPTIONS = (*COLUMN_OPTIONS, scale_option("minmax"), MODEL, SEED)
_LEAST_SAMPLED_PER_CLUSTER = 500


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


def settings_for_columns(call: Call) -> Settings:
    """The call's column options, or those that give a model's columns their roles."""
    if not call.settings["model"]:
        return call.settings
    readings = call.models.load(call.settings["model"]).encoding.readings
    return call.settings | {
        "columns": [each.name for each in readings],
        "numerical": [each.name for each in readings if each.is_numeric],
        "categorical": [each.name for each in readings if not each.is_numeric],
    }


def encoding_for(call: Call, source: Source) -> tuple[Encoding, Source]:
    """The model's encoding, or one learnt from the source; and the rows that it covers."""
    settings = call.settings
    if settings["model"]:
        return call.models.load(settings["model"]).encoding.adapt(source)
    found = survey(source, settings)
    found.require_columns()
    sample = draw_sample(found, 0, 0)
    skips_missing = settings["missing"] == "skip"
    return learn_encoding(found, sample, settings["scale"], False, skips_missing)[0], found.source


def label_column(source: Source, name: str, option: str = "label_column") -> Column:
    if not source.find(name) and name == "cluster":
        raise DbclustError(
            f"{source.name} has no column 'cluster'. Cluster it first, for example with "
            "CALL dpcm(...), or name its labels in `label_column`."
        )
    column = source.column(name, f"`{option}`")
    if column.type_id not in EXACT_TYPES | {"double", "float", "boolean"}:
        raise DbclustError(
            f"Column {column.name!r} is {column.type}, and labels are whole numbers. Number its "
            "values first, for example with dense_rank()."
        )
    return column


def labelled_source(call: Call) -> tuple[Source, str]:
    """The rows that have a label, and SQL for it."""
    call.source.require_rows()
    column = label_column(call.source, call.settings["label_column"])
    label = f"try_cast({column.sql} AS INTEGER)"
    return call.source.where([f"{label} IS NOT NULL"]), label


def read_labelled(call: Call) -> LabelledRows:
    """All labelled rows up to 100,000; above that a sample, with some of every cluster."""
    source, label = labelled_source(call)
    session = call.session
    sizes = dict(session.rows(f"SELECT {label}, count(*) FROM {source.rows} GROUP BY 1 ORDER BY 1"))
    if not 0 < len(sizes) <= MOST_CLUSTERS:
        raise DbclustError(
            f"Column {call.settings['label_column']!r} holds {len(sizes):,} labels, and 1 to "
            f"{MOST_CLUSTERS:,} are needed. Name a column of cluster labels in `label_column`."
        )
    rate = EXACT_ROWS / sum(sizes.values())
    if rate < 1:
        rates = (
            f"({at}, {max(rate, _LEAST_SAMPLED_PER_CLUSTER / size)})" for at, size in sizes.items()
        )
        columns = [column.sql for column in source.columns]
        sql = template(
            "stratified_sample",
            rows=source.rows,
            label=label,
            rates=rates,
            columns=columns,
            seed=call.settings["seed"],
        )
        source = replace(source, relation=session.temporary_table(sql))
    drawn = dict(session.rows(f"SELECT {label}, count(*) FROM {source.rows} GROUP BY 1"))
    encoding, source = encoding_for(call, source)
    found = session.arrow(
        f"SELECT {label}, {', '.join(encoding.values_sql(source))} FROM {source.rows}"
    )
    own_ids, *values = (column.combine_chunks() for column in found.columns)
    ids, labels = np.unique(own_ids.to_numpy(), return_inverse=True)
    counts = np.array([sizes[at] / drawn[at] for at in ids.tolist()])[labels]
    numbers, codes = encoding.encode(values)
    raw = raw_numbers(encoding, values)
    # In an order of their own, so that no result depends on how the table is stored.
    order = value_order(np.c_[numbers, labels], codes)[0]
    rows = Rows(numbers, codes, counts, encoding.space, rate < 1).take(order)
    return LabelledRows(encoding, rows, raw[order], labels[order], ids)


def raw_numbers(encoding: Encoding, values: Sequence[pa.Array]) -> Array:
    columns = [each.to_numpy(zero_copy_only=False) for each in values[: len(encoding.numbers)]]
    return np.array(columns).reshape(len(columns), len(values[0])).T
