"""Which table a name means. DuckDB decides by the search path; this follows its rules."""

import json
import re
from dataclasses import dataclass
from typing import Any

from ..core.query import literals, quote, template
from ..core.session import Connection

_PART = r'"(?:[^"]|"")+"|[^".]+'
_QUALIFIED = re.compile(rf"(?:{_PART})(?:\.(?:{_PART})){{0,2}}")


@dataclass(frozen=True)
class CatalogEntry:
    database: str
    schema: str
    name: str
    is_view: bool
    engine: str
    read_only: bool
    comments: dict[str, str]
    keys: frozenset[str]

    @property
    def sql(self) -> str:
        return quote(self.database, self.schema, self.name)

    @property
    def is_native_table(self) -> bool:
        return not self.is_view and self.engine == "duckdb"


def split_name(name: str) -> list[str]:
    """The parts of `schema.table` or `"my.schema"."a table"`; one part if it is no such name."""
    if not _QUALIFIED.fullmatch(name):
        return [name]
    parts = re.findall(_PART, name)
    return [part[1:-1].replace('""', '"') if part[0] == '"' else part for part in parts]


def catalog_query(name: str) -> str:
    """SQL for the facts that `resolve` needs. It must run where the name was written."""
    names = {name, split_name(name)[-1]}
    return template("catalog", names=[f"lower({literals([each])})" for each in sorted(names)])


def look_up(con: Connection, name: str) -> CatalogEntry | None:
    """What the name means on this connection."""
    return resolve(name, con.execute(catalog_query(name)).fetchall()[0][0])


def resolve(name: str, facts_json: str) -> CatalogEntry | None:
    """What the name means if it is read as qualified, or else as it stands."""
    facts = json.loads(facts_json)
    objects = {
        _folded(each["database"], each["schema"], each["name"]): each
        for each in facts["objects"] or []
    }
    for *qualifiers, table in (split_name(name), [name]):
        for database, schema in _places(qualifiers, facts):
            if found := objects.get(_folded(database, schema, table)):
                place = [found["database"], found["schema"], found["name"]]
                comments = {row[3]: row[4] for row in facts["comments"] or [] if row[:3] == place}
                keys = [key for row in facts["keys"] or [] if row[:3] == place for key in row[3:]]
                return CatalogEntry(**found, comments=comments, keys=frozenset(keys))
    return None


def fold_name(name: str) -> str:
    """DuckDB ignores the case of ASCII letters in names, and of no others."""
    return name.encode().lower().decode()


def _folded(*parts: str) -> tuple[str, ...]:
    return tuple(map(fold_name, parts))


def _places(qualifiers: list[str], facts: dict[str, Any]) -> list[tuple[str, ...]]:
    if len(qualifiers) == 2:
        return [tuple(qualifiers)]
    current = facts["database"]
    entries = re.findall(r'(?:"(?:[^"]|"")*"|[^",])+', facts["search_path"])
    listed = [(current, *split_name(entry))[-2:] for entry in entries]
    path = [("temp", "main"), *listed, (current, facts["schema"]), (current, "main")]
    if not qualifiers:
        return path
    [qualifier] = qualifiers
    return [
        *(place for place in path if fold_name(qualifier) in _folded(*place)),
        (current, qualifier),
        (qualifier, "main"),
        (qualifier, "public"),
    ]
