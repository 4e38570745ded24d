"""Reading a file as a table."""

import re

from ..errors import DbclustError
from ..query import literal, literals
from ..session import Connection

_FILE = re.compile(r"\.(csv|tsv|txt|parquet|json|jsonl|ndjson)(\.gz|\.zst)?$", re.IGNORECASE)
_TEXT_FORMATS = ("csv", "tsv", "txt")
# Only ISO dates are typed while reading: DuckDB would guess at 01/02/2024, and we refuse to.
_DATES = "dateformat = '%Y-%m-%d', timestampformat = '%Y-%m-%d %H:%M:%S'"
_TYPES = ("BOOLEAN", "BIGINT", "TIME", "DATE", "TIMESTAMP", "VARCHAR")


def is_file(name: str) -> bool:
    return bool(_FILE.search(name))


def is_text_file(name: str) -> bool:
    found = _FILE.search(name)
    return found is not None and found[1].lower() in _TEXT_FORMATS


def file_query(con: Connection, path: str, as_text: bool = False) -> str:
    """A query for a file's rows. `as_text` keeps a CSV file's values as they are written."""
    if not is_text_file(path):
        reader = "read_parquet" if path.lower().endswith(".parquet") else "read_json"
        return f"FROM {reader}({literal(path)})"
    # Where semicolons separate fields, 1.234 may be a thousand, so it is left for us to read.
    [(delimiter,)] = con.sql(f"SELECT Delimiter FROM sniff_csv({literal(path)})").fetchall()
    types = _TYPES if delimiter == ";" else ("DOUBLE", *_TYPES)
    options = f"sample_size = -1, auto_type_candidates = [{literals(types)}], {_DATES}"
    reader = f"read_csv({literal(path)}, {options}, all_varchar = {as_text})"
    names = con.sql(f"FROM {reader}").columns
    if (
        len(names) > 2
        and sum(bool(re.fullmatch(r"column\d+", name)) for name in names) == len(names) - 1
    ):
        raise DbclustError(
            f"{path} starts with a title ({names[0]!r}) where the column names should be. "
            "Delete the lines above the header."
        )
    return f"FROM {reader} WHERE coalesce(unpack(COLUMNS(*)::VARCHAR)) IS NOT NULL"
