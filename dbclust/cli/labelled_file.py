"""The input's own rows and values, with our columns beside them, as a file."""

from pathlib import Path

import pyarrow as pa

from ..core.errors import DbclustError
from ..core.query import literal, quote
from ..core.session import Connection
from ..source.files import file_queries, is_file, is_text_file
from ..source.names import fold_name, look_up


def require_format(path: str) -> None:
    if not (is_text_file(path) or path.lower().endswith(".parquet")):
        raise DbclustError(f"Cannot tell the format of {path}. End its name in .csv or .parquet.")


def labelled_query(
    con: Connection, source: str, added: pa.Table, as_written: bool
) -> tuple[str, str]:
    """The query, and the input's delimiter. An added column replaces one of its name."""
    entry = look_up(con, source)
    rows, delimiter = f"FROM {entry.sql}" if entry else "", ","
    if is_file(source) and not entry:
        queries = file_queries(con, source)
        rows, delimiter = queries.as_written if as_written else queries.typed, queries.delimiter
    ours = {fold_name(name) for name in added.column_names}
    kept = [f"own.{quote(name)}" for name in con.sql(rows).columns if fold_name(name) not in ours]
    con.register("dbclust_added", added)
    joined = f"({rows}) AS own POSITIONAL JOIN dbclust_added AS added"
    return f"SELECT {', '.join(kept)}, added.* FROM {joined}", delimiter


def write_labelled(con: Connection, source: str, added: pa.Table, path: Path) -> None:
    is_text = is_text_file(path.name)
    query, delimiter = labelled_query(con, source, added, is_text)
    delimiter = "\t" if ".tsv" in path.name.lower() else delimiter
    options = f"FORMAT csv, DELIMITER {literal(delimiter)}" if is_text else "FORMAT parquet"
    [(written,)] = con.execute(f"COPY ({query}) TO {literal(str(path))} ({options})").fetchall()
    if written != len(added):
        raise DbclustError(f"{source} changed while it was being labelled. Run it again.")
