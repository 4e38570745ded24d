"""A model as a file: Parquet with one row, whose columns are the model's tables as lists."""

from os import PathLike

import duckdb
import pyarrow as pa

from ..core.errors import DbclustError
from ..core.files import new_file
from ..core.query import literal
from ..core.session import Connection, unique_name
from ..source.relation import first_line
from .model import Model
from .tables import check_format, from_tables, to_tables


def write_model(con: Connection, model: Model, path: str | PathLike[str], overwrite: bool) -> None:
    columns = {"model": pa.array([model.name])}
    for name, table in to_tables(model).items():
        rows = pa.StructArray.from_arrays(
            [each.combine_chunks() for each in table.columns], table.column_names
        )
        columns[name] = pa.ListArray.from_arrays([0, len(rows)], rows)
    # DuckDB writes and reads the file, so that its rules on file access hold.
    registered = unique_name()
    con.register(registered, pa.table(columns))
    try:
        with new_file(path, overwrite) as partial:
            con.execute(
                f"COPY {registered} TO {literal(str(partial))} (FORMAT parquet, COMPRESSION zstd)"
            )
    finally:
        con.unregister(registered)


def read_model(con: Connection, path: str | PathLike[str]) -> Model:
    try:
        found = con.sql(f"FROM read_parquet({literal(str(path))})").limit(1).to_arrow_table()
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
