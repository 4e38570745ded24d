"""A function's declaration, and one call of it. SQL and Python both run functions through here."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from enum import Enum
from typing import Any
from weakref import WeakValueDictionary

from ..core.caching import cached_property
from ..core.errors import DbclustError
from ..core.options import LABEL_COLUMN, MODEL, SOURCE
from ..core.output import Output
from ..core.session import Session
from ..core.settings import Option, Settings
from ..core.work import POLL_SECONDS
from ..models.model import GROUP as GROUP
from ..models.store import ModelStore
from ..source.names import fold_name, split_name
from ..source.relation import Column, Source

LABEL = "cluster"


class Effect(Enum):
    REPORT = "returns a table of its own"
    ROWS = "returns the source's rows, with more columns"
    WRITE = "changes the database"


@dataclass
class Call:
    session: Session
    settings: Settings
    models: ModelStore
    open_source: Callable[[], Source]

    @cached_property
    def source(self) -> Source:
        return self.open_source()


@dataclass(frozen=True)
class Function:
    name: str
    summary: str
    effect: Effect
    required: tuple[Option[Any], ...]
    options: tuple[Option[Any], ...]
    columns: Mapping[str, str]  # name to SQL type; for Effect.ROWS, those that are added
    run: Callable[[Call], Output]
    check: Callable[[Settings], None] = lambda settings: None
    instead: str = ""  # for Effect.WRITE on a source: the form that writes nothing
    by_group: bool = False  # whether the result starts with the columns of its `GROUP`

    @property
    def has_source(self) -> bool:
        return SOURCE in self.required

    def settings(self, given: Mapping[str, Any]) -> Settings:
        settings = Settings.checked(self.name, (*self.required, *self.options), given)
        for option in self.required:
            if settings[option] is None:
                raise DbclustError(f"{self.name} needs `{option.name}`. {option.help}")
        self.check(settings)
        return settings

    def layout(
        self, columns: tuple[Column, ...], settings: Settings
    ) -> tuple[list[Column], dict[str, str]]:
        """For Effect.ROWS: the source's columns that stay, and what each of ours is called."""
        label = settings[LABEL_COLUMN] if LABEL in self.columns else None
        kept = [each for each in columns if fold_name(each.name) != fold_name(label or "")]
        names = free_names(self.columns, [label or "", *(each.name for each in kept)])
        return kept, names | ({LABEL: label} if label else {})

    @contextmanager
    def transaction(self, session: Session, settings: Settings) -> Iterator[None]:
        """Writers of one table, or of models, take turns: DuckDB would abort all but the first."""
        with ExitStack() as held:
            for lock in _locks(settings) if self.effect is Effect.WRITE else ():
                while not lock.acquire(timeout=POLL_SECONDS):
                    session.work.check()
                held.callback(lock.release)
            with session.transaction():
                yield


def free_names(ours: Iterable[str], theirs: Iterable[str]) -> dict[str, str]:
    """What each of our columns is called beside the user's, which keep their names."""
    taken, names = set(map(fold_name, theirs)), {}
    for name in ours:
        names[name] = name
        while fold_name(names[name]) in taken:
            names[name] = f"dbclust_{names[name]}"
    return names


_write_locks: "WeakValueDictionary[str, threading.Lock]" = WeakValueDictionary()
_write_locks_guard = threading.Lock()


def _locks(settings: Settings) -> list[threading.Lock]:
    source = settings[SOURCE]
    names = [f"table {fold_name(split_name(source)[-1])}"] if source else []
    if settings[MODEL] or not source:
        names.append("models")
    with _write_locks_guard:
        return [_write_locks.setdefault(name, threading.Lock()) for name in names]
