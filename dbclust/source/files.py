"""Reading a file, or the files of a pattern, with every value unchanged."""

import re
from collections.abc import Iterator
from pathlib import Path

import duckdb

from ..core.errors import DbclustError
from ..core.files import exact_path
from ..core.query import literal, quote
from ..core.session import Session
from .cells import Cells, Content, is_workbook, parse_cells
from .column_types import PLAIN_TIMESTAMP

_TEXT = re.compile(r"\.(csv|tsv|txt)(\.gz|\.zst)?$", re.IGNORECASE)
_JSON = re.compile(r"\.(json|jsonl|ndjson)(\.gz|\.zst)?$", re.IGNORECASE)
# By default DuckDB types JSON from its first rows, and takes a record of many keys for a MAP.
_WHOLE_JSON = (
    "sample_size = -1, maximum_sample_files = -1, union_by_name = true, "
    "map_inference_threshold = -1, field_appearance_threshold = 0, dateformat = '%Y-%m-%d'"
)
# What shows that a value would change in the type that DuckDB finds for its JSON column.
_CHANGED = {
    "DOUBLE": r"regexp_full_match(%s, '-?\d{16,}')",
    "TIMESTAMP": f"NOT regexp_full_match(%s, '{PLAIN_TIMESTAMP}')",
}
_KEPT_AS_TEXT = ("JSON", "HUGEINT", "TIMESTAMP WITH TIME ZONE", "UUID")
# The same within a list or record, where no value is checked. The group is a quoted key.
_NESTED_AS_TEXT = re.compile(
    r'("[^"]*")|\b(?:HUGEINT|UUID|TIMESTAMP(?: WITH TIME ZONE)?)(?=[,)\[])'
)
READ_ERRORS = (duckdb.IOException, duckdb.InvalidInputException, duckdb.ConversionException)


def is_file(name: str) -> bool:
    return has_cells(name) or is_json(name) or is_parquet(name)


def is_text_file(name: str) -> bool:
    return bool(_TEXT.search(name))


def is_json(name: str) -> bool:
    return bool(_JSON.search(name))


def is_parquet(name: str) -> bool:
    return name.lower().endswith(".parquet")


def has_cells(name: str) -> bool:
    """Whether it is a text file or a workbook, whose columns have no types of their own."""
    return is_text_file(name) or is_workbook(name)


def check_file_options(name: str, encoding: str | None, sheet: str | None) -> None:
    """`name` is '' for a source that is no file."""
    if encoding is not None and not is_text_file(name):
        raise DbclustError("`encoding` is for CSV and TSV files only. Leave it out.")
    if sheet is not None and not is_workbook(name):
        raise DbclustError("`sheet` is for Excel workbooks only. Leave it out.")


def unreadable(name: str, error: Exception) -> DbclustError:
    return DbclustError(f"Cannot read {name}: {' '.join(str(error).split())[:400]}")


def read_cells(session: Session, name: str, encoding: str | None, sheet: str | None) -> Cells:
    return parse_cells(name, read_contents(session, name), encoding, sheet)


def read_contents(session: Session, name: str) -> Iterator[Content]:
    """DuckDB finds the files, so that its rules on file access and its remote file systems hold."""
    try:
        found = session.rows(f"SELECT filename FROM read_blob({exact_path(name)}) ORDER BY 1")
        if not found:
            raise DbclustError(f"Cannot read {name}: there is no such file.")
        for (path,) in found:
            session.work.check()
            if Path(path).is_file():
                yield Content(path, Path(path).read_bytes())
            else:
                [(data,)] = session.rows(f"SELECT content FROM read_blob({literal(path)})")
                yield Content(path, data)
    except (*READ_ERRORS, OSError) as error:
        raise unreadable(name, error) from None


def typed_file_sql(session: Session, name: str) -> str:
    """A query for the rows of Parquet or JSON files."""
    path = exact_path(name)
    if is_parquet(name):
        return f"FROM read_parquet({path}, union_by_name = true)"
    layout, types = "auto", _json_types(session, path, "auto")
    if list(types) == ["json"] and types["json"].endswith("[]"):
        # After a byte-order mark DuckDB takes an array of records for one value.
        layout, types = "array", _json_types(session, path, "array")
    as_text = {column: "VARCHAR" for column, kind in types.items() if kind in _KEPT_AS_TEXT}
    if doubtful := [column for column, kind in types.items() if kind in _CHANGED]:
        tests = (f"bool_or({_CHANGED[types[each]] % quote(each)})" for each in doubtful)
        texts = _json_sql(path, dict.fromkeys(doubtful, "VARCHAR"), layout)
        [changed] = session.rows(f"SELECT {', '.join(tests)} {texts}")
        as_text |= {each: "VARCHAR" for each, does in zip(doubtful, changed, strict=True) if does}
    return _json_sql(path, types | as_text, layout)


def _json_types(session: Session, path: str, layout: str) -> dict[str, str]:
    described = session.relation(f"FROM read_json({path}, format = '{layout}', {_WHOLE_JSON})")
    return {
        name: _NESTED_AS_TEXT.sub(lambda found: found[1] or "VARCHAR", str(kind))
        for name, kind in zip(described.columns, described.types, strict=True)
    }


def _json_sql(path: str, types: dict[str, str], layout: str) -> str:
    columns = ", ".join(f"{literal(name)}: {literal(kind)}" for name, kind in types.items())
    return f"FROM read_json({path}, columns = {{{columns}}}, format = '{layout}')"
