"""`cluster_quality`: silhouette, stability, and agreement with true classes."""

import numpy as np

from ...core import agreement
from ...core.errors import DbclustError
from ...core.options import SEED, SOURCE, TRUTH
from ...core.output import Output
from ...core.query import template
from ...pipeline.calls import Call, Effect, Function
from .labelled import LABELLED_OPTIONS, labelled_source, read_labelled
from .silhouette import silhouette
from .stability import METHOD, RESAMPLES, stability

_EXACT_SILHOUETTE_ROWS = 10_000
_SILHOUETTE_SAMPLE = 4_000
_MAX_CLASSES = 10_000
_SCORES = {
    "acc": agreement.accuracy,
    "purity": agreement.purity,
    "ari": agreement.adjusted_rand,
    "nmi": agreement.normalised_information,
}


def _quality(call: Call) -> Output:
    against_truth = _against_truth(call) if call.settings[TRUTH] else []
    labelled = read_labelled(call, as_fitted=True)
    rows, labels = labelled.rows, labelled.labels
    if len(rows) > _EXACT_SILHOUETTE_ROWS:
        random = np.random.default_rng(call.settings[SEED])
        chosen = np.sort(random.permutation(len(rows))[:_SILHOUETTE_SAMPLE])
        rows, labels = rows.take(chosen), labels[chosen]
    with call.session.work.stage("silhouette"):
        found = [("silhouette", silhouette(rows, labels, call.session.work), len(rows))]
    if call.settings[RESAMPLES]:
        found.append(("stability", *stability(call, labelled.encoding, len(labelled.ids))))
    return Output.of_records(
        [dict(zip(_COLUMNS, each, strict=True)) for each in found + against_truth]
    )


def _against_truth(call: Call) -> list[tuple[str, float | None, int]]:
    source, label = labelled_source(call)
    truth = source.column(call.settings.required(TRUTH), "`truth`")
    source = source.where([f"{truth.sql} IS NOT NULL"])
    [(classes,)] = call.session.rows(f"SELECT count(DISTINCT {truth.sql}) FROM {source.rows}")
    if not 0 < classes <= _MAX_CLASSES:
        raise DbclustError(
            f"Column {truth.name!r} has {classes:,} classes among the labelled rows, and 1 to "
            f"{_MAX_CLASSES:,} are needed. Name a column of true classes in `truth`."
        )
    sql = template("cross_table", first=label, second=f"hash({truth.sql})", rows=source.rows)
    *values, counts = (each.to_numpy() for each in call.session.columns(sql))
    clusters, classes = (np.unique(each, return_inverse=True)[1] for each in values)
    table = agreement.overlap(clusters, classes, counts)
    return [(name, score(table), int(counts.sum())) for name, score in _SCORES.items()]


_COLUMNS = {"metric": "VARCHAR", "value": "DOUBLE", "rows_used": "BIGINT"}
CLUSTER_QUALITY = Function(
    "cluster_quality",
    "Silhouette and stability; with `truth` also accuracy, purity, ARI and NMI.",
    Effect.REPORT,
    (SOURCE,),
    (
        TRUTH,
        RESAMPLES,
        METHOD,
        *LABELLED_OPTIONS,
    ),
    _COLUMNS,
    _quality,
)
