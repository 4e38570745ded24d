"""Reading a file as a table. DuckDB does the parsing; this decides what it must not guess."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from ..core.errors import DbclustError
from ..core.query import literal, literals, quote
from ..core.session import Connection

_FILE = re.compile(r"\.(csv|tsv|txt|parquet|json|jsonl|ndjson)(\.gz|\.zst)?$", re.IGNORECASE)
_TEXT_FORMATS = ("csv", "tsv", "txt")
# Only ISO dates are typed while reading: DuckDB would guess at 01/02/2024, and we refuse to.
_DATES = "dateformat = '%Y-%m-%d', timestampformat = '%Y-%m-%d %H:%M:%S'"
_TYPES = ("BOOLEAN", "BIGINT", "DOUBLE", "TIME", "DATE", "TIMESTAMP", "VARCHAR")
_TYPING = f"sample_size = -1, auto_type_candidates = [{literals(_TYPES)}], {_DATES}"
_DIALECT = {"delim": "Delimiter", "quote": "Quote", "escape": "Escape"}
_LINES_OF_HEAD = 30
_BYTES_OF_HEAD = 1 << 16


def is_file(name: str) -> bool:
    return bool(_FILE.search(name))


def is_text_file(name: str) -> bool:
    found = _FILE.search(name)
    return found is not None and found[1].lower() in _TEXT_FORMATS


@dataclass(frozen=True)
class FileQueries:
    typed: str
    as_written: str  # the same rows; those of a CSV file as text
    delimiter: str = ","


def file_queries(con: Connection, path: str) -> FileQueries:
    if not is_text_file(path):
        reader = "read_parquet" if path.lower().endswith(".parquet") else "read_json"
        rows = f"FROM {reader}({literal(path)})"
        return FileQueries(rows, rows)
    if re.search(r"[*?\[]", path) and not Path(path).is_file():  # DuckDB sniffs only one file
        reader = f"FROM read_csv({literal(path)}, {_TYPING}, union_by_name = true"
        return FileQueries(f"{reader})", f"{reader}, all_varchar = true)")
    layout = _sniff(con, path)
    delimiter, types = (
        layout["Delimiter"],
        {each["name"]: each["type"] for each in layout["Columns"]},
    )
    if delimiter == ";":  # here 1.234 may be a thousand, so it is left for us to read
        types = {name: "VARCHAR" if kind == "DOUBLE" else kind for name, kind in types.items()}
    filled = " OR ".join(
        f"trim({quote(name)}) NOT IN ('', '-')"
        if kind == "VARCHAR"
        else f"{quote(name)} IS NOT NULL"
        for name, kind in types.items()
    )

    def query(kinds: dict[str, str]) -> str:
        columns = ", ".join(f"{literal(name)}: '{kind}'" for name, kind in kinds.items())
        options = f"{_dialect(layout)}, skip = {layout['SkipRows']}, header = {layout['HasHeader']}"
        reader = (
            f"read_csv({literal(path)}, {options}, columns = {{{columns}}}, auto_detect = false)"
        )
        return f"FROM {reader} WHERE {filled}"

    return FileQueries(query(types), query(dict.fromkeys(types, "VARCHAR")), delimiter)


def _dialect(layout: dict[str, Any]) -> str:
    marks = {name: layout[key].replace("(empty)", "").strip("\0") for name, key in _DIALECT.items()}
    return ", ".join(f"{name} = {literal(mark)}" for name, mark in marks.items())


def _sniff(con: Connection, path: str) -> dict[str, Any]:
    def ask(options: str) -> dict[str, Any]:
        found = con.sql(f"FROM sniff_csv({literal(path)}, comment = '', {options})")
        return dict(zip(found.columns, found.fetchall()[0], strict=True))

    try:
        glance = ask("null_padding = true, all_varchar = true")
        skip = _lines_above_header(path, glance["Delimiter"])
        layout = ask(f"delim = {literal(glance['Delimiter'])}, skip = {skip}, {_TYPING}")
    except duckdb.InvalidInputException as error:
        if "detect the CSV parsing dialect" not in str(error):
            raise
        layout = None
    if layout is None or len(layout["Columns"]) == 1 < len(glance["Columns"]):
        raise DbclustError(
            f"Cannot read {path}: its lines differ in their number of fields or in their line "
            "endings. Delete any lines that are not rows, and save it again as CSV."
        )
    if not layout["HasHeader"] and len(layout["Columns"]) > 1:
        raise DbclustError(
            f"The first line of {path} could be data or column names. Add a header line, or "
            "change names such as 2024 to y2024."
        )
    return layout


def _lines_above_header(path: str, delimiter: str) -> int:
    """Titles and empty lines, which spreadsheets pad with separators to the table's width."""
    if not Path(path).is_file():  # a URL
        return 0
    with pa.input_stream(path) as stream:
        lines = stream.read(_BYTES_OF_HEAD).decode("utf-8-sig", "replace").splitlines()
    rows = (next(csv.reader([line], delimiter=delimiter[0])) for line in lines[:_LINES_OF_HEAD])
    filled = [sum(bool(field.strip()) for field in fields) for fields in rows]
    # A header fills over half of the fields. Of two it may leave one empty, for an index.
    widest = max(filled, default=0)
    least = widest // 2 + 1 if widest > 2 or not "".join(lines[:1]).startswith(delimiter) else 1
    return next((at for at, count in enumerate(filled) if count >= least), 0)
