"""Frames as Arrow tables that DuckDB reads alike on every version.

Its own pandas reader types an object column from a sample, and refuses several common types.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core.errors import DbclustError
from ..core.optional import is_from
from ..core.query import literals, quote
from .relation import Column

_MISSING = {"None", "nan", "<NA>", "NaT"}


@dataclass(frozen=True)
class OrderedColumn(Column):
    """An ENUM whose order the user has declared to mean something."""

    is_ordered: bool = True


class Frame(NamedTuple):
    rows: pa.Table | pa.RecordBatchReader
    selected: str  # the SELECT list that gives its columns their names and types
    ordered: Collection[int] = ()  # the places of ordered categories


def read_frame(frame: Any) -> Frame:
    if hasattr(frame, "to_frame") and not hasattr(frame, "columns"):  # a Series
        frame = frame.to_frame()
    if is_from(frame, "pandas") and hasattr(frame, "columns"):
        columns = [_from_pandas(values) for _, values in frame.items()]
        return _named(columns, [str(name) for name in frame.columns], dictionaries_are_enums=True)
    if is_from(frame, "polars") and hasattr(frame, "lazy"):
        frame = frame.lazy().collect()
        columns = [_from_polars(values) for values in frame.get_columns()]
        return _named(columns, frame.columns, dictionaries_are_enums=True)
    if isinstance(frame, pa.Table | pa.RecordBatch):
        return _named(frame.columns, frame.column_names, dictionaries_are_enums=False)
    if hasattr(frame, "scanner"):  # an Arrow data set
        return Frame(frame.scanner().to_reader(), "*")
    if hasattr(frame, "__arrow_c_stream__"):
        return Frame(pa.RecordBatchReader.from_stream(frame), "*")
    raise DbclustError(
        "The source must be a table name, a file path, a DuckDB relation, or a pandas, polars "
        f"or Arrow frame, not {type(frame).__name__}."
    )


def column_from_objects(values: Any) -> pa.Array:
    """Values of no one type become text."""
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):
        is_missing = [not isinstance(each, str) and str(each) in _MISSING for each in values]
        return pa.array([str(each) for each in values], pa.string(), mask=np.array(is_missing))


def _from_pandas(values: Any) -> pa.Array:
    kind = str(values.dtype).lower()
    if kind == "category":
        codes, levels = values.cat.codes.to_numpy(), [str(each) for each in values.cat.categories]
        return pa.DictionaryArray.from_arrays(
            codes, pa.array(levels, pa.string()), mask=codes < 0, ordered=values.cat.ordered
        )
    if kind.startswith("sparse"):
        values = values.sparse.to_dense()
    elif kind.startswith("period"):
        values = values.dt.to_timestamp()
    elif kind.startswith("interval"):
        values = values.astype(object)
    elif isinstance(values.dtype, np.dtype) and not values.dtype.isnative:
        values = values.to_numpy().astype(values.dtype.newbyteorder("="))
    return column_from_objects(values)


def _from_polars(values: Any) -> pa.Array:
    kind = str(values.dtype)
    if kind == "Object":
        return column_from_objects(values.to_list())
    if kind.startswith(("Enum", "Categorical")):
        is_enum, texts = kind.startswith("Enum"), values.cast(str).to_arrow()
        levels = (
            values.dtype.categories if is_enum else values.cast(str).drop_nulls().unique().sort()
        )
        known = levels.to_arrow().cast(texts.type)
        return pa.DictionaryArray.from_arrays(pc.index_in(texts, value_set=known), known)
    return (values.cast(float) if kind.endswith("Int128") else values).to_arrow()


def _levels(values: pa.DictionaryArray | pa.ChunkedArray) -> list[str]:
    """In the category's own order, with those that no row has."""
    whole = values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
    return list(whole.dictionary.cast(pa.string()).unique().drop_null().to_pylist())


def _named(columns: list[pa.Array], names: list[str], dictionaries_are_enums: bool) -> Frame:
    """By position, since a frame's names may repeat. As an ENUM, '1' and '2' stay categories."""
    if not columns:
        raise DbclustError("The frame has no columns.")
    arrays, selected, ordered = {}, [], set()
    for at, (values, name) in enumerate(zip(columns, names, strict=True)):
        cast = ""
        if pa.types.is_float16(values.type):
            values = values.cast(pa.float32())
        elif dictionaries_are_enums and pa.types.is_dictionary(values.type):
            if levels := _levels(values):
                cast = f"::ENUM({literals(levels)})"
                ordered |= {at} if values.type.ordered else set()
            values = values.cast(pa.string())
        arrays[f"c{at}"] = values
        selected.append(f"frame.c{at}{cast} AS {quote(name or f'column{at}')}")
    return Frame(pa.table(arrays), ", ".join(selected), ordered)
