"""`cluster_drift`: whether new rows still look like the fitted ones."""

from functools import reduce

import numpy as np
import pyarrow as pa

from ..core.options import LABEL_COLUMN, MODEL, SEED, SOURCE, SOURCE_OPTIONS
from ..core.output import Output
from ..core.rows import Array, Rows
from ..models.baseline import Moments
from ..pipeline.calls import Call, Effect, Function
from ..pipeline.streaming import stream

_MAX_ROWS = 250_000
# A change counts if it is beyond chance, and also large enough to matter.
_STANDARD_ERRORS = 4.0
_SHARE_CHANGE = 0.25  # of the share then
_MORE_OUTLIERS = 0.03
_SHIFT = 0.4  # standard deviations


def _drift(call: Call) -> Output:
    model = call.models.load(call.settings.required(MODEL))
    source = call.source.at_most(_MAX_ROWS, call.settings[SEED])
    encoding, source = model.encoding.adapt(source)
    source.require_rows()

    def measure(values: list[pa.Array]) -> Moments:
        numbers, codes = encoding.encode(values)
        rows = Rows(numbers, codes, np.ones(len(numbers)), encoding.space)
        return model.only.baseline.fences.moments(rows, model.only.assign(numbers, codes).labels)

    batches = stream(source, encoding.values_sql(source), measure)
    then, now = (
        model.only.baseline.moments,
        reduce(Moments.plus, (batch.found for batch in batches)),
    )
    share_then, share_now = model.sizes / model.sizes.sum(), now.rows / now.rows.sum()
    outliers_then, outliers_now = (each.outliers / np.maximum(each.rows, 1) for each in (then, now))
    shifts = _shifts(then, now)
    moved = _differ(share_then, then.rows.sum(), share_now, now.rows.sum())
    moved &= abs(share_now - share_then) > _SHARE_CHANGE * share_then
    strayed = _differ(outliers_then, then.rows, outliers_now, now.rows)
    strayed &= outliers_now > outliers_then + _MORE_OUTLIERS
    records = []
    for at in np.argsort(model.ids):
        shifted = [encoding.readings[column].name for column in np.flatnonzero(shifts[at])]
        reasons = ["share changed"] * int(moved[at]) + ["more outliers"] * int(strayed[at])
        reasons += [f"{name} shifted" for name in sorted(shifted)]
        records.append(
            {
                "cluster": model.ids[at],
                "share_then": share_then[at],
                "share_now": share_now[at],
                "outlier_share": outliers_now[at],
                "drifted": bool(reasons),
                "reason": "; ".join(reasons) or None,
                "rows_used": int(now.rows.sum()),
            }
        )
    return Output.of_records(records)


def _differ(first: Array, first_rows: Array, second: Array, second_rows: Array) -> Array:
    """The two-sample test of proportions."""
    pooled = (first * first_rows + second * second_rows) / (first_rows + second_rows)
    variance = pooled * (1 - pooled) * (1 / first_rows + 1 / np.maximum(second_rows, 1))
    # Half a row of slack keeps one or two rows from counting as evidence.
    slack = 0.5 / first_rows + 0.5 / np.maximum(second_rows, 1)
    return np.asarray(abs(second - first) - slack > _STANDARD_ERRORS * np.sqrt(variance))


def _shifts(then: Moments, now: Moments) -> Array:
    """Per cluster and column: whether the mean, or the share of the centre's level, has moved."""
    before, after = then.rows[:, None], np.maximum(now.rows, 1)[:, None]
    change = abs(now.offsets / after - then.offsets / before)
    rows = before + after
    variance = (then.squares + now.squares) / rows - ((then.offsets + now.offsets) / rows) ** 2
    deviation = np.sqrt(np.maximum(variance, 1e-18))
    threshold = np.maximum(_STANDARD_ERRORS * np.sqrt(1 / before + 1 / after), _SHIFT)
    return np.asarray((change > threshold * deviation) & (now.rows >= 10)[:, None])


CLUSTER_DRIFT = Function(
    "cluster_drift",
    "Per cluster of a model: its share then and now, its outliers, and whether it has drifted.",
    Effect.REPORT,
    (MODEL, SOURCE),
    (*SOURCE_OPTIONS, LABEL_COLUMN, SEED),
    {
        "cluster": "INTEGER",
        "share_then": "DOUBLE",
        "share_now": "DOUBLE",
        "outlier_share": "DOUBLE",
        "drifted": "BOOLEAN",
        "reason": "VARCHAR",
        "rows_used": "BIGINT",
    },
    _drift,
)
