"""Whether a process's first CALL always works: python -m benchmarks.first_calls [RUNS].

A first call stalls on imports and on loading kernels. Every third runs beside two busy processes
per core, and every fifth without bytecode for pandas, pyarrow and the rest, which slows imports.
"""

import argparse
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

FIRST_CALL = """
import dbclust

con = dbclust.connect()
con.execute("CREATE TABLE t AS SELECT range % 3 * 10 + hash(range) % 99 / 99 AS x FROM range(600)")
con.execute("CALL dpcm('t', k := 3)").fetchall()
pairs = con.execute("SELECT DISTINCT floor(x / 10), cluster FROM t").fetchall()
assert sorted(label for _, label in pairs) == [0, 1, 2], pairs
"""


@contextmanager
def busy_processes(count: int) -> Iterator[None]:
    busy = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(count)]
    try:
        yield
    finally:
        for process in busy:
            process.kill()
            process.wait()


def first_call(is_loaded: bool, has_bytecode: bool) -> str | None:
    """What went wrong, if anything."""
    with TemporaryDirectory() as empty, busy_processes(2 * (os.cpu_count() or 1) * is_loaded):
        flags = [] if has_bytecode else ["-B", "-X", f"pycache_prefix={empty}"]
        command = [sys.executable, *flags, "-c", FIRST_CALL]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    return f"exit {done.returncode}: {done.stderr.strip()[-300:]}" if done.returncode else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="?", type=int, default=500)
    runs: Counter[str] = Counter()
    failures: Counter[str] = Counter()
    for turn in range(parser.parse_args().runs):
        is_loaded, has_bytecode = turn % 3 == 2, turn % 5 != 4
        kind = ("under load" if is_loaded else "idle") + ("" if has_bytecode else ", no bytecode")
        runs[kind] += 1
        if failure := first_call(is_loaded, has_bytecode):
            failures[kind] += 1
            print(f"Run {turn} ({kind}): {failure}", flush=True)
    for kind, count in runs.items():
        print(f"{kind}: {failures[kind]} of {count} first calls failed")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
