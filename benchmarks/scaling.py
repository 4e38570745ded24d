"""How dpcm scales with threads: python -m benchmarks.scaling"""

import os
import time

import dbclust

from . import tables
from .reporting import header, row

CASES = {
    "100,000 mixed rows, exact": (lambda con: tables.load_mixed(con, 100_000), {"robust": False}),
    "1M rows in 2-D, exact": (
        lambda con: tables.load_blobs(con, 1_000_000, 2),
        {"kernel": "cutoff", "p": 0.02, "sample": 0, "robust": False},
    ),
    "5M mixed rows, sampled": (lambda con: tables.load_mixed(con, 5_000_000), {"k": 5}),
}


def main():
    counts = [2**power for power in range(os.cpu_count().bit_length())]
    header("Table", "Threads", "Wall s", "Speed-up", "Stages, s")
    for name, (load, options) in CASES.items():
        con = dbclust.connect()
        options = load(con) | options
        dbclust.dpcm(con, "t", write=False, **options)
        alone = None
        for threads in counts:
            con.execute(f"SET threads = {threads}; ALTER TABLE t DROP COLUMN IF EXISTS cluster")
            started = time.perf_counter()
            stages = dbclust.dpcm(con, "t", **options).seconds
            wall = time.perf_counter() - started
            alone = alone or wall
            shown = ", ".join(f"{each} {took:.2f}" for each, took in stages.items() if took > 0.05)
            row(name, threads, f"{wall:.2f}", f"{alone / wall:.1f}", shown)


if __name__ == "__main__":
    main()
