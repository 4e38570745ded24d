"""The input's own rows and values, with our columns beside them, as a file."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from ..core.errors import DbclustError
from ..core.query import literal, quote
from ..core.session import Session
from ..source.cells import Cells
from ..source.files import is_parquet, is_text_file
from ..source.names import fold_name
from .inputs import Input

# DuckDB would round these in Parquet, drop a part of them, or refuse some values.
_CHANGED_BY_PARQUET = ("HUGEINT", "TIME WITH TIME ZONE", "INTERVAL")
_KEPT_IF = {
    "HUGEINT": ("DECIMAL(38, 0)", "try_cast({0} AS DECIMAL(38, 0)) IS NOT NULL"),
    "UHUGEINT": ("DECIMAL(38, 0)", "try_cast({0} AS DECIMAL(38, 0)) IS NOT NULL"),
    "INTERVAL": ("INTERVAL", "microsecond({0}) % 1000 = 0 AND '-' NOT IN {0}::VARCHAR"),
}


def require_format(path: str) -> None:
    if not (is_text_file(path) or is_parquet(path)):
        raise DbclustError(f"Cannot tell the format of {path}. End its name in .csv or .parquet.")


def kept_names(own: Sequence[str], added: Sequence[str]) -> list[str]:
    """The input's columns all stay, under another name where one of ours takes theirs."""
    ours, taken = set(map(fold_name, added)), set(map(fold_name, [*own, *added]))
    names = []
    for name in own:
        while fold_name(name) in ours or (name not in own and fold_name(name) in taken):
            name = f"dbclust_previous_{name}"
        names.append(name)
    return names


def write_labelled(given: Input, added: pa.Table, path: Path) -> list[str]:
    """Returns notes for the user."""
    session, source = given
    is_text = is_text_file(path.name)
    separator = "\t" if ".tsv" in path.name.lower() else ","
    if isinstance(source, Cells):
        if separator == "," and (source.separator != "\t" or ".txt" in path.name.lower()):
            separator = source.separator
        rows = source.text if is_text else source.typed.rows
        own = rows.column_names
        names = kept_names(own, added.column_names)
        frame = pa.table([*rows.columns, *added.columns], [*names, *added.column_names])
        query = "FROM "
    else:
        types = {name: kind for name, kind, *_ in session.rows(f"DESCRIBE {source}")}
        own, frame = list(types), added
        names = kept_names(own, added.column_names)
        values = (
            f"own.{quote(name)}{'' if is_text else _parquet_cast(session, source, name, kind)}"
            for name, kind in types.items()
        )
        kept = ", ".join(f"{a} AS {quote(b)}" for a, b in zip(values, names, strict=True))
        query = f"SELECT {kept}, added.* FROM {source} AS own POSITIONAL JOIN "
    options = f"FORMAT csv, DELIMITER {literal(separator)}" if is_text else "FORMAT parquet"
    with session.registered(frame) as name:
        session.rows(f"COPY ({query}{name} AS added) TO {literal(str(path))} ({options})")
    renamed = (pair for pair in zip(own, names, strict=True) if pair[0] != pair[1])
    return [f"kept the input's column {old} as {new}" for old, new in renamed]


def _parquet_cast(session: Session, table: str, name: str, kind: str) -> str:
    if kind in _KEPT_IF:
        wanted, test = _KEPT_IF[kind]
        column = quote(name)
        unfit = f"FROM {table} WHERE {column} IS NOT NULL AND NOT ({test.format(column)})"
        return "::VARCHAR" if session.rows(f"SELECT 1 {unfit} LIMIT 1") else f"::{wanted}"
    return "::VARCHAR" if any(each in kind for each in _CHANGED_BY_PARQUET) else ""
