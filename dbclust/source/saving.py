"""A source's own rows, with every value unchanged and our columns beside them, as a file."""

import json
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from ..core.errors import DbclustError
from ..core.executor import Executor
from ..core.files import copy_to, exact_path
from ..core.query import literal, quote
from .cells import Cells
from .files import is_parquet, is_text_file
from .names import fold_name

_MAX_DECIMAL_DIGITS = 38  # DuckDB reads wider decimals as doubles
# In Parquet DuckDB would round these, drop a part of them, or refuse some values.
_CHANGED_BY_PARQUET = ("HUGEINT", "TIME WITH TIME ZONE", "INTERVAL")
_FITS_DECIMAL = ("DECIMAL(38, 0)", "try_cast({0} AS DECIMAL(38, 0)) IS NOT NULL")
_KEPT_IF = {
    "HUGEINT": _FITS_DECIMAL,
    "UHUGEINT": _FITS_DECIMAL,
    "INTERVAL": ("INTERVAL", "microsecond({0}) % 1000 = 0 AND NOT contains({0}::VARCHAR, '-')"),
}


def require_format(path: str) -> None:
    if not (is_text_file(path) or is_parquet(path)):
        raise DbclustError(f"Cannot tell the format of {path}. End its name in .csv or .parquet.")


def kept_names(own: Sequence[str], added: Sequence[str]) -> list[str]:
    """The source's columns all stay, under another name where one of ours takes theirs."""
    ours, taken = set(map(fold_name, added)), set(map(fold_name, [*own, *added]))
    names = []
    for name in own:
        kept = name
        while fold_name(kept) in (ours if kept == name else taken):
            kept = f"dbclust_previous_{kept}"
        names.append(kept)
    return names


def renaming_notes(own: Sequence[str], added: Sequence[str]) -> list[str]:
    pairs = zip(own, kept_names(own, added), strict=True)
    return [f"kept the input's column {old} as {new}" for old, new in pairs if old != new]


def save_cells(executor: Executor, cells: Cells, added: pa.Table, path: Path) -> None:
    rows = cells.text if is_text_file(path.name) else cells.typed.rows
    _save_frame(executor, _beside(rows, added), path, cells.separator)


def save_table(executor: Executor, table: str, added: pa.Table, path: Path) -> None:
    """`table` is SQL whose rows come in the order of `added`."""
    described = executor.relation(f"FROM {table}")
    values = {name: quote(name) for name in described.columns}
    if not is_text_file(path.name):
        for name, kind in zip(described.columns, described.types, strict=True):
            values[name] += _parquet_cast(executor, table, name, str(kind))
    _save_joined(executor, table, values, added, path)


def save_parquet(executor: Executor, file: Path, added: pa.Table, path: Path) -> None:
    """Arrow and DuckDB each keep types that the other loses, so a file's own kind copies it."""
    from pyarrow import parquet

    with parquet.ParquetFile(file) as source:
        _require_same_size(source.metadata.num_rows, added)
        schema = source.schema_arrow
        wide = any(map(_is_wide_decimal, schema.types))
        is_arrows = b"ARROW:schema" in (source.metadata.metadata or {})
        if is_text_file(path.name) and wide:
            _save_frame(executor, _beside(_with_wide_as_text(source.read()), added), path)
        elif not is_text_file(path.name) and (wide or is_arrows):
            written = _beside(schema.empty_table(), added.slice(0, 0)).schema
            with parquet.ParquetWriter(path, written) as writer:
                for rows in map(source.read_row_group, range(source.num_row_groups)):
                    writer.write_table(_beside(rows, added.slice(0, len(rows))))
                    added = added.slice(len(rows))
        else:
            table = f"read_parquet({exact_path(file)}, hive_partitioning = false)"
            names = executor.relation(f"FROM {table}").columns
            _save_joined(executor, table, {name: quote(name) for name in names}, added, path)


def save_parquet_files(
    executor: Executor, pattern: str, table: str, added: pa.Table, path: Path
) -> None:
    """`table` holds the files as DuckDB reads them, with durations and wide decimals changed."""
    from pyarrow import parquet

    files = [file for (file,) in executor.rows(f"FROM glob({exact_path(pattern)})")]
    schemas = [parquet.read_schema(file) for file in files if Path(file).is_file()]
    kinds = (kind for schema in schemas for kind in schema.types)
    if not any(_is_wide_decimal(kind) or pa.types.is_duration(kind) for kind in kinds):
        save_table(executor, table, added, path)
        return
    parts = [parquet.ParquetFile(file).read() for file in files]
    try:
        rows = pa.concat_tables(parts, promote_options="permissive").replace_schema_metadata()
    except pa.ArrowException as error:
        raise DbclustError(f"Cannot stack the files of {pattern} unchanged: {error}.") from None
    _require_same_size(len(rows), added)
    for name in executor.relation(f"FROM {table}").columns:
        if fold_name(name) not in map(fold_name, rows.column_names):  # from a folder's name
            rows = rows.append_column(name, executor.arrow(f"SELECT {quote(name)} FROM {table}")[0])
    if is_text_file(path.name):
        _save_frame(executor, _beside(_with_wide_as_text(rows), added), path)
    else:
        parquet.write_table(_beside(rows, added), path)


def _with_wide_as_text(rows: pa.Table) -> pa.Table:
    columns = (
        each.cast(pa.string()) if _is_wide_decimal(each.type) else each for each in rows.columns
    )
    return pa.table(list(columns), rows.column_names)


def _is_wide_decimal(kind: pa.DataType) -> bool:
    return bool(pa.types.is_decimal(kind) and kind.precision > _MAX_DECIMAL_DIGITS)


def _beside(rows: pa.Table, added: pa.Table) -> pa.Table:
    names = kept_names(rows.column_names, added.column_names)
    metadata = dict(rows.schema.metadata or {})
    if b"pandas" in metadata and names != rows.column_names:
        renamed = dict(zip(rows.column_names, names, strict=True))
        metadata[b"pandas"] = _renamed_for_pandas(metadata[b"pandas"], renamed)
    fields = [field.with_name(name) for field, name in zip(rows.schema, names, strict=True)]
    schema = pa.schema([*fields, *added.schema], metadata)
    return pa.Table.from_arrays([*rows.columns, *added.columns], schema=schema)


def _renamed_for_pandas(metadata: bytes, renamed: dict[str, str]) -> bytes:
    """It finds the index, and each column's own type, by name."""
    found = json.loads(metadata)
    found["index_columns"] = [renamed.get(str(each), each) for each in found["index_columns"]]
    for column in found["columns"]:
        for key in ("name", "field_name"):
            column[key] = renamed.get(column.get(key), column.get(key))
    return json.dumps(found).encode()


def _save_joined(
    executor: Executor, table: str, values: dict[str, str], added: pa.Table, path: Path
) -> None:
    names = kept_names(list(values), added.column_names)
    own = (f"own.{sql} AS {quote(name)}" for sql, name in zip(values.values(), names, strict=True))
    with executor.registered(added) as ours:
        query = f"SELECT {', '.join(own)}, ours.* FROM {table} own POSITIONAL JOIN {ours} ours"
        _require_same_size(copy_to(executor, query, path, _options(path)), added)


def _save_frame(executor: Executor, rows: pa.Table, path: Path, separator: str = ",") -> None:
    with executor.registered(rows) as name:
        copy_to(executor, f"FROM {name}", path, _options(path, separator))


def _options(path: Path, separator: str = ",") -> str:
    """The input's separator stays, unless the name's ending says otherwise."""
    if not is_text_file(path.name):
        return "FORMAT parquet"
    endings = [each.lower() for each in path.suffixes[-2:]]
    if ".tsv" in endings:
        separator = "\t"
    elif ".csv" in endings and separator.isspace():
        separator = ","
    return f"FORMAT csv, DELIMITER {literal(separator)}"


def _parquet_cast(executor: Executor, table: str, name: str, kind: str) -> str:
    if kind in _KEPT_IF:
        wanted, test = _KEPT_IF[kind]
        column = quote(name)
        unfit = f"FROM {table} WHERE {column} IS NOT NULL AND NOT ({test.format(column)})"
        return "::VARCHAR" if executor.rows(f"SELECT 1 {unfit} LIMIT 1") else f"::{wanted}"
    return "::VARCHAR" if any(each in kind for each in _CHANGED_BY_PARQUET) else ""


def _require_same_size(rows: int, added: pa.Table) -> None:
    if rows != len(added):
        raise DbclustError("The input changed during the run. Run it again.")
