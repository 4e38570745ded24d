"""Generated tables, and small helpers for loading and comparing them."""

import numpy as np
import pyarrow as pa
from sklearn.metrics import adjusted_rand_score as ari

__all__ = ["ari", "column", "column_names", "create", "same_partition", "segments"]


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
