"""Clustering quality of every method and of its peers, as Markdown.

python -m benchmarks.quality [--data FOLDER] [--only dpcm genie] [--each]

Without a folder of public tables, the groups that need one are left out.
"""

import argparse
import sys
import warnings
from collections import defaultdict
from functools import partial
from importlib.util import find_spec
from typing import NamedTuple

import duckdb
import numpy as np
import pyarrow as pa

import dbclust
from dbclust.core.agreement import adjusted_rand, overlap

from . import generated, reporting
from .plain_groups import KINDS
from .quality_peers import CHOOSE_K, PEERS, features
from .tables import load_public, manifest

GENERATED = ("business", "blobs", "curved", "plain", "noise")
PUBLIC = ("suite", "numeric", "shapes")
TRUE_K, AUTOMATIC_K = "true k", "automatic k"


class Score(NamedTuple):
    ari: float
    k: int
    denies_structure: bool = False


def load_columns(columns, con):
    con.register("columns", pa.table(columns))
    con.execute("CREATE OR REPLACE TABLE t AS FROM columns")
    names = [name for name in columns if name != "class"]
    return {
        "columns": names,
        "numerical": [name for name in names if name.startswith("n")],
        "categorical": [name for name in names if name.startswith("c")],
    }


def load_bundled(name, con):
    from sklearn import datasets

    points, truth = getattr(datasets, f"load_{name}")(return_X_y=True)
    varying = {f"n{at}": each.copy() for at, each in enumerate(points.T) if each.std()}
    return load_columns(varying | {"class": truth}, con)


def load_plain(make, seed, con):
    columns, truth = make(np.random.default_rng(seed))
    named = {
        f"{'c' if values.dtype.kind == 'U' else 'n'}{at}": values
        for at, values in enumerate(columns.values())
    }
    return load_columns(named | {"class": truth}, con)


def load_shape(path, name, con):
    rows = con.sql(
        "SELECT * EXCLUDE (name) FROM read_parquet(?) WHERE name = ?", params=[path, name]
    )
    table = rows.to_arrow_table()
    present = [each for each in table.drop_columns("class") if not each.null_count]
    return load_columns(
        {f"n{at}": each for at, each in enumerate(present)} | {"class": table["class"]}, con
    )


def group_tables(group, folder, seed):
    """By name, a function that creates table `t` and returns its column options."""
    if group == "plain":
        return {name: partial(load_plain, make, seed) for name, make in KINDS.items()}
    if group in GENERATED:
        make, repeats = getattr(generated, group), 2 if group in ("business", "blobs") else 3
        return {
            f"{group} {kind} {at}": partial(load_columns, make(kind, repeats * seed + at))
            for kind in getattr(generated, group.upper())
            for at in range(repeats)
        }
    if group == "shapes":
        path = f"{folder}/shapes.parquet"
        names = duckdb.sql("SELECT DISTINCT name FROM read_parquet(?) ORDER BY 1", params=[path])
        return {name: partial(load_shape, path, name) for (name,) in names.fetchall()}
    tables = {}
    for name, entry in manifest(folder).items():
        is_numeric = entry["group"] != "shape" and not (entry["categorical"] or entry.get("suite"))
        if is_numeric if group == "numeric" else entry.get("suite"):
            tables[name] = partial(load_public, folder=folder, name=name)
    if group == "numeric":
        tables |= {name: partial(load_bundled, name) for name in ("breast_cancer", "digits")}
    return tables


def prepare(con, load, most_rows):
    """The column options, the true labels (-1 for noise, which is not scored), and the true k."""
    options = load(con)
    k = con.sql("SELECT count(DISTINCT class) FROM t").fetchall()[0][0]
    if most_rows:
        sample = f"FROM t ORDER BY hash(rowid) LIMIT {most_rows}"
        con.execute(f"CREATE OR REPLACE TABLE t AS {sample}")
    ranks = (
        "SELECT if(class IS NULL, 0, dense_rank() OVER (ORDER BY class)) - 1 FROM t ORDER BY rowid"
    )
    return options, con.sql(ranks).to_arrow_table()[0].to_numpy(), k


def score(labels, truth, notes=""):
    scored = np.asarray(labels, np.int64)[truth >= 0]
    ari = adjusted_rand(overlap(scored, truth[truth >= 0], np.ones(len(scored))))
    denies = "no real cluster structure" in notes
    return Score(ari, len(np.unique(labels)), denies)


def run(con, method, options, truth, k, seed):
    if method in PEERS:
        with warnings.catch_warnings(action="ignore"):
            return score(
                PEERS[method][1](*features(con.sql("FROM t").df(), options), k, seed), truth
            )
    result = getattr(dbclust, method)(con, "t", k, write=False, seed=seed, **options)
    return score(result.labels, truth, result.notes)


def measure(arguments, methods):
    """Scores by (method, mode) and table, and the tables of each group."""
    scores, groups = defaultdict(dict), {}
    con = duckdb.connect(config={"threads": arguments.threads})
    for group in arguments.groups:
        groups[group] = tables = group_tables(group, arguments.data, arguments.seed)
        for name, load in tables.items():
            options, truth, true_k = prepare(con, load, group != "shapes" and arguments.rows)
            for method in methods:
                modes = {} if group == "noise" or method in CHOOSE_K else {TRUE_K: true_k}
                modes |= {} if method in PEERS.keys() - CHOOSE_K else {AUTOMATIC_K: None}
                for mode, k in modes.items():
                    try:
                        found = run(con, method, options, truth, k, arguments.seed)
                    except ValueError as error:
                        print(f"{method} failed on {name}, and is left out there: {error}")
                    else:
                        scores[method, mode][name] = found
        print(f"measured {group}", file=sys.stderr)
    return scores, groups


def mean_ari(scores, names):
    found = [scores[name].ari for name in names if name in scores]
    return np.mean(found) if found else np.nan


def print_table(title, titles, rows):
    print(f"\n{title}")
    reporting.header(*titles)
    for row in rows:
        reporting.row(*row)


def print_means(scores, groups):
    labelled = {group: names for group, names in groups.items() if group != "noise"}
    header = ["Method", *(f"{group} ({len(names)})" for group, names in labelled.items())]
    for wanted in TRUE_K, AUTOMATIC_K:
        rows = [
            [method, *(f"{mean_ari(found, names):.3f}" for names in labelled.values())]
            for (method, mode), found in scores.items()
            if mode == wanted
        ]
        print_table(f"Mean adjusted Rand index, {wanted}", header, rows)


def print_each(scores, groups):
    def cell(found):
        return f"{found.ari:.2f} ({found.k}{'?' * found.denies_structure})" if found else ""

    names = dict.fromkeys(name for names in groups.values() for name in names)
    rows = [[name, *(cell(found.get(name)) for found in scores.values())] for name in names]
    title = "Adjusted Rand index (k; ? marks a verdict of no structure)"
    print_table(title, ["Table", *(", ".join(key) for key in scores)], rows)


def print_verdicts(scores, names):
    rows = [
        [method, f"{sum(found[name].denies_structure for name in names)} of {len(names)}"]
        for (method, mode), found in scores.items()
        if mode == AUTOMATIC_K and method in ("dpcm", "autocluster")
    ]
    print_table("Single clouds reported as having no structure", ["Method", "Tables"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    known = [*dbclust.METHODS, *PEERS]
    parser.add_argument("--data", help="public tables, with manifest.json and shapes.parquet")
    parser.add_argument("--rows", type=int, default=5000, help="most rows a table; 0 for all")
    parser.add_argument("--only", nargs="+", choices=known, default=known, help="methods and peers")
    parser.add_argument("--groups", nargs="+", choices=PUBLIC + GENERATED)
    parser.add_argument("--seed", type=int, default=0, help="of the methods and generated tables")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--each", action="store_true", help="also print every table's scores")
    arguments = parser.parse_args()
    arguments.groups = arguments.groups or (PUBLIC if arguments.data else ()) + GENERATED
    missing = [name for name in arguments.only if name in PEERS and not find_spec(PEERS[name][0])]
    for name in missing:
        print(f"Skipped {name}: {PEERS[name][0]} is not installed.")
    scores, groups = measure(arguments, [name for name in arguments.only if name not in missing])
    if arguments.each:
        print_each(scores, groups)
    print_means(scores, groups)
    if "noise" in groups:
        print_verdicts(scores, groups["noise"])


if __name__ == "__main__":
    main()
