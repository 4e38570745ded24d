"""Freezing fits as a model."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from uuid import uuid4

from ..core.rows import Array
from ..core.settings import Settings
from ..features.groups import GroupKey
from ..methods.method import Method
from ..models.baseline import Baseline, measure_baseline
from ..models.model import Model
from ..models.segmentation import Segmentation
from .cautions import cautions
from .contrasts import Contrasts
from .describing import describe
from .fitting import Fitted
from .numbering import Predecessor, number_clusters
from .private_levels import private_levels


def make_model(
    method: Method,
    source: str,
    settings: Settings,
    segmentations: dict[GroupKey, Segmentation],
    group_types: Sequence[str] = (),
) -> Model:
    now = datetime.now(UTC).replace(tzinfo=None)
    return Model(
        method.name, method, source, now, uuid4().hex, settings, segmentations, tuple(group_types)
    )


def make_segmentation(
    fitted: Fitted,
    sizes: Array,
    weights: Array,
    earlier: list[Predecessor],
    notes: Sequence[str] = (),
) -> Segmentation:
    """`sizes` and `weights` are those of all rows' labels."""
    ids, names, changes = number_clusters(weights, earlier)
    contrasts = Contrasts.of(fitted.encoding, fitted.rows, fitted.labels, fitted.k)
    shares = weights / (weights.sum() or 1)
    return Segmentation(
        method=fitted.method,
        encoding=fitted.encoding,
        arrays=fitted.fit.arrays,
        ids=ids,
        names=names,
        descriptions=list(describe(contrasts, fitted.prepared.marks_gaps)),
        sizes=sizes,
        weights=weights,
        centres=[fitted.encoding.describe(*centre) for centre in zip(*fitted.centres, strict=True)],
        rows_fitted=fitted.rows_fitted,
        warnings=fitted.fit.warnings + cautions(contrasts, shares, ids),
        remarks=[*changes, *fitted.notes, *notes],
        has_structure=fitted.fit.has_structure,
        measure_baseline=partial(_baseline, fitted),
    )


def _baseline(fitted: Fitted) -> Baseline:
    prepared = fitted.prepared
    in_rows = replace(prepared.rows, counts=prepared.rows.counts / prepared.count_per_row)
    fences, moments = measure_baseline(in_rows, fitted.labels, fitted.centres)
    return Baseline(fences, moments, prepared.gaps, private_levels(fitted))
