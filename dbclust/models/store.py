"""Models in the schema `dbclust_models` of the user's databases."""

import json
import threading
from collections import OrderedDict
from contextlib import suppress
from typing import Any

from ..core.caching import cached_property
from ..core.errors import DbclustError, alternatives
from ..core.options import GROUP_BY
from ..core.query import literal, quote, template
from ..core.session import Session, unique_name
from ..core.settings import Settings
from ..source.names import databases_with
from .model import Model
from .tables import PARTS, check_format, from_tables, header_row, parts_of_format, to_tables

_SCHEMA = "dbclust_models"
_VARIABLE = "dbclust_uncommitted_models"
_MAX_OPEN_TRANSACTIONS = 64
LISTED = ("method", "k", "source", "created_at", "rows_fitted", "format_version")

Changes = dict[str, Model | None]  # None for a dropped model

# A SQL function reads models on a cursor, which cannot see its caller's open transaction. So that
# transaction's changes are kept here too, under a token that a session variable holds.
_uncommitted: OrderedDict[str, Changes] = OrderedDict()
_uncommitted_guard = threading.Lock()


def uncommitted_changes(token: str | None, transaction: int) -> Changes:
    if not token or not token.startswith(f"{transaction} "):
        return {}
    if token not in _uncommitted:
        raise DbclustError("This transaction has changed stored models. COMMIT, then use them.")
    return _uncommitted[token]


class ModelStore:
    def __init__(self, session: Session, uncommitted: Changes | None = None) -> None:
        self._session = session
        self._uncommitted = uncommitted or {}
        self._loaded: dict[str, Model] = {}

    @cached_property
    def _databases(self) -> list[str]:
        """Those that hold models."""
        return databases_with(self._session, _SCHEMA, "models")

    @cached_property
    def _stored(self) -> dict[str, dict[str, Any]]:
        """Each name's row of `models`. The current database hides the attached ones."""
        return {
            row["model"]: row | {"database": database}
            for database in self._databases
            for row in self._session.records(f"FROM {quote(database, _SCHEMA, 'models')}")
        }

    def listing(self) -> list[dict[str, Any]]:
        rows = {name: row for name, row in self._stored.items() if name not in self._uncommitted}
        for name, model in self._uncommitted.items():
            if model:
                rows[name] = header_row(model)
        return [
            {"model": name} | {each: rows[name][each] for each in LISTED} for name in sorted(rows)
        ]

    def find(self, name: str) -> Model | None:
        if name in self._uncommitted:
            return self._uncommitted[name]
        if not (row := self._stored.get(name)):
            return None
        check_format(name, row["format_version"], row["method"])
        tables = {
            part: self._session.arrow(f"FROM {self._rows(row['database'], part, name)}")
            for part in ("models", *parts_of_format(row["format_version"]))
        }
        return from_tables(name, tables)

    def load(self, name: str) -> Model:
        if model := self._loaded.get(name) or self.find(name):
            return self._loaded.setdefault(name, model)
        raise self._no_such_model(name)

    def groups_of(self, name: str) -> dict[str, str]:
        """The model's `group_by` columns with their types, without loading it; none if unknown."""
        row = self._stored.get(name)
        if name in self._uncommitted:
            row = header_row(model) if (model := self._uncommitted[name]) else None
        if not row or not row.get("group_types"):
            return {}
        with suppress(TypeError, ValueError):  # `load` will say that it is damaged
            names = Settings(json.loads(row["settings"]))[GROUP_BY] or ()
            return dict(zip(names, row["group_types"], strict=True))
        return {}

    def _no_such_model(self, name: str) -> DbclustError:
        known = [row["model"] for row in self.listing()]
        return DbclustError(
            f"There is no model called {name!r}. {alternatives(name, known)} "
            "To store one, fit with model := 'name'."
        )

    def database_of(self, name: str) -> str:
        if name not in self._stored:
            raise self._no_such_model(name)
        return str(self._stored[name]["database"])

    def require_free(self, name: str, database: str | None, may_replace: bool) -> None:
        database = self._writable(database)
        if not (row := self._stored.get(name)):
            return
        if not may_replace:
            raise DbclustError(
                f"A model called {name!r} already exists. Choose another name, or pass "
                "replace_model := true."
            )
        if row["database"] != database:
            raise DbclustError(
                f"Model {name!r} is in the database {row['database']}, and one transaction cannot "
                f"also write to {database}. Drop it first, or choose another name."
            )

    def save(self, model: Model, database: str | None) -> None:
        """Into `database`, or the current one; replaces a model of the same name."""
        database, session = self._writable(database), self._session
        tables = to_tables(model)
        with session.work.stage("store"), session.writing():
            self._prepare(database)
            if model.name in self._stored:
                self._delete(database, model.name)
            for part, table in tables.items():
                with session.registered(table) as rows:
                    session.rows(
                        f"INSERT INTO {quote(database, _SCHEMA, part)} BY NAME "
                        f"SELECT {literal(model.name)} AS model, * FROM {rows}"
                    )
        self._remember(model.name, model)

    def drop(self, name: str) -> None:
        database = self._writable(self.database_of(name))
        with self._session.writing():
            self._prepare(database)  # DuckDB 1 could not, later in this transaction
            self._delete(database, name)
        self._remember(name, None)

    def _prepare(self, database: str) -> None:
        """Create the tables, or bring them to the current format."""
        if database in databases_with(self._session, _SCHEMA, "groups"):
            return
        schema = quote(database, _SCHEMA)
        if database in self._databases:
            self._session.rows(template("model_tables_from_format_1", schema=schema))
        self._session.rows(template("model_tables", schema=schema))

    def _delete(self, database: str, name: str) -> None:
        for part in ("models", *PARTS):
            self._session.rows(f"DELETE FROM {self._rows(database, part, name)}")

    @staticmethod
    def _rows(database: str, part: str, name: str) -> str:
        return f"{quote(database, _SCHEMA, part)} WHERE model = {literal(name)}"

    def _writable(self, database: str | None) -> str:
        wanted = literal(database) if database and database != "temp" else "current_database()"
        [(name, is_writable)] = self._session.rows(
            "SELECT database_name, type = 'duckdb' AND NOT readonly FROM duckdb_databases() "
            f"WHERE database_name = {wanted}"
        )
        if not is_writable:
            raise DbclustError(
                f"The database {name} is read-only or not DuckDB's own, so its models cannot be "
                "changed. USE a writable DuckDB database."
            )
        return str(name)

    def _remember(self, name: str, model: Model | None) -> None:
        if self._session.owns_transaction:
            return
        transaction = self._session.transaction_id()
        [(token,)] = self._session.rows(f"SELECT getvariable('{_VARIABLE}')")
        changes = uncommitted_changes(token, transaction) | {name: model}
        with _uncommitted_guard:
            _uncommitted.pop(token, None)
            _uncommitted[token := f"{transaction} {unique_name()}"] = changes
            while len(_uncommitted) > _MAX_OPEN_TRANSACTIONS:
                _uncommitted.popitem(last=False)
        self._session.rows(f"SET VARIABLE {_VARIABLE} = '{token}'")
