"""Compiled SQL in plain DuckDB, beside cluster_predict: python -m benchmarks.scoring [ROWS]"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

import dbclust

from . import tables
from .measuring import measure
from .reporting import header, row

_FITTED_ROWS = 100_000
_REPEATS = 3


def _timed(con, rows):
    """The labels go into a table, so that no client's fetching is counted."""
    create = f"CREATE OR REPLACE TEMP TABLE scored AS SELECT id, cluster FROM {rows}"
    figures, _ = measure(con, lambda: con.execute(create), lambda: None, _REPEATS)
    labels = con.sql("SELECT cluster FROM scored ORDER BY id").fetchnumpy()["cluster"]
    return figures, labels


def main(rows=5_000_000):
    with TemporaryDirectory() as folder:
        path = Path(folder, "scoring.duckdb")
        with dbclust.connect(path) as con:
            generated = tables.mixed_sql(int(rows), segments=6)
            numbered = f"SELECT row_number() OVER () AS id, * EXCLUDE (class) FROM ({generated})"
            con.execute(f"CREATE TABLE t AS {numbered}")
            con.execute(f"CREATE TABLE fitted AS SELECT * EXCLUDE (id) FROM t LIMIT {_FITTED_ROWS}")
            con.execute("CALL dpcm('fitted', k := 6, model := 'm'); CHECKPOINT")
            con.execute("CALL cluster_view('m', 't', 'v')")
            [(sql,)] = con.sql("FROM cluster_sql('m', 't')").fetchall()
            predicted, expected = _timed(con, "cluster_predict('m', 't')")
        header(f"{int(rows):,} rows, 14 columns, k = 6", "Wall s", "CPU s", "Ratio", "Same labels")
        row("cluster_predict", predicted["wall"], predicted["cpu"], 1.0, "")
        with duckdb.connect(path) as plain:
            for name, source in (("cluster_sql", f"({sql})"), ("cluster_view", "v")):
                figures, labels = _timed(plain, source)
                ratio, same = figures["wall"] / predicted["wall"], (labels == expected).mean()
                row(name, figures["wall"], figures["cpu"], ratio, f"{same:.5%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
