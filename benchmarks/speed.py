"""Speed and memory, beside the peers: python -m benchmarks.speed [--data FOLDER] [CASE ...]

Every contender runs in a fresh process, from a table in DuckDB to labels committed there.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from tempfile import TemporaryDirectory

import duckdb

from . import tables
from .cases import CASES
from .measuring import measure
from .peers import PEERS
from .reporting import header, row

_FIRST_ROWS = 3_000


def work_on(con, case, contender):
    """A function that does the work once, and one that undoes it."""

    def drop_labels():
        con.execute("ALTER TABLE t DROP COLUMN IF EXISTS cluster")

    if contender in PEERS:
        return lambda: PEERS[contender](con, case.k), drop_labels
    import dbclust

    dbclust.install(con)
    if contender.startswith("dbclust."):
        return lambda: getattr(dbclust, contender.removeprefix("dbclust."))(con, "t"), drop_labels
    if contender.startswith("CALL"):
        return lambda: con.execute(contender).fetchall(), drop_labels
    if case.setup:
        con.execute(case.setup).fetchall()
    return lambda: con.sql(contender).to_arrow_table(), lambda: None


def run_one(folder, name, contender):
    case = CASES[name]
    with TemporaryDirectory() as scratch:
        path = f"{scratch}/t.duckdb" if case.in_file else ":memory:"
        con = duckdb.connect(path)
        case.load(con, folder)
        con.execute("ALTER TABLE t DROP COLUMN IF EXISTS class")
        if case.in_file:
            con.close()
            con = duckdb.connect(path, config={"memory_limit": "4GB"})
        with duckdb.connect() as small:  # loads the kernels and the libraries
            small.register("first_rows", con.sql(f"FROM t LIMIT {_FIRST_ROWS}").to_arrow_table())
            small.execute("CREATE TABLE t AS FROM first_rows")
            work_on(small, case, contender)[0]()
        found, _ = measure(con, *work_on(con, case, contender), case.repeats)
        con.close()
    print(json.dumps(found))


def seconds(command, **options):
    started = time.perf_counter()
    subprocess.run([sys.executable, *command], capture_output=True, check=True, **options)
    return time.perf_counter() - started


def start_up():
    code = (
        "import dbclust; con = dbclust.connect();"
        "con.execute('CREATE TABLE t AS SELECT random() x, range % 3 = 0 c FROM range(1000)');"
        "con.execute(\"CALL dpcm('t')\").fetchall()"
    )
    with TemporaryDirectory() as cache:
        for state in ("first ever", "warm cache"):
            took = seconds(["-c", code], env=os.environ | {"NUMBA_CACHE_DIR": cache})
            row("start-up", state, took, "", "", "")


def command_line():
    """Each in a fresh process, against DuckDB's own copy of the file plus a CALL on its table."""
    with TemporaryDirectory() as folder, duckdb.connect(f"{folder}/t.duckdb") as con:
        tables.load_repeated_text(con, 200_000)
        con.execute(f"ALTER TABLE t DROP COLUMN class; COPY t TO '{folder}/in.csv'")
        con.close()
        copy = "import duckdb; duckdb.sql(\"COPY (FROM 'in.csv') TO 'copy.csv'\")"
        call = "import dbclust; dbclust.connect('t.duckdb').execute(\"CALL dpcm('t')\").fetchall()"
        run = ["-m", "dbclust", "run", "in.csv", "--out", "out.csv", "--overwrite"]
        commands = {
            "DuckDB's copy": ["-c", copy],
            "CALL dpcm": ["-c", call],
            "dbclust run --out": run,
            "the same with --report": [*run, "--report", "report.html"],
        }
        for name, command in commands.items():
            row(
                "command-line",
                name,
                min(seconds(command, cwd=folder) for _ in range(3)),
                "",
                "",
                "",
            )


def run_case(name, folder, only):
    first = None
    for contender in (each for each in CASES[name].contenders if only in each):
        command = [sys.executable, "-m", __spec__.name, name, "--one", contender]
        command += ["--data", folder] if folder else []
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            row(name, contender, f"failed: {done.stderr.strip().splitlines()[-1:]}")
            continue
        found = json.loads(done.stdout.splitlines()[-1])
        first = first or found["wall"]
        memory = f"{found['memory']:.0f}", f"{found['outside']:.0f}"
        row(name, f"`{contender}`", found["wall"], f"{first / found['wall']:.2f}", *memory)


def main():
    others = {"start-up": start_up, "command-line": command_line}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"by default all: {', '.join(others | CASES)}")
    parser.add_argument("--data", help="a folder of public tables, with manifest.json")
    parser.add_argument("--only", default="", help="the contenders whose text holds this")
    parser.add_argument("--one", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.one:
        run_one(given.data, *given.cases, given.one)
        return
    header("Case", "Contender", "Wall s", "Times as fast", "Peak MB", "Outside DuckDB MB")
    for name in given.cases or others | CASES:
        if name in others:
            others[name]()
        elif given.data or not CASES[name].needs_data:
            run_case(name, given.data, given.only)


if __name__ == "__main__":
    main()
