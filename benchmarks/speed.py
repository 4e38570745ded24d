"""Speed and memory, beside the peers: python -m benchmarks.speed DATA_FOLDER [CASE ...]

Every contender runs in a fresh process, from a table in DuckDB to labels committed there.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import duckdb

from . import tables
from .measuring import measure
from .peers import PEERS

CUTOFF = {"kernel": "cutoff", "p": 0.02}
EXPLAINING = ("cluster_profile", "cluster_rules", "cluster_quality", "cluster_drift")


class Case(NamedTuple):
    load: object  # (con, folder) -> options
    contenders: tuple
    options: dict = {}  # noqa: RUF012
    repeats: int = 3
    in_file: bool = False


def public(name, rows=None):
    return lambda con, folder: tables.load_public(con, folder, name, rows=rows)


def mixed(rows, **shape):
    return lambda con, folder: tables.load_mixed(con, rows, **shape)


def blobs(rows, dimensions):
    return lambda con, folder: tables.load_blobs(con, rows, dimensions)


def adult_like(rows):
    return lambda con, folder: tables.load_adult_like(con, folder, rows)


FORMS = ("CALL dpcm", "dpcm_labels", "dbclust.dpcm")
EXACT = ("CALL dpcm", "dbclust.dpcm", "blocked NumPy")
CASES = {
    "adult-1k": Case(public("adult", 1_000), FORMS, repeats=20),
    "adult-10k": Case(public("adult", 10_000), (*EXACT, "pydpc", "dadapy")),
    "adult": Case(
        public("adult"), (*FORMS, "blocked NumPy", "dadapy", "CALL autocluster"), repeats=5
    ),
    "mixed-32k": Case(mixed(32_561), EXACT),
    "bank": Case(public("bank"), EXACT),
    **{f"blobs-{d}d": Case(blobs(100_000, d), ("CALL dpcm",), CUTOFF) for d in (2, 3, 8)},
    "blobs-1m": Case(blobs(1_000_000, 2), ("CALL dpcm",), CUTOFF | {"sample": 0}, 1),
    "adult-5m": Case(
        adult_like(5_000_000), (*FORMS, "CALL autocluster", "pandas + KMeans"), {"k": 5}, 1
    ),
    "explain-5m": Case(adult_like(5_000_000), ("cluster_predict", *EXPLAINING), {"k": 5}, 1),
    "mixed-5m": Case(mixed(5_000_000), ("dbclust.dpcm", "pandas + KMeans"), {"k": 5}, 1),
    "file-5m": Case(adult_like(5_000_000), ("CALL dpcm",), {"k": 5}, 1, in_file=True),
    "file-50m": Case(adult_like(50_000_000), ("CALL dpcm",), {"k": 5}, 1, in_file=True),
    **{
        name: Case(public(name), ("dbclust.dpcm",), repeats=2)
        for name in ("flights", "kddcup99_10pct", "diamonds")
    },
    "500-columns": Case(
        mixed(20_000, numeric=150, levels=(5,) * 350), ("dbclust.dpcm",), repeats=1
    ),
    "1m-levels": Case(mixed(3_000_000, levels=(1_000_000, 5, 8)), ("dbclust.dpcm",), repeats=1),
}


def our_work(con, contender, options):
    """A function that does the work once."""
    import dbclust

    dbclust.install(con)
    named = "".join(f", {name} := {value!r}" for name, value in options.items())
    name = contender.removeprefix("CALL ").removeprefix("dbclust.")
    if name.startswith("cluster_"):
        dbclust.dpcm(con, "t", model="m", replace_model=True, **options)
        arguments = (
            "'m', 't'" if name in ("cluster_predict", "cluster_drift") else "'t', model := 'm'"
        )
        return lambda: con.sql(f"SELECT max(COLUMNS(*)) FROM {name}({arguments})").fetchall()
    if contender.startswith("dbclust."):
        return lambda: getattr(dbclust, name)(con, "t", **options)
    if name.endswith("_labels"):
        return lambda: con.sql(f"SELECT cluster FROM {name}('t'{named})").fetchnumpy()
    return lambda: con.execute(f"CALL {name}('t'{named})").fetchall()


def run_one(folder, name, contender):
    case = CASES[name]
    with TemporaryDirectory() as scratch:
        path = f"{scratch}/t.duckdb" if case.in_file else ":memory:"
        con = duckdb.connect(path)
        options = case.load(con, folder) | case.options
        if case.in_file:
            con.close()
            con = duckdb.connect(path, config={"memory_limit": "4GB"})

        def work_on(on):
            if contender in PEERS:
                return lambda: PEERS[contender](on, options)
            return our_work(on, contender, options)

        with duckdb.connect() as small:  # loads the kernels and the libraries
            small.register("first_rows", con.sql("FROM t LIMIT 3000").to_arrow_table())
            small.execute("CREATE TABLE t AS FROM first_rows")
            if contender not in PEERS:
                our_work(small, contender, options | {"sample": 2000})()
            work_on(small)()

        def reset():
            if not contender.startswith("cluster_"):
                con.execute("ALTER TABLE t DROP COLUMN IF EXISTS cluster")

        repeats = 1 if contender in ("pydpc", "dadapy") else case.repeats
        found, outcome = measure(con, work_on(con), reset, repeats)
        if hasattr(outcome, "seconds"):
            found["stages"] = outcome.seconds
            if "sample of" not in outcome.notes:
                found["pairs"] = len(outcome.model.arrays["counts"]) ** 2 / 2
        con.close()
    print(json.dumps(found))


def line(name, contender, found, ours):
    stages = found.get("stages", {})
    shown = ", ".join(
        f"{stage} {seconds:.2f}" for stage, seconds in stages.items() if seconds >= 0.005
    )
    if "pairs" in found:
        shown += f"; {found['pairs'] / stages['density'] / 1e9:.1f} billion pairs/s"
    return (
        f"| {name} | {contender} | {found['wall']:.3f} | {found['cpu']:.2f} | "
        f"{found['wall'] / ours:.1f} | {found['memory']:.0f} | {found['outside']:.0f} | {shown} |"
    )


def start_up():
    code = (
        "import dbclust; con = dbclust.connect();"
        "con.execute('CREATE TABLE t AS SELECT random() x, range % 3 = 0 c FROM range(1000)');"
        "con.execute(\"CALL dpcm('t')\").fetchall()"
    )
    with TemporaryDirectory() as cache:
        for state in ("first ever", "warm cache"):
            started = time.perf_counter()
            environment = os.environ | {"NUMBA_CACHE_DIR": cache}
            subprocess.run(
                [sys.executable, "-c", code], env=environment, capture_output=True, check=True
            )
            print(f"| start-up | {state} | {time.perf_counter() - started:.2f} | | | | | |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cases", nargs="*", help=f"by default all: start-up, {', '.join(CASES)}")
    parser.add_argument("--dadapy-python", default=sys.executable, help="dadapy needs NumPy 1")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--one", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.one:
        run_one(given.folder, *given.cases, given.one)
        return
    print("| Case | Contender | Wall s | CPU s | Ratio | Peak MB | Outside DuckDB MB | Stages, s |")
    print("|---|---|---|---|---|---|---|---|")
    for name in given.cases or ["start-up", *CASES]:
        if name == "start-up":
            start_up()
            continue
        ours = None
        for contender in CASES[name].contenders:
            if given.no_peers and contender in PEERS:
                continue
            python = given.dadapy_python if contender == "dadapy" else sys.executable
            command = [python, "-m", __spec__.name, given.folder, name, "--one", contender]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            if done.returncode:
                print(f"| {name} | {contender} | failed: {done.stderr.strip().splitlines()[-1:]} |")
                continue
            found = json.loads(done.stdout.splitlines()[-1])
            ours = ours or found["wall"]
            print(line(name, contender, found, ours), flush=True)


if __name__ == "__main__":
    main()
