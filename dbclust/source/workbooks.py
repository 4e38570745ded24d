"""The cells of an Excel sheet, as the text that a CSV file would hold. Calamine reads it."""

import io
from datetime import datetime, time
from typing import Any

import pyarrow as pa

from ..core.errors import DbclustError, alternatives, listed
from ..core.optional import require
from .layout import HEAD_ROWS, column_names, find_header, require_names

_LARGEST_WHOLE = 1e16  # from here a double skips whole numbers, and is written with an exponent


def read_sheet(content: bytes, name: str, sheet: str | None) -> pa.Table:
    calamine = require("python_calamine", "excel", f"Reading {name}")
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        values = _sheet(book, _choose(book, name, sheet, calamine)).to_python()
    except calamine.CalamineError as error:
        raise DbclustError(
            f"Cannot read {name}: {error}. Save it again as a workbook without a password."
        ) from None
    head = [list(map(_text, row)) for row in values[:HEAD_ROWS]]
    header = find_header(head, name)
    require_names(head, header, name)
    names = column_names(head[header], len(head[header]))
    rows = values[header + 1 :]
    return pa.table([_column([row[at] for row in rows]) for at in range(len(names))], names)


def _sheet(book: Any, name: str) -> Any:
    return book.get_sheet_by_name(name, load_merged_cells=False)


def _choose(book: Any, name: str, sheet: str | None, calamine: Any) -> str:
    if sheet is not None:
        for known in book.sheet_names:
            if known.casefold() == sheet.casefold():
                return str(known)
        raise DbclustError(
            f"{name} has no sheet {sheet!r}. {alternatives(sheet, book.sheet_names)}"
        )
    shown = [
        each.name
        for each in book.sheets_metadata
        if each.visible == calamine.SheetVisibleEnum.Visible
        and each.typ == calamine.SheetTypeEnum.WorkSheet
    ]
    if len(shown) > 1:
        sheets = (_sheet(book, each) for each in shown)
        sizes = {each.name: (each.height, each.width) for each in sheets}
        tables = [each for each in shown if min(sizes[each]) > 1]
        shown = tables or [each for each in shown if min(sizes[each])]
    if len(shown) > 1:
        raise DbclustError(
            f"{name} has several sheets: {listed(shown)}. Name one, with sheet := '...' or --sheet."
        )
    return str((shown or book.sheet_names)[0])


def _column(values: list[Any]) -> pa.Array:
    return pa.array([_text(value) or None for value in values], pa.string())


def _text(value: object) -> str:
    if isinstance(value, float):
        is_whole = value.is_integer() and abs(value) < _LARGEST_WHOLE
        return str(int(value)) if is_whole else repr(value)
    if isinstance(value, datetime | time):
        return value.isoformat().replace("T", " ")
    return str(value).lower() if isinstance(value, bool) else str(value)
