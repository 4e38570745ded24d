"""A data set as a source, whose SQL means all files on the client and one file on a worker."""

import glob
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb

from ..core.errors import DbclustError
from ..core.query import literal, literals, quote
from ..core.session import Connection, Session
from ..source.names import fold_name
from ..source.relation import Column, Source, describe_columns, filter_sql, first_line
from .database import Environment, worker_database
from .listing import Listing, hive_keys

VIEW = "dbclust_partition"
_KEY = "dbclust_row_key"
_KEYS_PER_FILE = 1 << 40


def parquet_sql(files: Iterable[Path], hive_columns: Iterable[Column] = ()) -> str:
    names = literals(glob.escape(str(file)) for file in files)
    types = ", ".join(f"{literal(each.name)}: {literal(each.type)}" for each in hive_columns)
    hive = f"hive_types = {{{types}}}" if types else "hive_partitioning = false"
    return f"read_parquet([{names}], {hive})"


@dataclass(frozen=True)
class Schema:
    """As DuckDB reads the files together: the first one's columns, and the hive keys of all."""

    columns: tuple[Column, ...]
    hive_columns: tuple[Column, ...]

    def create_view(self, con: Connection, files: list[Path], first_key: int) -> None:
        typed = (f"{quote(each.name)}::{each.type} AS {quote(each.name)}" for each in self.columns)
        con.execute(
            f"CREATE TEMP VIEW {VIEW} AS SELECT {first_key} + row_number() OVER () AS {_KEY}, "
            f"{', '.join(typed)} FROM {parquet_sql(files, self.hive_columns)}"
        )


@dataclass(frozen=True)
class Partition:
    file: Path
    number: int
    schema: Schema
    environment: Environment

    @contextmanager
    def opened(self) -> Iterator[Connection]:
        with worker_database() as con, _naming(self.file):
            self.environment.impose(con)
            self.schema.create_view(con, [self.file], self.number * _KEYS_PER_FILE)
            yield con


@contextmanager
def _naming(file: object) -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        raise DbclustError(f"Cannot process {file}: {first_line(error)}") from error


def read_schema(con: Connection, listing: Listing) -> Schema:
    keys = {fold_name(key) for key in hive_keys(listing.files)}
    names = literals(glob.escape(str(file)) for file in listing.files)
    with _naming(listing.name):
        found = con.sql(f"FROM read_parquet([{names}], hive_partitioning = {bool(keys)})")
    columns = describe_columns(found.columns, found.types, None)
    return Schema(columns, tuple(each for each in columns if fold_name(each.name) in keys))


def open_dataset(
    session: Session, listing: Listing, schema: Schema, predicate: str | None
) -> Source:
    schema.create_view(session.con, listing.files, 0)
    chosen = filter_sql(predicate)
    try:
        session.con.sql(f"FROM {VIEW} WHERE {chosen}")
    except duckdb.Error as error:
        raise DbclustError(f"filter does not run on {listing.name}: {first_line(error)}") from None
    renamed = ", ".join(f"{quote(column.name)} AS {column.sql}" for column in schema.columns)
    relation = f"(SELECT {_KEY} AS row_key, {chosen} AS chosen, {renamed} FROM {VIEW})"
    return Source(session, listing.name, relation, schema.columns)
