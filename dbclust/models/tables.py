"""A model as plain tables, and back. sql/model_tables.sql declares them."""

import json
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from ..core.errors import DbclustError
from ..core.options import GROUP_BY
from ..core.settings import Settings
from ..core.version import __version__
from ..features.encoding import Encoding
from ..methods import METHODS
from ..methods.method import Method
from .arrays import ArraysByOwner, arrays_table, read_arrays
from .baseline import Baseline
from .encoding_tables import encoding_tables, read_encoding
from .migration import FORMAT_1_PARTS, Tables, from_format_1
from .model import Model
from .segmentation import Segmentation

FORMAT_VERSION = 2
PARTS = ("groups", *FORMAT_1_PARTS)  # beside `models`; their rows have a position
_ENCODING_PARTS = ("columns", "levels")
_TEXTS = pa.list_(pa.string())
_HEADER = pa.schema(
    {
        "format_version": pa.int32(),
        "method": pa.string(),
        "k": pa.int32(),
        "source": pa.string(),
        "created_at": pa.timestamp("us"),
        "rows_fitted": pa.int64(),
        "settings": pa.string(),
        "notes": pa.string(),
        "fit_id": pa.string(),
        "group_types": _TEXTS,
        "shared_notes": _TEXTS,
    }
)
_GROUPS = pa.schema(
    {
        "key": _TEXTS,
        "rows_fitted": pa.int64(),
        "warnings": _TEXTS,
        "remarks": _TEXTS,
        "has_structure": pa.bool_(),
    }
)
# Per column of `clusters`: the field of `Segmentation` that it holds, and its type.
_CLUSTERS = {
    "cluster": ("ids", pa.int32()),
    "name": ("names", pa.string()),
    "size": ("sizes", pa.int64()),
    "centre": ("centres", pa.map_(pa.string(), pa.string())),
    "description": ("descriptions", pa.string()),
    "weight": ("weights", pa.float64()),
}


def header_row(model: Model) -> dict[str, Any]:
    """The model's row of `models`."""
    encoded = {
        "format_version": FORMAT_VERSION,
        "method": model.method.name,
        "settings": json.dumps(model.settings.by_name),
    }
    return {name: encoded.get(name) or getattr(model, name) for name in _HEADER.names}


def to_tables(model: Model) -> Tables:
    """Without the column `model`, which says whose rows they are."""
    segmentations = list(model.segmentations.values())
    groups = [
        {"key": key} | {name: getattr(each, name) for name in _GROUPS.names[1:]}
        for key, each in model.segmentations.items()
    ]
    clusters = {
        name: pa.array([value for each in segmentations for value in getattr(each, field)], kind)
        for name, (field, kind) in _CLUSTERS.items()
    }
    encodings = [encoding_tables(each.encoding) for each in segmentations]
    parts = {
        "groups": pa.Table.from_pylist(groups, _GROUPS),
        **{part: _stacked([each[part] for each in encodings]) for part in _ENCODING_PARTS},
        "clusters": _in_groups(pa.table(clusters), [each.k for each in segmentations]),
        "arrays": arrays_table(
            [{"method": each.arrays, "baseline": each.baseline.arrays()} for each in segmentations]
        ),
    }
    return {"models": pa.Table.from_pylist([header_row(model)], _HEADER)} | {
        name: table.append_column("position", pa.array(np.arange(len(table))))
        for name, table in parts.items()
    }


def _stacked(tables: list[pa.Table]) -> pa.Table:
    whole = pa.concat_tables(tables, promote_options="permissive").combine_chunks()
    return _in_groups(whole, [len(table) for table in tables])


def _in_groups(table: pa.Table, lengths: list[int]) -> pa.Table:
    return table.append_column("group_position", [np.repeat(np.arange(len(lengths)), lengths)])


def parts_of_format(version: int) -> tuple[str, ...]:
    return FORMAT_1_PARTS if version == 1 else PARTS


def check_format(name: str, version: int, method: str) -> None:
    if version > FORMAT_VERSION or method not in METHODS:
        raise DbclustError(
            f"Model {name!r} (format {version}, method {method}) comes from a newer dbclust; this "
            f"one, {__version__}, reads up to format {FORMAT_VERSION}. Upgrade dbclust."
        )


def from_tables(name: str, tables: Tables) -> Model:
    try:
        if tables["models"]["format_version"][0].as_py() == 1:
            tables = from_format_1(tables)
        return _read(name, tables["models"], {part: _in_order(tables, part) for part in PARTS})
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise DbclustError(
            f"Model {name!r} is damaged ({type(error).__name__}: {error}). Fit or import it again."
        ) from error


def _in_order(tables: Tables, part: str) -> pa.Table:
    table = tables[part].sort_by("position")
    if not np.array_equal(table["position"].to_numpy(), np.arange(len(table))):
        raise ValueError(f"rows of {part} are missing")
    return table


def _read(name: str, models: pa.Table, parts: Tables) -> Model:
    [header] = models.to_pylist()
    method, settings = METHODS[header["method"]], Settings(json.loads(header["settings"]))
    groups = parts["groups"].to_pylist()
    widths = {len(header["group_types"]), len(settings[GROUP_BY] or ())}
    if not groups or len(widths | {len(group["key"]) for group in groups}) > 1:
        raise ValueError("groups are missing")
    spans = {part: _spans(parts[part], len(groups)) for part in (*_ENCODING_PARTS, "clusters")}
    clusters, arrays = parts["clusters"].to_pydict(), read_arrays(parts["arrays"], len(groups))
    segmentations = {}
    for at, group in enumerate(groups):
        own = {part: parts[part][spans[part][at]] for part in _ENCODING_PARTS}
        rows = {name: clusters[name][spans["clusters"][at]] for name in _CLUSTERS}
        segmentations[tuple(group["key"])] = _segmentation(
            method, read_encoding(own, settings), arrays[at], group, rows
        )
    return Model(
        name=name,
        method=method,
        settings=settings,
        segmentations=segmentations,
        group_types=tuple(header["group_types"]),
        **{each: header[each] for each in ("source", "created_at", "fit_id", "shared_notes")},
    )


def _spans(table: pa.Table, groups: int) -> list[slice]:
    edges = np.searchsorted(table["group_position"].to_numpy(), np.arange(groups + 1)).tolist()
    if edges[-1] != len(table):
        raise ValueError("groups are missing")
    return [slice(*span) for span in pairwise(edges)]


def _segmentation(
    method: Method,
    encoding: Encoding,
    arrays: ArraysByOwner,
    group: dict[str, Any],
    clusters: dict[str, list[Any]],
) -> Segmentation:
    if arrays["baseline"]["offsets"].shape != (len(clusters["cluster"]), len(encoding.owners)):
        raise ValueError("clusters or columns are missing")
    Baseline.of(arrays["baseline"])  # fails now, not at its first use, if an array is missing
    return Segmentation(
        method=method,
        encoding=encoding,
        arrays=arrays["method"],
        ids=np.array(clusters["cluster"], np.int32),
        names=clusters["name"],
        descriptions=clusters["description"],
        sizes=np.array(clusters["size"], np.int64),
        weights=np.array(clusters["weight"], np.float64),
        centres=[dict(centre) for centre in clusters["centre"]],
        measure_baseline=partial(Baseline.of, arrays["baseline"]),
        **{name: group[name] for name in _GROUPS.names[1:]},
    )
