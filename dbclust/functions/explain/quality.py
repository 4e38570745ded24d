"""`cluster_quality`: silhouette, stability, and agreement with true classes."""

from itertools import pairwise
from typing import Any

import numpy as np

from ...core import agreement
from ...core.errors import DbclustError
from ...core.options import ROW_WEIGHT, SEED, SOURCE, TRUTH
from ...core.output import Output
from ...core.query import template
from ...core.settings import INTEGER, TEXT, Option
from ...features.readings import text_sql
from ...methods import METHODS
from ...pipeline.calls import GROUP, Effect, Function
from .origin import LABELLED_OPTIONS
from .reading import LabelledTable, read_labelled
from .silhouette import silhouette
from .stability import stability

RESAMPLES = Option(
    "resamples", INTEGER, 5, "Refits that measure stability.", minimum=0, maximum=1000
)
METHOD = Option(
    "method",
    TEXT,
    None,
    "The method to refit; by default the one that wrote the labels, or else dpcm.",
    tuple(METHODS),
)
_MAX_CLASSES = 10_000
_SCORES = {
    "acc": agreement.accuracy,
    "purity": agreement.purity,
    "ari": agreement.adjusted_rand,
    "nmi": agreement.normalised_information,
}

Metric = tuple[str, float | None, int]


def table_quality(table: LabelledTable) -> list[dict[str, Any]]:
    settings, work = table.settings, table.labels.source.session.work
    method = METHODS.get(settings[METHOD] or "") or table.method or METHODS["dpcm"]
    truths = _against_truth(table) if settings[TRUTH] else [[] for _ in table.groups]
    records = []
    for labelled, against_truth in zip(table.groups, truths, strict=True):
        with work.stage("silhouette"):
            scores = {"silhouette": silhouette(labelled, settings[SEED], work)}
        if settings[RESAMPLES]:
            with work.stage("stability"):
                scores["stability"] = stability(
                    labelled, method, settings, settings[RESAMPLES], work
                )
        found = [(name, each.overall, each.rows_used) for name, each in scores.items()]
        records += [
            {GROUP: labelled.group} | dict(zip(_COLUMNS, each, strict=True))
            for each in found + against_truth
        ]
    return records


def _against_truth(table: LabelledTable) -> list[list[Metric]]:
    source = table.labels.counted
    truth = source.column(table.settings.required(TRUTH), "`truth`")
    source = source.where([f"{text_sql(truth)} IS NOT NULL"])
    [(count,)] = source.session.rows(f"SELECT count(DISTINCT {truth.sql}) FROM {source.rows}")
    if not 0 < count <= _MAX_CLASSES:
        raise DbclustError(
            f"Column {truth.name!r} has {count:,} classes among the labelled rows, and 1 to "
            f"{_MAX_CLASSES:,} are needed. Name a column of true classes in `truth`."
        )
    sql = template("outcome_tally", value=text_sql(truth), key="0", rows=source.rows)
    groups, labels, classes, rows, weights, _ = (
        each.to_numpy(zero_copy_only=False) for each in source.session.columns(sql)
    )
    starts = np.searchsorted(groups, np.arange(len(table.groups) + 1)).tolist()
    found: list[list[Metric]] = []
    for labelled, span in zip(table.groups, pairwise(starts), strict=True):
        own = slice(*span)
        if not rows[own].any():
            found.append([(name, None, 0) for name in _SCORES])
            continue
        first, second = (np.unique(each[own], return_inverse=True)[1] for each in (labels, classes))
        unit = min(labelled.unit, weights[own].min()) if table.settings[ROW_WEIGHT] else 1
        overlap = agreement.overlap(first, second, weights[own] / unit)
        found.append(
            [(name, score(overlap), int(rows[own].sum())) for name, score in _SCORES.items()]
        )
    return found


_COLUMNS = {"metric": "VARCHAR", "value": "DOUBLE", "rows_used": "BIGINT"}
CLUSTER_QUALITY = Function(
    "cluster_quality",
    "Silhouette and stability; with `truth` also accuracy, purity, ARI and NMI.",
    Effect.REPORT,
    (SOURCE,),
    (TRUTH, RESAMPLES, METHOD, *LABELLED_OPTIONS),
    _COLUMNS,
    lambda call: Output.of_records(table_quality(read_labelled(call))),
    by_group=True,
)
