"""Writing labels into the user's table."""

from contextlib import suppress

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from ..core.errors import DbclustError
from ..core.query import literal, quote, template
from ..core.rows import Array
from ..core.session import IS_DUCKDB_1
from ..source.names import CatalogEntry
from ..source.relation import Column, Source
from .labelling import LabelFile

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


def check_label_column(source: Source, name: str, overwrite: bool) -> None:
    """Refuse before the fit whatever would be refused after it."""
    column = source.find(name)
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
        checksum = f"SELECT count(*), sum(hash(whole)) FROM {table} AS whole"
        with session.con.cursor() as outside, suppress(duckdb.CatalogException):
            committed = outside.execute(checksum).fetchall()
            return session.rows(f"{checksum} WHERE rowid < {_FIRST_UNCOMMITTED_ROW}") != committed
    return bool(may_have)


def write_labels(source: Source, name: str, labels: LabelFile, ids: Array, comment: str) -> None:
    assert source.entry
    session, table, column = source.session, source.entry.sql, source.find(name)
    target = quote(column.name if column else name)
    with session.work.stage("write"), session.writing():
        if not column:
            session.rows(f"ALTER TABLE {table} ADD COLUMN {target} INTEGER")
        elif column.type != "INTEGER":
            session.rows(f"ALTER TABLE {table} ALTER {target} TYPE INTEGER USING NULL")
        if not column or column.comment != comment:
            session.rows(f"COMMENT ON COLUMN {table}.{target} IS {literal(comment)}")
        written = 0
        is_hidden = source.find("rowid") is not None
        batches = labels.read(ids)
        for batch in [pa.concat_tables(batches)] if is_hidden else batches:
            with session.registered(batch) as registered:
                parts = {"table": table, "label_column": target, "labels": registered}
                if is_hidden:
                    sql = template("write_labels_by_value", **parts, **_by_value(source, column))
                else:
                    first, last = pc.min_max(batch["row_key"]).as_py().values()
                    sql = template("write_labels", **parts, first=first, last=last)
                written += session.rows(sql)[0][0]
            session.work.advance(written / labels.row_count)
        if written != labels.row_count:
            raise DbclustError(
                f"{source.name} changed while it was being labelled, so nothing was written. "
                "Run it again."
            )


def _by_value(source: Source, replaced: Column | None) -> dict[str, str]:
    # The old labels count too, since a filter may read them, unless their type was just changed.
    columns = [each for each in source.columns if each != replaced or each.type == "INTEGER"]
    same = (f"target.{quote(each.name)} IS NOT DISTINCT FROM labels.{each.sql}" for each in columns)
    return {
        "references": ", ".join(each.sql for each in columns),
        "relation": source.relation,
        "same_values": " AND ".join(same),
    }
