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
    named_width,
    require_names,
    usual_width,
)

_SEPARATORS = "\t;|,"  # in a tie the comma loses, since it also stands in numbers and names
_BLOCK_BYTES = 1 << 23  # a batch is one task for DuckDB, and must hold the longest row
_DECIMAL_COMMA = re.compile(r"-?[\d.]*,?\d+")
_BACKSLASHED_QUOTE = re.compile(r'\\"[^\t;|,\r\n"]')  # as Spark writes a quote within quotes
_ROW_COUNT = re.compile(r"\(\d+ rows?( affected)?\)")  # psql and sqlcmd end their output so
_MIN_ROW_NAMES = 3  # fewer values may count up by chance
_SHOWN = 60


class _ShortLineError(Exception):
    """A line has fewer fields than the header."""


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
    lines = list(islice(io.TextIOWrapper(io.BytesIO(content), "utf-8", newline=""), HEAD_ROWS))
    escape = "\\" if any(map(_BACKSLASHED_QUOTE.search, lines)) else None
    head = _squared(_split_head(lines, escape), lines)
    header, width = find_header(head.rows, name), usual_width(head.rows)
    if width == 1 and is_figure(head.rows[header][0]):  # a bare list of numbers
        names, start = column_names([], 1), 0
    else:
        _require_same_width(head, header, width, name)
        require_names(head.rows, header, name)
        names, start = column_names(head.rows[header], width), head.ends[header]
    offset = len("".join(lines[:start]).encode())
    padding, sample = _padding(head.separator), "".join(lines[start:]).encode()
    if padding.sub(rb"\1", sample) != sample:
        content, offset = padding.sub(rb"\1", content[offset:]), 0
    body = pa.py_buffer(content)[offset:]
    try:
        cells = _parse(body, names, head.separator, escape, name)
    except _ShortLineError:
        body = _with_all_fields(body, width, head.separator, escape, name)
        cells = _parse(body, names, head.separator, None, name)
    last = cells.column(width - 1)[-1].as_py() if len(cells) else None
    if last and "\n" in last and not content[-_SHOWN:].rstrip().endswith(b'"'):
        raise DbclustError(f"Cannot read {name}: the quote before {last[:_SHOWN]!r} never closes.")
    return cells, head.separator


def _as_utf8(content: bytes, name: str, encoding: str | None) -> bytes:
    try:
        text = content.decode(encoding or "utf-8") if encoding or not content.isascii() else ""
        if not encoding and b"\0" in content[:2]:  # UTF-16 without its mark passes for UTF-8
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


def _split_head(lines: list[str], escape: str | None) -> _Head:
    trimmed = [line.strip(" \r\n") + "\n" for line in lines]
    csv.field_size_limit(max(csv.field_size_limit(), sum(map(len, lines))))

    def split(separator: str) -> _Head:
        reader = csv.reader(trimmed, delimiter=separator, escapechar=escape, skipinitialspace=True)
        found = [(row, reader.line_num) for row in reader]
        return _Head(separator, [row for row, _ in found], [end for _, end in found])

    best = max(map(split, _SEPARATORS), key=lambda head: head.agreeing)
    first, *rest = [line.strip() for line in lines if line.strip(BLANK)] or [""]
    is_amounts = best.separator == "," and all(map(_DECIMAL_COMMA.fullmatch, rest))
    if best.agreeing and (best.separator in first or (best.splits_most and not is_amounts)):
        return best
    spaced = split(" ")
    is_even = spaced.agreeing > len(rest) or _has_row_names(spaced, lines)
    has_figures = any(is_figure(cell) for row in spaced.rows for cell in row)
    if is_even and (has_figures or first.startswith('"')):
        return spaced
    return split("\t" if best.agreeing else ",")  # one column


def _has_row_names(head: _Head, lines: list[str]) -> bool:
    """R's write.table starts each row with its number or quoted name, and names no such column."""
    names, *rows = head.rows or [[]]
    if len(rows) < _MIN_ROW_NAMES or any(len(row) != len(names) + 1 for row in rows):
        return False
    labels = [row[0] for row in rows]
    are_quoted = all(line.startswith('"') for line in lines) and len(set(labels)) == len(rows)
    are_numbers = len(names) > 1 and labels == [str(at + 1) for at in range(len(rows))]
    return (are_quoted or are_numbers) and any(row[-1] for row in rows)


def _squared(head: _Head, lines: list[str]) -> _Head:
    """With the empty fields that the file's writer left off."""
    if _has_row_names(head, lines):
        return head._replace(rows=[["", *head.rows[0]], *head.rows[1:]])
    width = named_width(head.rows)
    if width == usual_width(head.rows):
        return head
    return head._replace(rows=[row + [""] * (width - len(row)) for row in head.rows])


def _with_all_fields(
    body: pa.Buffer, width: int, separator: str, escape: str | None, name: str
) -> pa.Buffer:
    """Some programs leave off a line's last fields if they are empty, which Arrow does not allow.

    That is a habit only if it recurs beside whole lines: else a field was lost, or a note added.
    """
    lines = io.TextIOWrapper(io.BytesIO(body), "utf-8", newline="")
    padded, short, has_whole_line = io.StringIO(), 0, False
    writer = csv.writer(padded, delimiter=separator)
    first_short: list[str] = []
    row: list[str] = []
    try:
        for fields in csv.reader(lines, delimiter=separator, escapechar=escape):
            if not _is_no_row(fields):
                row, gap = fields, width - len(fields)
                writer.writerow(row + [""] * gap)
                has_whole_line |= not gap
                short += gap > 0
                first_short = first_short or (row if gap > 0 else [])
    except csv.Error as error:
        raise DbclustError(f"Cannot read {name}: is a quote left open? ({error})") from None
    ends_in_note = len(row) == 1 and width > 2
    if ends_in_note or short < 2 or not has_whole_line or separator == " ":
        odd = row if ends_in_note else first_short
        raise _uneven(name, separator.join(odd), len(odd), width)
    return pa.py_buffer(padded.getvalue().encode())


def _is_no_row(fields: list[str]) -> bool:
    return is_empty(fields) or (len(fields) == 1 and bool(_ROW_COUNT.fullmatch(fields[0].strip())))


def _padding(separator: str) -> re.Pattern[bytes]:
    """Spaces that align fields or hide an opening quote. Its group, a quoted field, is to stay."""
    if separator == " ":
        return re.compile(rb'("[^"]*")|^ +| +(?= |\r?$)', re.MULTILINE)
    return re.compile(rb'(?<![^%b\r\n]) *+((?:"[^"]*")+)' % separator.encode())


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
        if _is_no_row(row.text.split(separator)):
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
        if uneven and uneven[0].actual_columns < len(names):
            raise _ShortLineError from None
        if uneven:
            raise _uneven(name, uneven[0].text, uneven[0].actual_columns, len(names)) from None
        raise DbclustError(f"Cannot read {name}: is a quote left open? ({error})") from None


def _uneven(name: str, line: str, found: int, usual: int) -> DbclustError:
    return DbclustError(
        f"Cannot read {name}: its lines differ in their number of fields. The line "
        f"{line.strip()[:_SHOWN]!r} has {found}, where {usual} are expected. Correct it, "
        "or delete it if it is not a row."
    )
