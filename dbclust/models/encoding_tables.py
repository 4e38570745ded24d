"""An encoding as the tables `columns` and `levels` of a stored model, and back."""

from dataclasses import fields
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ..core.options import MISSING
from ..core.settings import Settings
from ..features.categories import Category
from ..features.encoding import Encoding
from ..features.numbers import Number
from ..features.readings import Reading

_NUMBER_FIELDS = [each.name for each in fields(Number) if each.name != "reading"]
_LEVELS = pa.schema(
    {"column_name": pa.string(), "code": pa.int32(), "key": pa.string(), "spelling": pa.string()}
)


def encoding_tables(encoding: Encoding) -> dict[str, pa.Table]:
    levels = [
        pa.table(
            [
                [each.reading.name] * len(each.keys),
                range(len(each.keys)),
                each.keys,
                each.spellings,
            ],
            _LEVELS.names,
        ).cast(_LEVELS)
        for each in encoding.categories
    ]
    features = [*encoding.numbers, *encoding.categories]
    return {
        "columns": pa.Table.from_pylist([_column_row(each, encoding) for each in features]),
        "levels": pa.concat_tables([_LEVELS.empty_table(), *levels]),
    }


def _column_row(feature: Any, encoding: Encoding) -> dict[str, Any]:
    reading = feature.reading
    return {
        "source_position": encoding.names.index(reading.name),
        "column_name": reading.name,
        **{
            name: getattr(reading, name)
            for name in ("kind", "weight", "pattern", "origin", "blanks")
        },
        **{name: getattr(feature, name, None) for name in ("entropy", *_NUMBER_FIELDS)},
    }


def read_encoding(parts: dict[str, pa.Table], settings: Settings) -> Encoding:
    columns, levels = parts["columns"].to_pylist(), parts["levels"]
    numbers, categories = [], []
    for row in columns:
        row = {
            name: tuple(value) if isinstance(value, list) else value for name, value in row.items()
        }
        reading = Reading(row["column_name"], *(row[each.name] for each in fields(Reading)[1:]))
        if reading.is_numeric:
            numbers.append(Number(reading, *(row[name] for name in _NUMBER_FIELDS)))
        else:
            own = levels.filter(pc.equal(levels["column_name"], reading.name))
            if not len(own):
                raise ValueError(f"the levels of {reading.name} are missing")
            texts = (own[each].combine_chunks() for each in ("key", "spelling"))
            categories.append(Category(reading, row["entropy"], *texts))
    names = [row["column_name"] for row in sorted(columns, key=lambda row: row["source_position"])]
    return Encoding(tuple(numbers), tuple(categories), tuple(names), settings[MISSING] == "skip")
