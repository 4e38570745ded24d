"""The cells of a CSV or TSV file, as text. Arrow parses it."""

import csv
import io
import re
from itertools import dropwhile, islice
from typing import NamedTuple

import pyarrow as pa
import pyarrow.csv

from ..core.errors import DbclustError
from .layout import (
    BLANK,
    HEAD_ROWS,
    column_names,
    find_header,
    heads_figures,
    is_empty,
    is_figure,
    require_names,
    usual_width,
)

_SEPARATORS = "\t;|,"  # in a tie the comma loses, since it also stands in numbers and names
_BLOCK_BYTES = 1 << 23  # a batch is one task for DuckDB, and must hold the longest row
_DECIMAL_COMMA = re.compile(r"-?[\d.]*,?\d+")
_BACKSLASHED_QUOTE = re.compile(r'\\"[^\t;|,\r\n"]')  # as Spark writes a quote within quotes
_SHOWN = 60


class _Head(NamedTuple):
    separator: str
    rows: list[list[str]]
    ends: list[int]  # the number of lines up to the end of each row

    @property
    def agreeing(self) -> int:
        """How many rows this separator splits alike."""
        width = usual_width(self.rows)
        return sum(len(row) == width > 1 for row in self.rows)

    @property
    def splits_most(self) -> bool:
        """Of the rows below any titles."""
        below = dropwhile(lambda row: len(row) < 2, self.rows)
        splits = [len(row) > 1 for row in below if not is_empty(row)]
        return len(splits) > 1 and 2 * sum(splits) > len(splits)


def read_delimited(content: bytes, name: str, encoding: str | None) -> tuple[pa.Table, str]:
    """The cells under the header, and the separator."""
    content = _as_utf8(content, name, encoding)
    text = io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")
    lines = list(islice(text, HEAD_ROWS))
    escape = "\\" if any(map(_BACKSLASHED_QUOTE.search, lines)) else None
    head = _split_head(lines, escape, name)
    header, width = find_header(head.rows, name), usual_width(head.rows)
    if width == 1 and is_figure(head.rows[header][0]):  # a bare list of numbers
        names, start = column_names([], 1), 0
    else:
        _require_same_width(head, header, width, name)
        require_names(head.rows, header, name)
        names, start = column_names(head.rows[header], width), head.ends[header]
    body = pa.py_buffer(content)[len("".join(lines[:start]).encode()) :]
    cells = _parse(body, names, head.separator, escape, name)
    last = cells.column(width - 1)[-1].as_py() if len(cells) else None
    if last and "\n" in last and not content[-_SHOWN:].rstrip().endswith(b'"'):
        raise DbclustError(f"Cannot read {name}: the quote before {last[:_SHOWN]!r} never closes.")
    return cells, head.separator


def _as_utf8(content: bytes, name: str, encoding: str | None) -> bytes:
    try:
        text = content.decode(encoding or "utf-8")
        if "\0" in text[:2]:  # UTF-16 without its byte-order mark passes for UTF-8
            raise UnicodeError
    except LookupError:
        raise DbclustError(
            f"There is no text encoding called {encoding!r}. Use one such as 'cp1252' or 'utf-16'."
        ) from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise DbclustError(
            f"{name} is not {encoding or 'UTF-8'} text (see line {line:,}). Name its encoding, "
            "as in encoding := 'cp1252' or --encoding cp1252; Excel's Unicode text is utf-16."
        ) from None
    return (text.encode() if encoding else content).removeprefix("\ufeff".encode())


def _split_head(lines: list[str], escape: str | None, name: str) -> _Head:
    def split(separator: str) -> _Head:
        reader = csv.reader(lines, delimiter=separator, escapechar=escape)
        found = [(row, reader.line_num) for row in reader]
        return _Head(separator, [row for row, _ in found], [end for _, end in found])

    try:
        best = max(map(split, _SEPARATORS), key=lambda head: head.agreeing)
        first, *rest = [line.strip() for line in lines if line.strip(BLANK)] or [""]
        if not best.agreeing:
            return split(",")
        is_amounts = best.separator == "," and all(map(_DECIMAL_COMMA.fullmatch, rest))
        is_one_column = best.separator not in first and (is_amounts or not best.splits_most)
        return split("\t") if is_one_column else best
    except csv.Error as error:
        raise DbclustError(f"Cannot read {name}: {error}. Is a quote left open?") from None


def _require_same_width(head: _Head, header: int, width: int, name: str) -> None:
    """With a name too few or too many, every name could stand over the wrong column."""
    names, above = head.rows[header], head.rows[max(header - 1, 0)]
    if len(above) > width and above[width] and not heads_figures(head.rows, header):
        names = above
    elif len(names) >= width or not any("".join(row[len(names) :]) for row in head.rows[header:]):
        return
    raise _uneven(name, head.separator.join(names), len(names), width)


def _parse(
    body: pa.Buffer, names: list[str], separator: str, escape: str | None, name: str
) -> pa.Table:
    if not body.size:
        return pa.schema(dict.fromkeys(names, pa.string())).empty_table()
    uneven = []

    def on_uneven_row(row: pyarrow.csv.InvalidRow) -> str:
        if is_empty(row.text.split(separator)):
            return "skip"
        uneven.append(row)
        return "error"

    try:
        return pyarrow.csv.read_csv(
            pa.BufferReader(body),
            pyarrow.csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                escape_char=escape or False,
                newlines_in_values=True,
                invalid_row_handler=on_uneven_row,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid as error:
        if uneven:
            raise _uneven(name, uneven[0].text, uneven[0].actual_columns, len(names)) from None
        raise DbclustError(f"Cannot read {name}: is a quote left open? ({error})") from None


def _uneven(name: str, line: str, found: int, usual: int) -> DbclustError:
    return DbclustError(
        f"Cannot read {name}: its lines differ in their number of fields. The line "
        f"{line.strip()[:_SHOWN]!r} has {found}, and most have {usual}. Correct it, or delete it "
        "if it is not a row."
    )
