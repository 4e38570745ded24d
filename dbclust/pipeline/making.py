"""Freezing a fit as a model."""

from datetime import UTC, datetime
from functools import partial
from uuid import uuid4

from ..core.rows import Array
from ..models.baseline import Baseline, measure_baseline
from ..models.model import Model
from ..models.segmentation import Segmentation
from .fitting import Fitted


def make_model(
    fitted: Fitted, source: str, sizes: Array, ids: Array, names: list[str | None]
) -> Model:
    segmentation = Segmentation(
        method=fitted.method,
        encoding=fitted.encoding,
        arrays=fitted.fit.arrays,
        ids=ids,
        names=names,
        descriptions=[None] * len(ids),
        sizes=sizes,
        weights=sizes.astype(float),
        centres=[fitted.encoding.describe(*centre) for centre in zip(*fitted.centres, strict=True)],
        rows_fitted=fitted.rows_fitted,
        warnings=fitted.fit.warnings,
        remarks=fitted.notes,
        has_structure=fitted.fit.has_structure,
        measure_baseline=partial(_baseline, fitted),
    )
    return Model(
        name=fitted.method.name,
        method=fitted.method,
        source=source,
        created_at=datetime.now(UTC).replace(tzinfo=None),
        fit_id=uuid4().hex,
        settings=fitted.settings,
        segmentations={(): segmentation},
    )


def _baseline(fitted: Fitted) -> Baseline:
    return measure_baseline(fitted.rows, fitted.labels, fitted.centres)
