"""The keys by which texts compare, made once per spelling: normalising every row is slow."""

import numpy as np
import pyarrow as pa

from ..core.query import literals
from ..core.session import Session
from ..source.relation import Source
from .readings import key_sql, text_sql
from .role import Role

_PEEKED_ROWS = 2_000  # they hold the spellings of nearly all rows, in a column of few levels
_MAX_LOOKED_UP = 500  # levels


def keys_of(session: Session, roles: list[Role], columns: list[pa.Array]) -> dict[str, pa.Array]:
    """One query normalises each distinct spelling of every column once."""
    if not roles:
        return {}
    spelt = [
        (texts.values if role.block else texts).dictionary_encode(null_encoding="encode")
        for role, texts in zip(roles, columns, strict=True)
    ]
    sizes = [len(each.dictionary) for each in spelt]
    own_ways = [
        key_sql(role.reading, "spelling", not role.levels or role.levels.is_padded)
        for role in roles
    ]
    ways = list(dict.fromkeys(own_ways))
    spellings = {
        "spelling": pa.concat_arrays([each.dictionary for each in spelt]),
        "way": np.repeat([ways.index(way) for way in own_ways], sizes),
        "place": np.arange(sum(sizes)),
    }
    key = " ".join(f"WHEN way = {at} THEN {way}" for at, way in enumerate(ways))
    with session.registered(pa.table(spellings)) as name:
        [found] = session.columns(f"SELECT CASE {key} END AS key FROM {name} ORDER BY place")
    keys = {}
    for role, texts, each, stop in zip(roles, columns, spelt, np.cumsum(sizes), strict=True):
        own = found[stop - len(each.dictionary) : stop].take(each.indices)
        keys[role.name] = type(texts).from_arrays(texts.offsets, own) if role.block else own
    return keys


def keys_sql(source: Source, roles: list[Role]) -> dict[str, str]:
    """By name, SQL for each category's key. A padded column looks up its usual spellings."""
    found, padded = {}, []
    for role in roles:
        assert role.levels
        found[role.name] = key_sql(role.reading, text_sql(role.column), role.levels.is_padded)
        if role.levels.is_padded and role.levels.levels <= _MAX_LOOKED_UP:
            padded.append(role)
    if not padded:
        return found
    session = source.session
    texts = (f"{text_sql(each.column)} AS {each.column.sql}" for each in padded)
    peek = f"SELECT {', '.join(texts)} FROM {source.rows} LIMIT {_PEEKED_ROWS}"
    peeked = session.columns(session.by_parts(peek, f"SELECT * LIMIT {_PEEKED_ROWS}"))
    spellings = [each.unique().drop_null() for each in peeked]
    keys = keys_of(session, padded, spellings)
    for role, own in zip(padded, spellings, strict=True):
        pairs = zip(own.to_pylist(), keys[role.name].to_pylist(), strict=True)
        if known := {spelling: key for spelling, key in pairs if "\0" not in spelling}:
            code = f"enum_code(try_cast({text_sql(role.column)} AS ENUM({literals(known)})))"
            looked_up = f"[{literals(known.values())}][{code}::BIGINT + 1]"
            found[role.name] = f"coalesce({looked_up}, {found[role.name]})"
    return found
