"""Writing labels into the user's table."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import duckdb
import pyarrow as pa

from ..core.errors import DbclustError
from ..core.executor import Executor
from ..core.options import GROUP_BY, ROW_WEIGHT
from ..core.query import literal, quote, template
from ..core.rows import Array
from ..core.session import IS_DUCKDB_1
from ..core.settings import Settings
from ..source.names import CatalogEntry
from ..source.relation import Column, Source
from .label_file import LabelFile
from .streaming import Keys, key_array

_FIRST_UNCOMMITTED_ROW = 36_028_797_018_960_000


def require_writable(entry: CatalogEntry | None, name: str, instead: str) -> CatalogEntry:
    """`instead` names the form that works on a source that cannot be written."""
    if entry is None or entry.is_view:
        reason = "is a view or a registered frame" if entry else "is not a table"
    elif entry.engine != "duckdb":
        reason = f"is in an attached {entry.engine} database"
    elif entry.read_only:
        reason = "is in a read-only database"
    else:
        return entry
    raise DbclustError(f"{name} {reason}, so labels cannot be written into it. Use {instead}.")


def check_label_column(source: Source, name: str, overwrite: bool, fit: Settings) -> None:
    """Refuse before the fit whatever would be refused after it."""
    column = source.find(name)
    needed = [*(fit[GROUP_BY] or ()), fit[ROW_WEIGHT] or ""]
    if column and column in map(source.find, needed):
        raise DbclustError(
            f"The labels would replace {column.name!r}, which group_by or row_weight names. "
            "Choose another label_column."
        )
    if column and not (column.is_ours or overwrite):
        raise DbclustError(
            f"{source.name} already has a column {column.name!r} that dbclust did not create. "
            "Choose another label_column, or pass overwrite := true to replace it."
        )
    if name.lower() == "rowid":
        raise DbclustError("label_column cannot be 'rowid', DuckDB's row id. Choose another name.")
    is_altered = not column or column.type != "INTEGER"
    if IS_DUCKDB_1 and is_altered and not source.session.owns_transaction and _has_changes(source):
        raise DbclustError(
            f"DuckDB {duckdb.__version__} cannot add a column to {source.name} in a transaction "
            "that has updated or deleted its rows. COMMIT first, or upgrade to DuckDB 2."
        )


def _has_changes(source: Source) -> bool:
    """Whether the open transaction may have updated or deleted rows that were there before it."""
    assert source.entry
    session, table = source.session, source.entry.sql
    storage = f"pragma_storage_info({literal(table)})"
    older = f"{source.relation} WHERE row_key < {_FIRST_UNCOMMITTED_ROW}"
    [(may_have,)] = session.rows(
        f"SELECT bool_or(has_updates) OR sum(count) FILTER (column_path = '[0]') > "
        f"(SELECT count(*) FROM {older}) FROM {storage}"
    )
    if may_have and source.entry.database != "temp":
        # DuckDB's hash of similar texts often collides; that of their digests does not.
        hashes = "hash(whole, md5(whole::VARCHAR))"
        checksum = f"SELECT count(*), sum({hashes}) FROM {table} AS whole"
        with session.con.cursor() as outside, suppress(duckdb.CatalogException):
            committed = Executor(outside).rows(checksum)
            return session.rows(f"{checksum} WHERE rowid < {_FIRST_UNCOMMITTED_ROW}") != committed
    return bool(may_have)


def write_labels(
    source: Source, name: str, labels: LabelFile, ids: Array, comment: str, keeps_old: bool = False
) -> None:
    """`keeps_old` matters only if the column's type must change."""
    assert source.entry
    session, table, column = source.session, source.entry.sql, source.find(name)
    target = quote(column.name if column else name)
    with session.work.stage("write"), session.writing():
        if not column:
            session.rows(f"ALTER TABLE {table} ADD COLUMN {target} INTEGER")
        elif column.type != "INTEGER":
            old = f"try_cast({target} AS INTEGER)" if keeps_old else "NULL"
            session.rows(f"ALTER TABLE {table} ALTER {target} TYPE INTEGER USING {old}")
        if not column or column.comment != comment:
            session.rows(f"COMMENT ON COLUMN {table}.{target} IS {literal(comment)}")
        written = 0
        for rows, statement, parts in _updates(source, column, labels.read(ids)):
            with session.registered(rows) as registered:
                parts |= {"table": table, "label_column": target, "labels": registered}
                written += session.value(template(statement, **parts))
            session.work.advance(written / labels.row_count)
        if written != labels.row_count:
            raise DbclustError(
                f"{source.name} changed while it was being labelled, so nothing was written. "
                "Run it again."
            )


def _updates(
    source: Source, replaced: Column | None, batches: Iterator[tuple[Keys, pa.Array]]
) -> Iterator[tuple[pa.Table, str, dict[str, Any]]]:
    """For each UPDATE: the labels to register, its template, and what else that needs."""
    if source.find("rowid"):
        if tables := [_keyed(*batch) for batch in batches]:
            yield pa.concat_tables(tables), "write_labels_by_value", _by_value(source, replaced)
        return
    for keys, labels in batches:
        if isinstance(keys, range):
            in_order = pa.table({"labels": pa.ListArray.from_arrays([0, len(labels)], labels)})
            yield in_order, "write_labels_in_order", {"first": keys[0], "last": keys[-1]}
        else:
            span = {"first": int(keys.min()), "last": int(keys.max())}
            yield _keyed(keys, labels), "write_labels", span


def _keyed(keys: Keys, labels: pa.Array) -> pa.Table:
    return pa.table({"row_key": key_array(keys), "label": labels})


def _by_value(source: Source, replaced: Column | None) -> dict[str, str]:
    # The old labels count too, since a filter may read them, unless their type was just changed.
    columns = [each for each in source.columns if each != replaced or each.type == "INTEGER"]
    same = (f"target.{quote(each.name)} IS NOT DISTINCT FROM labels.{each.sql}" for each in columns)
    return {
        "references": ", ".join(each.sql for each in columns),
        "relation": source.relation,
        "same_values": " AND ".join(same),
    }
