"""Freezing a fit as a model."""

from datetime import UTC, datetime

from ..core.rows import Array
from ..models.baseline import measure_baseline
from ..models.model import Model
from .fitting import Fitted


def make_model(
    fitted: Fitted, source: str, sizes: Array, ids: Array, names: list[str | None]
) -> Model:
    return Model(
        name=fitted.method.name,
        method=fitted.method,
        source=source,
        created_at=datetime.now(UTC).replace(tzinfo=None),
        settings=fitted.settings,
        rows_fitted=fitted.rows_fitted,
        notes="; ".join(fitted.notes),
        encoding=fitted.encoding,
        arrays=fitted.fit.arrays,
        ids=ids,
        names=names,
        sizes=sizes,
        centres=[fitted.encoding.describe(*centre) for centre in zip(*fitted.centres, strict=True)],
        measure_baseline=lambda: measure_baseline(fitted.rows, fitted.labels, fitted.centres),
    )
