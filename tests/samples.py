"""Generated tables, and small helpers for loading and comparing them."""

import subprocess
import sys
import textwrap

import numpy as np
import pyarrow as pa
from sklearn.metrics import adjusted_rand_score

ari = adjusted_rand_score


def segments(rows=600, seed=0, shares=(0.5, 0.3, 0.2)):
    """Clear customer segments: the columns, and each row's segment."""
    random = np.random.default_rng(seed)
    segment = random.choice(len(shares), rows, p=shares)
    columns = {
        "age": np.array([25, 45, 65, 85])[segment] + random.normal(0, 2.5, rows),
        "spend": np.array([200, 900, 500, 1400])[segment] + random.normal(0, 45, rows),
        "plan": np.array(["Basic", "Gold", "Silver", "Staff"])[segment],
    }
    return columns, segment


def create(con, name, columns, kind="TABLE"):
    con.register("loading", pa.table(columns))
    con.execute(f"CREATE OR REPLACE {kind} {name} AS FROM loading")
    con.unregister("loading")


def column(con, source, name="cluster"):
    return np.array([row[0] for row in con.execute(f"SELECT {name} FROM {source}").fetchall()])


def column_names(con, table):
    return con.sql(f"FROM {table}").columns


def same_partition(first, second):
    return len(set(zip(first, second, strict=True))) == len(set(first)) == len(set(second))


def random_table(seed, rows, numeric, categorical, *, repeats=0.2, grid=None):
    """Loose groups, with repeated rows. A `grid` of that many steps makes distances tie."""
    random = np.random.default_rng(seed)
    group = random.integers(4, size=rows)
    columns = {}
    for at in range(numeric):
        values = random.normal(size=4)[group] * 3 + random.normal(size=rows)
        columns[f"n{at}"] = np.round(values / np.ptp(values) * grid) if grid else values
    for at in range(categorical):
        levels = random.integers(2, 7)
        usual, other = random.integers(levels, size=4)[group], random.integers(levels, size=rows)
        columns[f"c{at}"] = np.char.add(
            "v", np.where(random.random(rows) < 0.7, usual, other).astype(str)
        )
    copied = np.where(
        random.random(rows) < repeats, random.integers(rows, size=rows), np.arange(rows)
    )
    return {name: values[copied] for name, values in columns.items()}


def run_python(code, **options):
    command = [sys.executable, "-c", textwrap.dedent(code)]
    return subprocess.run(
        command, capture_output=True, text=True, timeout=300, check=False, **options
    )
