"""Tables to measure on: generated ones, and public ones from a folder with a manifest."""

import json
from pathlib import Path

import numpy as np
import pyarrow as pa

_ADULT_LEVELS = (9, 16, 7, 15, 6, 5, 2, 42)


def manifest(folder):
    return json.loads((Path(folder) / "manifest.json").read_text())


def load_public(con, folder, name, *, table="t", complete=False, rows=None):
    """Create `table` from a public data set; return the options that give its roles."""
    entry = manifest(folder)[name]
    path = Path(folder) / entry["file"]
    reader = "read_parquet" if path.suffix == ".parquet" else "read_csv"
    options = "" if path.suffix == ".parquet" else ", sample_size = -1"
    where = "WHERE COLUMNS(*) IS NOT NULL" if complete else ""
    limit = f"LIMIT {rows}" if rows else ""
    query = f"FROM {reader}(?{options}) {where} {limit}"
    con.execute(f"CREATE OR REPLACE TABLE {table} AS {query}", [str(path)])
    return {
        "columns": entry["numeric"] + entry["categorical"],
        "numerical": entry["numeric"],
        "categorical": entry["categorical"],
    }


def _uniform(salt):
    return f"((hash(range * 1024 + {salt}) >> 11) / 2 ** 53)"


def mixed_sql(rows, numeric=6, levels=_ADULT_LEVELS, segments=5):
    """Rows like adult's: skewed levels, and overlapping segments of uneven size, in `class`."""
    columns = []
    for at in range(numeric):
        noise = " + ".join(_uniform(3 * at + part + 1) for part in range(3))
        columns.append(f"round(100 * (hash(class, {at}) % 100 / 40 + {noise}), 2) AS n{at}")
    for at, count in enumerate(levels):
        draw = _uniform(512 + at)
        own, other = (
            f"hash(class, {at}, 0) % {count}",
            f"(({draw} / 0.4) ** 2 * {count})::INT % {count}",
        )
        columns.append(f"'Level-name ' || if({draw} < 0.4, {other}, {own}) AS c{at}")
    segment = f"floor({_uniform(0)} ** 1.5 * {segments})::INTEGER"
    segmented = f"SELECT range, {segment} AS class FROM range({rows})"
    return f"SELECT {', '.join(columns)}, class FROM ({segmented})"


def load_mixed(con, rows, **shape):
    con.execute(f"CREATE OR REPLACE TABLE t AS {mixed_sql(rows, **shape)}")
    return {"exclude": ["class"]}


def load_blobs(con, rows, dimensions, seed=0):
    """Ten Gaussian blobs, placed as scikit-learn's make_blobs places them."""
    random = np.random.default_rng(seed)
    blob = random.integers(10, size=rows)
    points = random.uniform(-10, 10, (10, dimensions))[blob] + random.normal(
        size=(rows, dimensions)
    )
    con.register(
        "blobs", pa.table({f"x{at}": x.copy() for at, x in enumerate(points.T)} | {"class": blob})
    )
    con.execute("CREATE OR REPLACE TABLE t AS FROM blobs")
    con.unregister("blobs")
    return {"exclude": ["class"]}


def load_repeated_text(con, rows):
    """40 columns, 34 of them text, in which each row stands about four times."""
    distinct = mixed_sql(rows // 4, levels=(_ADULT_LEVELS * 5)[:34])
    con.execute(
        f"CREATE OR REPLACE TABLE t AS SELECT own.* EXCLUDE (place) FROM range({rows}) JOIN "
        f"(SELECT *, row_number() OVER () - 1 AS place FROM ({distinct})) AS own "
        f"ON place = (hash(range) % {rows // 4})::BIGINT ORDER BY range"
    )


def load_groups(con, count, rows):
    segments = mixed_sql(count * rows, numeric=4, levels=(3, 5), segments=3)
    store = f"'store ' || (row_number() OVER () - 1) // {rows} AS store"
    con.execute(f"CREATE OR REPLACE TABLE t AS SELECT {store}, * FROM ({segments})")


def load_vectors(con, rows, width=384):
    """Embeddings of eight topics, beside a category."""
    random = np.random.default_rng(0)
    topic = random.integers(8, size=rows)
    vectors = random.standard_normal((rows, width), np.float32)
    vectors += random.standard_normal((8, width), np.float32)[topic] / 2
    embedding = pa.FixedSizeListArray.from_arrays(vectors.ravel(), width)
    con.register("vectors", pa.table({"embedding": embedding, "channel": (topic % 3).astype(str)}))
    con.execute("CREATE OR REPLACE TABLE t AS FROM vectors")
    con.unregister("vectors")


def load_tags(con, rows):
    """Eight of 100,000 tags a row; each of five groups has its own, with a long tail."""
    tags = ", ".join(
        f"'tag ' || (range % 5 * 20000 + floor(20000 * {_uniform(at)} ** 6)::INTEGER)"
        for at in range(8)
    )
    amount = f"range % 5 + 4 * {_uniform(9)} AS amount"
    con.execute(
        f"CREATE OR REPLACE TABLE t AS SELECT [{tags}] AS tags, {amount} FROM range({rows})"
    )
