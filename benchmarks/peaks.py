"""dpcm's automatic k, and sampled against exact fits: python -m benchmarks.peaks DATA_FOLDER"""

import sys

import duckdb
import numpy as np

import dbclust
from dbclust.core.agreement import adjusted_rand, overlap

from . import tables
from .reporting import header, row

KNEE_TABLES = (
    *("statlog_heart", "cleveland", "credit", "australian", "acute", "adult"),
    *("spiral", "flame", "jain", "r15", "d31", "s1", "s2", "s3", "s4", "seeds"),
    *("aggregation", "pathbased", "compound", "iris", "wine"),
)


def automatic_k(con, folder):
    header("Rows a table", "True k found", "Missed")
    for rows in (None, 3_100):
        missed = []
        for name in KNEE_TABLES:
            options = tables.load_public(con, folder, name, complete=True)
            if rows:
                con.execute(
                    f"CREATE OR REPLACE TABLE t AS FROM t ORDER BY hash(rowid) LIMIT {rows}"
                )
            if dbclust.dpcm(con, "t", **options).k != tables.manifest(folder)[name]["k"]:
                missed.append(name)
        row(rows or "all", len(KNEE_TABLES) - len(missed), ", ".join(missed))


def sampled_against_exact(con, folder):
    header("200,000 rows", "k", "ARI of sampled with exact", "Called unstable")
    for name, k, load in (
        ("ten blobs, 3-D", 10, lambda: tables.load_blobs(con, 200_000, 3)),
        ("ten blobs, 8-D", 10, lambda: tables.load_blobs(con, 200_000, 8)),
        ("five overlapping segments, 14 mixed columns", 5, lambda: tables.load_mixed(con, 200_000)),
        ("adult-like", 2, lambda: tables.load_adult_like(con, folder, 200_000)),
    ):
        options = load() | {"k": k, "write": False}
        sampled, exact = (dbclust.dpcm(con, "t", sample=size, **options) for size in (None, 0))
        table = overlap(sampled.labels, exact.labels, np.ones(200_000))
        row(name, k, adjusted_rand(table), "yes" if "unstable" in sampled.notes else "no")


if __name__ == "__main__":
    for measure in (automatic_k, sampled_against_exact):
        measure(duckdb.connect(), sys.argv[1])
