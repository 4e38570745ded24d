"""The overhead of a local Dask cluster against one machine with as many cores, by stage.

    python -m benchmarks.scale_out --rows 5000000
    python -m benchmarks.scale_out --rows 200000 --sample 0

Both sides go from Parquet to labelled Parquet. Starting the cluster is not counted.
"""

import argparse
import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from distributed import Client

import dbclust.dask
from dbclust.core.query import literal

from .tables import mixed_sql

STAGES = {
    "Open the files, other": (),
    "Statistics": ("columns",),
    "Sample": ("sample",),
    "Fit": None,  # every stage that is not named here
    "Label": ("label",),
    "Write": ("write",),
}


def generate(folder, rows, files):
    folder.mkdir()
    with duckdb.connect() as con:
        con.execute(f"CREATE TABLE t AS SELECT * EXCLUDE (class) FROM ({mixed_sql(rows)})")
        for number in range(files):
            part = con.sql(f"FROM t WHERE rowid * {files} // {rows} = {number}")
            part.write_parquet(str(folder / f"part-{number:05}.parquet"))
    return folder


def on_one_machine(source, output, cores, options):
    files = f"{source}/*.parquet"
    with duckdb.connect(config={"threads": cores}) as con:
        result = dbclust.dpcm(con, files, write=False, **options)
        started = time.perf_counter()
        output.mkdir()
        con.register("labels", pa.table({"cluster": result.labels}))
        labelled = con.sql(f"FROM read_parquet({literal(files)}) POSITIONAL JOIN labels")
        labelled.write_parquet(str(output / "all.parquet"))
    return result.seconds | {"write": time.perf_counter() - started}


def by_stage(seconds, total):
    named = {name for names in STAGES.values() for name in names or ()}
    found = {
        title: sum(seconds[name] for name in (seconds.keys() - named if names is None else names))
        for title, names in STAGES.items()
    }
    return found | {"Open the files, other": total - sum(seconds.values()), "Total": total}


def fastest(run, output, repeats):
    """The stages of the fastest run, and its labels."""
    runs = []
    for _ in range(repeats):
        shutil.rmtree(output, ignore_errors=True)
        started = time.perf_counter()
        seconds = run(output)
        runs.append(by_stage(seconds, time.perf_counter() - started))
    parts = [pq.read_table(file, columns=["cluster"]) for file in sorted(output.iterdir())]
    return min(runs, key=lambda each: each["Total"]), pa.concat_tables(parts)["cluster"].to_numpy()


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--files", type=int, default=8)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--sample", type=int, help="0 for an exact fit")
    parser.add_argument("--repeats", type=int, default=2, help="the first run loads the kernels")
    given = parser.parse_args()
    options = {"k": 5, "sample": given.sample}
    with TemporaryDirectory() as folder:
        source, output = generate(Path(folder, "in"), given.rows, given.files), Path(folder, "out")
        alone, expected = fastest(
            lambda to: on_one_machine(source, to, given.workers, options), output, given.repeats
        )
        with Client(
            n_workers=given.workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as client:
            spread, labels = fastest(
                lambda to: dbclust.dask.cluster(client, source, to, **options).seconds,
                output,
                given.repeats,
            )
    np.testing.assert_array_equal(labels, expected)
    print("| Stage | One machine (s) | Dask (s) | Overhead (s) |\n|---|--:|--:|--:|")
    for stage, own in alone.items():
        print(f"| {stage} | {own:.2f} | {spread[stage]:.2f} | {spread[stage] - own:+.2f} |")
    print(f"\n{given.rows:,} rows, {given.files} files, {given.workers} cores; labels are equal.")


if __name__ == "__main__":
    main()
