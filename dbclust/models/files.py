"""A model as a file: Parquet with one row, whose columns are the model's tables as lists."""

from os import PathLike

import duckdb
import pyarrow as pa

from ..core.errors import DbclustError
from ..core.executor import Connection, Executor
from ..core.files import copy_to, exact_path, new_file
from ..source.relation import first_line
from .model import Model
from .sharing import shareable
from .tables import check_format, from_tables, to_tables


def write_model(
    con: Connection,
    model: Model,
    path: str | PathLike[str],
    overwrite: bool,
    with_rows: bool = False,
) -> None:
    columns = {"model": pa.array([model.name])}
    for name, table in to_tables(shareable(model, with_rows)).items():
        rows = pa.StructArray.from_arrays(
            [each.combine_chunks() for each in table.columns], table.column_names
        )
        columns[name] = pa.ListArray.from_arrays([0, len(rows)], rows)
    # DuckDB writes and reads the file, so that its rules on file access hold.
    executor = Executor(con)
    with executor.registered(pa.table(columns)) as row, new_file(path, overwrite) as partial:
        copy_to(executor, f"FROM {row}", partial, "FORMAT parquet, COMPRESSION zstd")


def read_model(con: Connection, path: str | PathLike[str]) -> Model:
    try:
        found = Executor(con).arrow(f"FROM read_parquet({exact_path(path)}) LIMIT 1")
        name, [header] = found["model"][0].as_py(), found["models"][0].as_py()
        version, method = header["format_version"], header["method"]
    except (duckdb.Error, KeyError, IndexError, TypeError, ValueError) as error:
        raise DbclustError(
            f"Cannot read a model from {path} ({first_line(error)}). Give a file that "
            "cluster_export wrote."
        ) from None
    check_format(name, version, method)
    parts = found.drop_columns("model")
    tables = {
        part: pa.Table.from_struct_array(parts[part][0].values) for part in parts.column_names
    }
    return from_tables(name, tables)
