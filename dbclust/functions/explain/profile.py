"""`cluster_profile`: what sets each cluster apart."""

from typing import Any

import numpy as np

from ...core.options import SOURCE
from ...core.output import Output
from ...core.rows import Array, quantiles
from ...features.categories import Category
from ...features.numbers import Number
from ...pipeline.calls import Call, Effect, Function
from .bins import Bins, inside_and_outside
from .labelled import LABELLED_OPTIONS, LabelledRows, read_labelled


def profile(labelled: LabelledRows) -> list[dict[str, Any]]:
    """A record per cluster and column, the most important column first."""
    encoding, rows = labelled.encoding, labelled.rows
    groups = [np.flatnonzero(labelled.labels == at) for at in range(len(labelled.ids))]
    groups.append(np.arange(len(rows)))
    typical = [
        [_median(number, values[group], rows.counts[group]) for group in groups]
        for number, values in zip(encoding.numbers, labelled.values.T, strict=True)
    ] + [
        [_mode(category, codes[group], rows.counts[group]) for group in groups]
        for category, codes in zip(encoding.categories, rows.codes.T, strict=True)
    ]
    drawn = np.bincount(labelled.labels, rows.counts / (rows.counts.min() if rows.is_sample else 1))
    importance = np.array([_importance(table, drawn) for table in Bins(labelled).tables])
    names = [reading.name for reading in encoding.readings]
    return [
        {
            "cluster": cluster,
            "column_name": names[column],
            "typical": typical[column][at][0],
            "overall": typical[column][-1][0],
            "importance": importance[column, at],
            "typical_share": typical[column][at][1],
            "rows_used": len(rows),
        }
        for at, cluster in enumerate(labelled.ids.tolist())
        for column in np.lexsort((np.array(names), -importance[:, at]))
    ]


def _median(number: Number, values: Array, counts: Array) -> tuple[str | None, None]:
    is_present = ~np.isnan(values)
    if not is_present.any():
        return None, None
    return number.text(float(quantiles(values[is_present], counts[is_present], 0.5))), None


def _mode(category: Category, codes: Array, counts: Array) -> tuple[str | None, float]:
    tally = np.bincount(codes, counts)
    return category.text(int(tally.argmax())), tally.max() / tally.sum()


def _importance(table: Array, drawn: Array) -> Array:
    """The total variation distance of a cluster from the other rows, less what chance gives."""
    if len(table) == 1:
        return np.zeros(1)
    inside, outside = inside_and_outside(table)
    shares = table.sum(axis=0) / table.sum()
    error = np.sqrt(1 / drawn + 1 / (drawn.sum() - drawn))
    by_chance = np.minimum(np.sqrt(shares * (1 - shares)).sum() * error / np.sqrt(2 * np.pi), 0.9)
    distance = abs(inside - outside).sum(axis=1) / 2
    return np.asarray(np.clip((distance - by_chance) / (1 - by_chance), 0, 1))


def _profile(call: Call) -> Output:
    return Output.of_records(profile(read_labelled(call)))


CLUSTER_PROFILE = Function(
    "cluster_profile",
    "Per cluster and column: the typical value, and how much it sets the cluster apart.",
    Effect.REPORT,
    (SOURCE,),
    LABELLED_OPTIONS,
    {
        "cluster": "INTEGER",
        "column_name": "VARCHAR",
        "typical": "VARCHAR",
        "overall": "VARCHAR",
        "importance": "DOUBLE",
        "typical_share": "DOUBLE",
        "rows_used": "BIGINT",
    },
    _profile,
)
