"""Which table a name means. DuckDB decides by the search path; this follows its rules."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..core.executor import Executor
from ..core.query import literal, quote, template
from ..core.session import IS_DUCKDB_1

_PART = r'"(?:[^"]|"")+"|[^".]+'
_QUALIFIED = re.compile(rf"(?:{_PART})(?:\.(?:{_PART}))*")

Place = tuple[str, ...]  # a database, and the schemas from the outermost in


@dataclass(frozen=True)
class CatalogEntry:
    database: str
    schemas: tuple[str, ...]  # from the outermost in
    name: str
    is_view: bool
    engine: str
    read_only: bool
    comments: dict[str, str]
    keys: frozenset[str]

    @property
    def sql(self) -> str:
        return quote(self.database, *self.schemas, self.name)

    @property
    def is_native_table(self) -> bool:
        return not self.is_view and self.engine == "duckdb"


def split_name(name: str) -> list[str]:
    """The parts of `schema.table` or `"my.schema"."a table"`; one part if it is no such name."""
    if not _QUALIFIED.fullmatch(name):
        return [name]
    parts = re.findall(_PART, name)
    return [part[1:-1].replace('""', '"') if part[0] == '"' else part for part in parts]


def catalog_query(name: str, with_columns: bool = True) -> str:
    """SQL for the facts that `resolve` needs. It must run where the name was written."""
    names = [f"lower({literal(each)})" for each in sorted({name, split_name(name)[-1]})]
    return template(
        "catalog",
        names=names,
        parent="NULL" if IS_DUCKDB_1 else "parent_schema_oid",
        columns=template("catalog_columns", names=names) if with_columns else "",
    )


def look_up(executor: Executor, name: str) -> CatalogEntry | None:
    """What the name means on this connection."""
    return resolve(name, executor.value(catalog_query(name)))


def resolve(name: str, facts_json: str) -> CatalogEntry | None:
    """What the name means if it is read as qualified, or else as it stands."""
    facts = json.loads(facts_json)
    entries = {_folded(each.database, *each.schemas, each.name): each for each in _entries(facts)}
    for *qualifiers, table in (split_name(name), [name]):
        for place in _places(_folded(*qualifiers), facts):
            if found := entries.get((*place, fold_name(table))):
                return found
    return None


def databases_with(executor: Executor, schema: str, table: str) -> list[str]:
    """The databases that hold the table in an outermost schema of that name; the current last."""
    facts = json.loads(executor.value(catalog_query(table, with_columns=False)))
    found = [each.database for each in _entries(facts) if each.schemas == (schema,)]
    return sorted(found, key=lambda name: (name == facts["database"], name))


def fold_name(name: str) -> str:
    """DuckDB ignores the case of ASCII letters in names, and of no others."""
    return name.encode().lower().decode()


def _folded(*parts: str) -> tuple[str, ...]:
    return tuple(map(fold_name, parts))


def _entries(facts: dict[str, Any]) -> Iterator[CatalogEntry]:
    """The lists are those of sql/catalog.sql."""
    databases = {name: (engine, read_only) for name, engine, read_only in facts["databases"]}
    schemas = {(database, oid): (name, parent) for database, oid, name, parent in facts["schemas"]}
    for found in facts["objects"] or []:
        database, oid, name, is_view = found
        path: Place = ()
        while oid is not None:
            schema, oid = schemas[database, oid]
            path = (schema, *path)
        comments = {row[3]: row[4] for row in facts.get("comments") or [] if row[:3] == found[:3]}
        keys = [key for row in facts.get("keys") or [] if row[:3] == found[:3] for key in row[3]]
        engine, read_only = databases[database]
        yield CatalogEntry(
            database, path, name, is_view, engine, read_only, comments, frozenset(keys)
        )


def _places(qualifiers: Place, facts: dict[str, Any]) -> list[Place]:
    """Where DuckDB looks for a table, in order."""
    current = fold_name(facts["database"])
    databases = {fold_name(name) for name, *_ in facts["databases"]}

    def is_absolute(parts: Place) -> bool:
        return len(parts) > 1 and parts[0] in databases

    if is_absolute(qualifiers):
        return [qualifiers]
    entries = re.findall(r'(?:"(?:[^"]|"")*"|[^",])+', facts["search_path"])
    listed = [_folded(*split_name(entry)) for entry in entries]
    path: list[Place] = [
        ("temp", "main"),
        *(parts if is_absolute(parts) else (current, *parts) for parts in listed),
        (current, _default_schema(current, facts)),
    ]
    if not qualifiers:
        return path
    first = qualifiers[0]
    places = [(place[0], *qualifiers) for place in path if place[1:] == (first,)]
    places.append((current, *qualifiers))
    if len(qualifiers) == 1:
        places += [parts for parts in listed if is_absolute(parts) and parts[0] == first]
        places.append((first, _default_schema(first, facts)))
    return places


def _default_schema(database: str, facts: dict[str, Any]) -> str:
    engines = {fold_name(name): engine for name, engine, _ in facts["databases"]}
    return "public" if engines.get(database) == "postgres" else "main"
