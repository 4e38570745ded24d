"""The connection whose statement calls a macro, and a cursor that stands in for it."""

import json
from dataclasses import dataclass
from typing import Any, Self

from ..core import defaults
from ..core.executor import Executor
from ..core.query import literal, quote, template
from ..core.session import Session
from ..models.store import ModelStore, uncommitted_changes


@dataclass(frozen=True)
class Caller:
    """The fields are those of sql/caller.sql."""

    database: str
    search_path: str
    transaction: int
    began_at: int  # the transaction's start, in microseconds
    uncommitted_models: str | None
    unseen_groups: str | None
    settings: dict[str, Any]

    @classmethod
    def from_json(cls, text: str) -> Self:
        return cls(**json.loads(text))

    def lead(self, cursor: Executor) -> None:
        """Make names and expressions mean on the cursor what they mean to the caller."""
        cursor.attempt("SET enable_progress_bar = false")  # unless the configuration is locked
        if self.search_path and not cursor.attempt(
            f"SET search_path = {literal(self.search_path)}"
        ):
            cursor.attempt(f"USE {quote(self.database)}")  # the caller has not committed its schema
        differing = defaults.differences(cursor, self.settings)
        defaults.apply(cursor, {name: self.settings[name] for name in differing})

    def models(self, session: Session) -> ModelStore:
        return ModelStore(session, uncommitted_changes(self.uncommitted_models, self.transaction))


def caller_sql(*settings: str) -> str:
    pairs = zip(map(literal, settings), defaults.settings_sql(settings), strict=True)
    return template("caller", settings=[part for pair in pairs for part in pair])
