"""An encoding as the tables `columns` and `levels` of a stored model, and back.

`columns` has a row per feature. What only some kinds have is in `details`, as JSON.
"""

import json
import math
from dataclasses import asdict, fields
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core.options import MISSING
from ..core.settings import Settings
from ..features.blocks import Block, Cycle, Place, Vector
from ..features.categories import Category
from ..features.encoding import Encoding
from ..features.feature import Coder, Feature
from ..features.numbers import Number
from ..features.projection import Projection
from ..features.readings import Reading
from ..features.tags import Tags

Row = dict[str, Any]

_READING_FIELDS = [each.name for each in fields(Reading)[1:]]
_NUMBER_FIELDS = ("fill", "width", "offset", "spread", "floor", "ceiling", "knots", "ranks")
_LEVELS = pa.schema(
    {"column_name": pa.string(), "code": pa.int32(), "key": pa.string(), "spelling": pa.string()}
)


def encoding_tables(encoding: Encoding) -> dict[str, pa.Table]:
    tags = [each.tags for each in encoding.blocks if isinstance(each, Tags)]
    levels = [_level_rows(each) for each in (*tags, *encoding.categories)]
    return {
        "columns": pa.Table.from_pylist(
            [_column_row(each, encoding) for each in encoding.features]
        ),
        "levels": pa.concat_tables([_LEVELS.empty_table(), *levels]),
    }


def _level_rows(category: Category) -> pa.Table:
    count = len(category.keys)
    names = pa.repeat(category.reading.name, count)
    return pa.table([names, np.arange(count), category.keys, category.spellings], schema=_LEVELS)


def _column_row(feature: Feature, encoding: Encoding) -> Row:
    coder = feature.coder
    details = _details(coder, encoding)
    return {
        "source_position": encoding.names.index(coder.reading.name),
        "column_name": coder.reading.name,
        **{name: getattr(coder.reading, name) for name in _READING_FIELDS},
        **{name: getattr(coder, name, None) for name in ("entropy", *_NUMBER_FIELDS)},
        "details": json.dumps(details, separators=(",", ":")) if details else None,
    }


def _details(coder: Coder, encoding: Encoding) -> Row:
    if isinstance(coder, Category):
        return {}
    if isinstance(coder, Number):
        extras = {"log_unit": coder.log_unit, "levels": coder.levels}
        return {name: value for name, value in extras.items() if value}
    projection = coder.projection
    details: Row = {
        "feature": coder.kind,
        "centre": projection.centre.tolist(),
        "axes": projection.axes.tolist(),
        "scale": projection.scale,
        "radius": projection.radius if coder.is_clipped else None,
        "gap_mark": projection.gap_mark,
    }
    if isinstance(coder, Cycle):
        details |= {"period": coder.period, "start": coder.start}
    elif isinstance(coder, Place):
        position = encoding.names.index(coder.longitude.name)
        details |= {"longitude": asdict(coder.longitude), "longitude_position": position}
    elif isinstance(coder, Tags):
        details |= {"vectors": coder.vectors.tolist(), "shares": coder.shares.tolist()}
    return details


def read_encoding(parts: dict[str, pa.Table], settings: Settings) -> Encoding:
    numbers, blocks, categories, positions = [], [], [], {}
    for row in map(_with_tuples, parts["columns"].to_pylist()):
        reading = Reading(row["column_name"], *(row[name] for name in _READING_FIELDS))
        details = json.loads(row.get("details") or "{}")
        positions[reading.name] = row["source_position"]
        if "feature" in details:
            blocks.append(_read_block(reading, details, parts["levels"]))
            if "longitude" in details:
                positions[details["longitude"]["name"]] = details["longitude_position"]
        elif reading.is_numeric:
            plain = {name: row[name] for name in _NUMBER_FIELDS}
            numbers.append(Number(reading, **plain, **_with_tuples(details)))
        else:
            categories.append(_read_category(reading, row["entropy"], parts["levels"]))
            if not len(categories[-1].keys):
                raise ValueError(f"the levels of {reading.name} are missing")
    names = tuple(sorted(positions, key=positions.__getitem__))
    skips_missing = settings[MISSING] == "skip"
    return Encoding(tuple(numbers), tuple(categories), names, skips_missing, tuple(blocks))


def _with_tuples(row: Row) -> Row:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in row.items()}


def _read_category(reading: Reading, entropy: float, levels: pa.Table) -> Category:
    own = levels.filter(pc.equal(levels["column_name"], reading.name))
    return Category(reading, entropy, own["key"].combine_chunks(), own["spelling"].combine_chunks())


def _read_block(reading: Reading, details: Row, levels: pa.Table) -> Block:
    """Kernels check no bounds, so every shape is checked here."""
    kind, centre = details["feature"], np.array(details["centre"], float).ravel()
    length = {Cycle.kind: 2, Place.kind: 3}.get(kind, len(centre))
    axes = np.array(details["axes"], float).reshape(length, len(details["axes"][0]))
    if len(centre) != length or not axes.size:
        raise ValueError(f"the axes of {reading.name} are incomplete")
    scale, gap_mark = float(details["scale"]), float(details["gap_mark"])
    projection = Projection(centre, axes, scale, float(details["radius"] or math.inf), gap_mark)
    if kind == Cycle.kind:
        period, start = float(details["period"]), float(details["start"])
        return Cycle(reading, period, start, projection=projection)
    if kind == Place.kind:
        return Place(reading, Reading(**_with_tuples(details["longitude"])), projection=projection)
    if kind == Vector.kind:
        return Vector(reading, length, projection=projection)
    tags = _read_category(reading, 0.0, levels)
    vectors = np.array(details["vectors"], float).reshape(len(tags.keys), length)
    shares = np.array(details["shares"], float).reshape(-1, 1 + projection.width)
    return Tags(reading, tags, vectors, shares, projection=projection)
