"""Text files and Excel sheets, read once as text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc

from ..core.caching import cached_property
from ..core.errors import DbclustError
from ..core.limits import MAX_COLUMNS
from .column_types import Typed, with_types
from .delimited import read_delimited
from .layout import BLANK, unnamed
from .names import fold_name
from .workbooks import read_sheet

# With a place: that column as the file spells it. No name in a file starts with a space.
WRITTEN = " written "
_SPELT_ONE_WAY = (pa.string(), pa.int64(), pa.date32())
_CODECS = {".gz": "gzip", ".zst": "zstd"}


class Content(NamedTuple):
    path: str
    data: bytes


@dataclass(frozen=True)
class Cells:
    name: str
    text: pa.Table
    separator: str

    @cached_property
    def typed(self) -> Typed:
        return with_types(self.text, self.separator == ",")

    @property
    def typed_and_written(self) -> pa.Table:
        """A model may take for a category, or read otherwise, what looks like a number here."""
        rows = self.typed.rows
        respelt = [at for at, kind in enumerate(rows.schema.types) if kind not in _SPELT_ONE_WAY]
        respelt = respelt[: max(MAX_COLUMNS - rows.num_columns, 0)]
        return pa.table(
            [*rows.columns, *(self.text[at] for at in respelt)],
            [*rows.column_names, *(f"{WRITTEN}{at}" for at in respelt)],
        )


def is_workbook(name: str) -> bool:
    return name.lower().endswith((".xlsx", ".xlsm", ".xls"))


def parse_cells(
    name: str, contents: Iterable[Content], encoding: str | None, sheet: str | None
) -> Cells:
    """The files of a pattern are stacked by column name."""
    tables, separators = [], []
    spellings: dict[str, str] = {}
    for path, data in contents:
        if is_workbook(name):
            table, separator = read_sheet(data, path, sheet), ","
        else:
            table, separator = read_delimited(_unpacked(path, data), path, encoding)
        names = [spellings.setdefault(fold_name(each), each) for each in table.column_names]
        table = _without_empty_rows(table.rename_columns(names))
        tables.append(table if path == name else _with_folder_columns(table, path))
        separators.append(separator)
    text = pa.concat_tables(tables, promote_options="default")
    is_padding = [
        name == unnamed(at) and text[at].null_count == len(text) > 0
        for at, name in enumerate(text.column_names)
    ]
    kept = [at for at, is_left_out in enumerate(is_padding) if not is_left_out]
    return Cells(name, text.select(kept), max(separators, key=lambda each: each != ","))


def _unpacked(path: str, data: bytes) -> bytes:
    codec = _CODECS.get(path[path.rfind(".") :].lower())
    try:
        return pa.input_stream(pa.py_buffer(data), codec).read() if codec else data
    except OSError as error:
        raise DbclustError(f"Cannot read {path}: {error}.") from None


def _without_empty_rows(table: pa.Table) -> pa.Table:
    empty = None
    for text in table.columns:
        is_blank = pc.equal(pc.utf8_trim(text, BLANK), "").fill_null(True)
        empty = is_blank if empty is None else pc.and_(empty, is_blank)
        if not pc.any(empty).as_py():
            return table
    return table.filter(pc.invert(empty))


def _with_folder_columns(table: pa.Table, path: str) -> pa.Table:
    """A folder such as year=2024 is a column, as DuckDB reads a pattern."""
    for name, value in re.findall(r"([^/\\=]+)=([^/\\=]*)[/\\]", path):
        if fold_name(name) not in map(fold_name, table.column_names):
            known = None if value in ("", "NULL") else unquote(value)
            table = table.append_column(name, pa.repeat(pa.scalar(known, pa.string()), len(table)))
    return table
