"""`cluster_drift`: whether new rows still look like the fitted ones."""

from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ..core.options import LABEL_COLUMN, MISSING, MODEL, ROW_WEIGHT, SEED, SOURCE, SOURCE_OPTIONS
from ..core.output import Output
from ..core.rows import Array, Rows
from ..features.categories import Category
from ..features.encoding import Encoding, Feature
from ..features.groups import GroupKey
from ..features.row_weights import row_weight_sql
from ..models.baseline import Moments
from ..models.model import Model
from ..models.segmentation import Segmentation
from ..pipeline.calls import GROUP, Call, Effect, Function
from ..pipeline.labeller import Labeller
from ..pipeline.streaming import stream
from ..source.relation import Source

_MAX_ROWS = 250_000  # these show a change of a hundredth of a standard deviation
_ROWS_PER_GROUP = 2_500  # with many groups, more are read: enough for the sizes below
# A change counts if it is beyond chance, and also large enough to matter.
_STANDARD_ERRORS = 4.0  # hundreds of tests then give a false alarm in one run of a hundred
_SHARE_CHANGE = 0.25  # of the share then
_MORE_OUTLIERS = 0.03
_GAP_CHANGE = 0.05
_SHIFT = 0.4  # standard deviations
_MIN_ROWS_TO_SHIFT = 10  # the mean of fewer is not normal


class _Seen(NamedTuple):
    """Sums over one group's new rows."""

    moments: Moments  # by weight, of the rows that get a label
    squared_weights: float
    labelled: int
    rows: int
    gaps: Array  # per feature

    def plus(self, other: "_Seen") -> "_Seen":
        return _Seen(
            self.moments.plus(other.moments),
            self.squared_weights + other.squared_weights,
            self.labelled + other.labelled,
            self.rows + other.rows,
            self.gaps + other.gaps,
        )


def _drift(call: Call) -> Output:
    model = call.models.load(call.settings.required(MODEL))
    call.source.require_rows()
    most = max(_MAX_ROWS, _ROWS_PER_GROUP * len(model.segmentations))
    source = call.source.at_most(most, call.settings[SEED])
    is_weighted = bool((name := model.settings[ROW_WEIGHT]) and source.find(name))
    seen, new_groups = _read(model, source, is_weighted)
    records = [
        record | {GROUP: list(key)}
        for key, each in model.segmentations.items()
        for record in _compare(each, seen.get(key), is_weighted, model.settings[MISSING] == "skip")
    ]
    for key in sorted(new_groups, key=repr):
        found = {"drifted": True, "reason": "new group", "rows_used": new_groups[key]}
        records.append(dict.fromkeys(CLUSTER_DRIFT.columns) | found | {GROUP: list(key)})
    return Output.of_records(records)


def _read(
    model: Model, source: Source, is_weighted: bool
) -> tuple[dict[GroupKey, _Seen], Counter[GroupKey]]:
    labeller, source = Labeller.of_model(model, source, skips=False)  # gaps are counted too
    weight_sql = row_weight_sql(source, model.settings) if is_weighted else None

    def measure(values: list[pa.Array]) -> list[tuple[GroupKey, _Seen | int]]:
        weights = values[0].to_numpy()
        return [
            (
                key,
                _measure(
                    model.segmentations[key], labeller.rules[key].encoding, own, weights[rows]
                ),
            )
            if own
            else (key, len(weights[rows]))
            for key, rows, own in labeller.parts(values[1:])
        ]

    seen: dict[GroupKey, _Seen] = {}
    new_groups: Counter[GroupKey] = Counter()
    for batch in stream(
        source,
        [weight_sql or "1::DOUBLE", *labeller.values_sql],
        measure,
        values_per_row=labeller.values_per_row,
        every_row=False,
        order_by=labeller.order_by,
    ):
        for key, part in batch.found:
            if isinstance(part, int):
                new_groups[key] += part
            else:
                seen[key] = seen[key].plus(part) if key in seen else part
    return seen, new_groups


def _measure(
    fitted: Segmentation, encoding: Encoding, values: list[pa.Array], weights: Array
) -> _Seen:
    rows = Rows(*encoding.encode(values), weights, encoding.space)
    gaps = np.column_stack([_gaps(each, values, rows.codes) for each in encoding.features])
    if encoding.skips_missing:
        rows = rows.take(np.flatnonzero(~gaps.any(axis=1)))
    moments = fitted.baseline.fences.moments(rows, fitted.assign(rows.numbers, rows.codes).labels)
    return _Seen(moments, float((rows.counts**2).sum()), len(rows), len(gaps), gaps.sum(axis=0))


def _gaps(feature: Feature, values: list[pa.Array], codes: Array) -> Array:
    """A category's codes mostly tell, which spares reading its spellings again."""
    if isinstance(feature.coder, Category) and codes[:, feature.code].min(initial=0) >= 0:
        return np.asarray(feature.coder.spellings.is_null())[codes[:, feature.code]]
    return feature.gaps(values)


def _compare(
    fitted: Segmentation, seen: _Seen | None, is_weighted: bool, skips_missing: bool
) -> list[dict[str, Any]]:
    then, features = fitted.baseline.moments, fitted.encoding.features
    now = then.scaled(0)
    if seen and seen.squared_weights:  # in effective rows (Kish), as the baseline is
        now = seen.moments.scaled(seen.moments.rows.sum() / seen.squared_weights)
    share_then = (fitted if is_weighted else replace(fitted, weights=fitted.sizes)).shares
    share_now = now.rows / (now.rows.sum() or 1)
    outliers_then, outliers_now = (each.outliers / _or_one(each.rows) for each in (then, now))
    moved = _differ(share_then, then.rows.sum(), share_now, now.rows.sum())
    moved &= abs(share_now - share_then) > _SHARE_CHANGE * share_then
    strayed = _differ(outliers_then, then.rows, outliers_now, now.rows)
    strayed &= outliers_now > outliers_then + _MORE_OUTLIERS
    shifts = _shifts(then, now)
    of_all = _gap_changes(fitted, seen, skips_missing) if seen else ["no rows"]
    records = []
    for at in np.argsort(fitted.ids):
        shifted = {features[owner].name for owner in fitted.encoding.owners[shifts[at]]}
        reasons = of_all + ["share changed"] * int(moved[at]) + ["more outliers"] * int(strayed[at])
        reasons += [f"{name} shifted" for name in sorted(shifted)]
        records.append(
            {
                "cluster": fitted.ids[at],
                "share_then": share_then[at],
                "share_now": share_now[at],
                "outlier_share": outliers_now[at],
                "drifted": bool(reasons),
                "reason": "; ".join(reasons) or None,
                "rows_used": seen.labelled if seen else 0,
            }
        )
    return records


def _gap_changes(fitted: Segmentation, seen: _Seen, skips_missing: bool) -> list[str]:
    """Over all clusters, since a row that loses a value may also change its cluster."""
    then, now = fitted.baseline.gaps, seen.gaps / seen.rows
    if then is None:  # format 1 did not store them, but no column that it used was empty
        then, changed = now, (now == 1) & (seen.rows >= _MIN_ROWS_TO_SHIFT)
    else:
        changed = _differ(then, np.float64(fitted.sizes.sum()), now, np.float64(seen.rows))
        # Under 'skip', `then` is only an upper bound.
        changed &= (now - then if skips_missing else abs(now - then)) > _GAP_CHANGE
    return sorted(
        f"{feature.name} is all NULL"
        if now[at] == 1
        else f"{feature.name} is {now[at]:.0%} NULL, was {'at most ' * skips_missing}{then[at]:.0%}"
        for at, feature in enumerate(fitted.encoding.features)
        if changed[at]
    )


def _or_one(rows: Any) -> Array:
    return np.where(rows > 0, rows, 1)


def _differ(first: Array, first_rows: Any, second: Array, second_rows: Any) -> Array:
    """The two-sample test of proportions."""
    pooled = (first * first_rows + second * second_rows) / _or_one(first_rows + second_rows)
    inverse = 1 / _or_one(first_rows) + 1 / _or_one(second_rows)
    # Half a row of slack on each side keeps one or two rows from counting as evidence.
    error = np.sqrt(np.maximum(pooled * (1 - pooled), 0) * inverse)
    return np.asarray(abs(second - first) - inverse / 2 > _STANDARD_ERRORS * error)


def _shifts(then: Moments, now: Moments) -> Array:
    """Per cluster and column: whether the mean, or the share of the centre's level, has moved."""
    before, after = _or_one(then.rows)[:, None], _or_one(now.rows)[:, None]
    change = abs(now.offsets / after - then.offsets / before)
    rows = before + after
    variance = (then.squares + now.squares) / rows - ((then.offsets + now.offsets) / rows) ** 2
    deviation = np.sqrt(np.maximum(variance, 1e-18))
    threshold = np.maximum(_STANDARD_ERRORS * np.sqrt(1 / before + 1 / after), _SHIFT)
    return np.asarray((change > threshold * deviation) & (now.rows >= _MIN_ROWS_TO_SHIFT)[:, None])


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
    by_group=True,
)
