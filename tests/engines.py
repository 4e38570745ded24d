"""Databases that know nothing of dbclust, each with a copy of a DuckDB table."""

import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import duckdb

from dbclust.core.query import quote

_POSTGRES_TYPES = {"DOUBLE": "FLOAT8", "FLOAT": "FLOAT4", "HUGEINT": "NUMERIC", "TINYINT": "INT2"}


def _copy(con, table, is_native):
    """Names, types and rows. Values of the other types go as text."""
    relation = con.sql(f"FROM {quote(table)}")
    names, types = list(map(quote, relation.columns)), list(map(str, relation.types))
    values = (n if is_native(t) else f"{n}::VARCHAR" for n, t in zip(names, types, strict=True))
    return names, types, con.sql(f"SELECT {', '.join(values)} FROM {quote(table)}").fetchall()


def in_duckdb(con, table, sql):
    with duckdb.connect() as plain:
        plain.register("loading", con.sql(f"FROM {quote(table)}").to_arrow_table())
        plain.execute(f"CREATE TABLE {quote(table)} AS FROM loading")
        return _records(plain.execute(sql))


def in_sqlite(con, table, sql):
    numeric = ("DOUBLE", "FLOAT", "BOOLEAN", "INTEGER", "BIGINT")
    names, _, rows = _copy(con, table, numeric.__contains__)
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE TABLE {quote(table)} ({', '.join(names)})")
        db.executemany(f"INSERT INTO {quote(table)} VALUES ({', '.join('?' * len(names))})", rows)
        return _records(db.execute(sql))


def in_postgres(db, con, table, sql):
    names, types, rows = _copy(con, table, lambda kind: kind.endswith("]") or kind == "FLOAT")
    columns = (f"{name} {_postgres_type(kind)}" for name, kind in zip(names, types, strict=True))
    with db.transaction(force_rollback=True), db.cursor() as cursor:
        cursor.execute(f"CREATE TABLE {quote(table)} ({', '.join(columns)})")
        with cursor.copy(f"COPY {quote(table)} FROM STDIN") as copy:
            for row in rows:
                copy.write_row([list(each) if isinstance(each, tuple) else each for each in row])
        return _records(cursor.execute(sql))


def _postgres_type(kind):
    element, bracket, _ = ("VARCHAR" if kind.startswith("ENUM") else kind).partition("[")
    return _POSTGRES_TYPES.get(element, element) + "[]" * bool(bracket)


def _records(cursor):
    names = [each[0] for each in cursor.description]
    assert len(set(names)) == len(names), names
    return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]


@contextmanager
def databases():
    """By dialect, a function that runs SQL on a copy of a table. PostgreSQL may be absent."""
    runners = {"duckdb": in_duckdb, "sqlite": in_sqlite}
    found = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), shutil.which("initdb")]
    if not (found[0] and find_spec("psycopg")):
        yield runners
        return
    with _postgres_server(Path(found[0]).resolve().parent) as db:
        yield runners | {"postgres": partial(in_postgres, db)}


@contextmanager
def _postgres_server(programs):
    """A connection to a new server on loopback. Its locale is C, which lowers only ASCII."""
    import psycopg

    user = "nobody" if os.name == "posix" and os.geteuid() == 0 else None  # it refuses root
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            subprocess.run(command, check=True, cwd=folder, user=user, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "test", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
        options = f"-p {port} -h 127.0.0.1 -k '' -F -c timezone=Asia/Tokyo"
        run("pg_ctl", "-w", "-l", "log", "-o", options, "start")
        try:
            with psycopg.connect(host="127.0.0.1", port=port, user="test", dbname="postgres") as db:
                yield db
        finally:
            run("pg_ctl", "-w", "-m", "immediate", "stop")
