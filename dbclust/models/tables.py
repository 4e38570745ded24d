"""A model as plain tables, and back. sql/model_tables.sql declares them."""

import json

import numpy as np
import pyarrow as pa

from ..core.errors import DbclustError
from ..core.settings import Settings
from ..core.version import __version__
from ..methods import METHODS
from ..methods.method import Arrays
from .baseline import Baseline, Fences, Moments
from .encoding_tables import encoding_tables, read_encoding
from .model import Model

FORMAT_VERSION = 1
PARTS = ("columns", "levels", "clusters", "arrays")  # beside `models`; their rows have a position
Tables = dict[str, pa.Table]


def to_tables(model: Model) -> Tables:
    """Without the column `model`, which says whose rows they are."""
    header = {
        "format_version": FORMAT_VERSION,
        "method": model.method.name,
        "k": model.k,
        "source": model.source,
        "created_at": model.created_at,
        "rows_fitted": model.rows_fitted,
        "settings": json.dumps(model.settings.by_name),
        "notes": model.notes,
    }
    clusters = {
        "cluster": model.ids,
        "name": pa.array(model.names, pa.string()),
        "size": model.sizes,
        "centre": pa.array(model.centres, pa.map_(pa.string(), pa.string())),
    }
    baseline = model.baseline.fences._asdict() | model.baseline.moments._asdict()
    parts = {
        **encoding_tables(model.encoding),
        "clusters": pa.table(clusters),
        "arrays": _array_rows({"method": model.arrays, "baseline": baseline}),
    }
    return {"models": pa.Table.from_pylist([header])} | {
        name: table.append_column("position", pa.array(np.arange(len(table))))
        for name, table in parts.items()
    }


def _array_rows(owners: dict[str, Arrays]) -> pa.Table:
    arrays = [(owner, *each) for owner, named in owners.items() for each in named.items()]
    return pa.table(
        {
            "owner": [owner for owner, _, _ in arrays],
            "name": [name for _, name, _ in arrays],
            "dtype": [array.dtype.name for _, _, array in arrays],
            "shape": [array.shape for _, _, array in arrays],
            "elements": [array.ravel().astype(np.float64) for _, _, array in arrays],
        }
    )


def check_format(name: str, version: int, method: str) -> None:
    if version > FORMAT_VERSION or method not in METHODS:
        raise DbclustError(
            f"Model {name!r} (format {version}, method {method}) comes from a newer dbclust; this "
            f"one, {__version__}, reads up to format {FORMAT_VERSION}. Upgrade dbclust."
        )


def from_tables(name: str, tables: Tables) -> Model:
    try:
        return _read(
            name, tables["models"], {part: tables[part].sort_by("position") for part in PARTS}
        )
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise DbclustError(
            f"Model {name!r} is damaged ({type(error).__name__}: {error}). Fit or import it again."
        ) from error


def _read(name: str, models: pa.Table, parts: Tables) -> Model:
    [header] = models.to_pylist()
    for part, table in parts.items():
        if not np.array_equal(table["position"].to_numpy(), np.arange(len(table))):
            raise ValueError(f"rows of {part} are missing")
    settings = Settings(json.loads(header["settings"]))
    arrays = _read_arrays(parts["arrays"])
    fences, moments = (
        [arrays["baseline"][each] for each in kind._fields] for kind in (Fences, Moments)
    )
    baseline = Baseline(Fences(*fences), Moments(*moments))
    encoding = read_encoding(parts, settings)
    clusters = parts["clusters"]
    if baseline.moments.offsets.shape != (len(clusters), len(encoding.names)):
        raise ValueError("clusters or columns are missing")
    return Model(
        name=name,
        method=METHODS[header["method"]],
        settings=settings,
        encoding=encoding,
        arrays=arrays["method"],
        ids=np.array(clusters["cluster"], np.int32),
        names=clusters["name"].to_pylist(),
        sizes=np.array(clusters["size"], np.int64),
        centres=[dict(centre) for centre in clusters["centre"].to_pylist()],
        measure_baseline=lambda: baseline,
        **{each: header[each] for each in ("source", "created_at", "rows_fitted", "notes")},
    )


def _read_arrays(table: pa.Table) -> dict[str, Arrays]:
    arrays: dict[str, Arrays] = {"method": {}, "baseline": {}}
    described = table.drop_columns("elements").to_pylist()
    for row, elements in zip(described, table["elements"], strict=True):
        values = elements.values.to_numpy(zero_copy_only=False)
        arrays[row["owner"]][row["name"]] = values.astype(row["dtype"]).reshape(row["shape"])
    return arrays
