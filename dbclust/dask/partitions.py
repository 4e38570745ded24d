"""A data set as a source, whose SQL means all files on the client and one file on a worker."""

import glob
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb

from ..core.errors import DbclustError
from ..core.executor import Connection, Executor
from ..core.query import literal, literals, quote
from ..core.session import Session
from ..source.names import fold_name
from ..source.relation import Column, Source, describe_columns, filter_sql, first_line
from .database import Environment, worker_database
from .listing import Listing, hive_keys

VIEW = "dbclust_partition"
_KEY = "dbclust_row_key"
_KEYS_PER_FILE = 1 << 40
_NO_HIVE = "hive_partitioning = false"
_DRAWS_LOTS = re.compile(r"\b(random|\w*uuid\w*)\s*\(\s*\)", re.IGNORECASE)


def _parquet_sql(files: Iterable[Path], hive: str) -> str:
    names = literals(glob.escape(str(file)) for file in files)
    return f"read_parquet([{names}], union_by_name = true, {hive})"


@dataclass(frozen=True)
class Schema:
    """As one machine reads the files together: each column in a type that holds all its values."""

    columns: tuple[Column, ...]
    hive_columns: tuple[Column, ...]
    added_later: frozenset[str]  # those that the first file lacks; others may lack them too

    def create_view(self, executor: Executor, files: list[Path], first_key: int) -> None:
        types = ", ".join(
            f"{literal(each.name)}: {literal(each.type)}" for each in self.hive_columns
        )
        rows = _parquet_sql(files, f"hive_types = {{{types}}}" if types else _NO_HIVE)
        absent = self.added_later and self.added_later - _names(executor, rows)
        typed = (
            f"{'NULL' if fold_name(each.name) in absent else quote(each.name)}::{each.type} "
            f"AS {quote(each.name)}"
            for each in self.columns
        )
        key = f"{first_key} + row_number() OVER () AS {_KEY}"
        executor.rows(f"CREATE TEMP VIEW {VIEW} AS SELECT {key}, {', '.join(typed)} FROM {rows}")


def _names(executor: Executor, rows: str) -> frozenset[str]:
    return frozenset(map(fold_name, executor.relation(f"FROM {rows}").columns))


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
            self.schema.create_view(Executor(con), [self.file], self.number * _KEYS_PER_FILE)
            yield con


@contextmanager
def _naming(file: object) -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        raise DbclustError(f"Cannot process {file}: {first_line(error)}") from error


def read_schema(executor: Executor, listing: Listing) -> Schema:
    keys = {fold_name(key) for key in hive_keys(listing.files)}
    hive = f"hive_partitioning = {bool(keys)}"
    with _naming(listing.name):
        found = executor.relation(f"FROM {_parquet_sql(listing.files, hive)}")
        first = _names(executor, _parquet_sql(listing.files[:1], hive))
    columns = describe_columns(found.columns, found.types, None)
    hive_columns = tuple(each for each in columns if fold_name(each.name) in keys)
    return Schema(columns, hive_columns, frozenset(map(fold_name, found.columns)) - first)


def open_dataset(
    session: Session, listing: Listing, schema: Schema, predicate: str | None
) -> Source:
    schema.create_view(Executor(session.con), listing.files, 0)
    chosen = filter_sql(predicate)
    if predicate and _DRAWS_LOTS.search(predicate):
        raise DbclustError(
            "On a cluster a filter runs at every pass, so it must not be random. Use a column's "
            "hash, as in hash(id) % 10 = 0."
        )
    try:
        session.relation(f"FROM {VIEW} WHERE {chosen}")
    except duckdb.Error as error:
        raise DbclustError(f"filter does not run on {listing.name}: {first_line(error)}") from None
    renamed = ", ".join(f"{quote(column.name)} AS {column.sql}" for column in schema.columns)
    relation = f"(SELECT {_KEY} AS row_key, {chosen} AS chosen, {renamed} FROM {VIEW})"
    return Source(session, listing.name, relation, schema.columns)
