"""The types of what Python callers pass. Only type checkers read this module."""

from os import PathLike
from typing import Any, Protocol, TypeAlias

import duckdb
import sqlalchemy
import sqlalchemy.orm


class _ArrowStream(Protocol):
    def __arrow_c_stream__(self, *options: Any, **named: Any) -> object: ...


class _HasColumns(Protocol):
    @property
    def columns(self) -> object: ...


class _ArrowDataset(Protocol):
    def scanner(self, *options: Any, **named: Any) -> object: ...


Database: TypeAlias = (
    duckdb.DuckDBPyConnection
    | sqlalchemy.Engine
    | sqlalchemy.Connection
    | sqlalchemy.orm.Session
    | sqlalchemy.orm.scoped_session[Any]
)
Frame: TypeAlias = _ArrowStream | _HasColumns | _ArrowDataset
Source: TypeAlias = str | PathLike[str] | Frame
