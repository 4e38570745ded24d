"""Clustering quality of every method and of its peers, as Markdown.

python -m benchmarks.quality DATA_FOLDER [--rows 5000] [--only autocluster kmodes] [--each]

The peers need `pip install scikit-learn pandas kmodes kmedoids stepmix`.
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
from .quality_peers import PEERS, features
from .tables import load_public, manifest

GROUPS = ("development", "aside", "numeric", "shapes", "business", "blobs", "curved", "noise")
NON_CONVEX = ("spiral", "jain", "flame", "aggregation")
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


def group_tables(group, folder, seed):
    """By name, a function that creates table `t` and returns its column options."""
    if group in ("business", "blobs", "curved", "noise"):
        make, repeats = getattr(generated, group), 2 if group in ("business", "blobs") else 3
        return {
            f"{group} {kind} {at}": partial(load_columns, make(kind, repeats * seed + at))
            for kind in getattr(generated, group.upper())
            for at in range(repeats)
        }
    entries = manifest(folder)
    suite = sorted(name for name, entry in entries.items() if entry.get("suite"))
    others = [name for name, entry in entries.items() if name not in suite]
    names = {
        "development": [name for name in suite if name not in suite[2::3]],
        "aside": suite[2::3],
        "numeric": [
            name
            for name in others
            if entries[name]["group"] != "shape" and not entries[name]["categorical"]
        ],
        "shapes": [name for name in others if entries[name]["group"] == "shape"],
    }[group]
    tables = {name: partial(load_public, folder=folder, name=name) for name in names}
    if group == "numeric" and find_spec("sklearn"):
        tables |= {name: partial(load_bundled, name) for name in ("breast_cancer", "digits")}
    return tables


def prepare(con, load, most_rows):
    """The column options, the true labels, and the true k."""
    options = load(con)
    k = con.sql("SELECT count(DISTINCT class) FROM t").fetchall()[0][0]
    if most_rows:
        sample = f"FROM t ORDER BY hash(rowid) LIMIT {most_rows}"
        con.execute(f"CREATE OR REPLACE TABLE t AS {sample}")
    classes = con.sql("SELECT class::VARCHAR AS class FROM t").fetchnumpy()["class"]
    return options, np.unique(classes, return_inverse=True)[1], k


def score(labels, truth, notes=""):
    ari = adjusted_rand(overlap(np.asarray(labels, np.int64), truth, np.ones(len(truth))))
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
        groups[group] = tables = group_tables(group, arguments.folder, arguments.seed)
        for name, load in tables.items():
            options, truth, true_k = prepare(con, load, arguments.rows)
            for method in methods:
                modes = {} if group == "noise" else {TRUE_K: true_k}
                modes |= {} if method in PEERS else {AUTOMATIC_K: None}
                for mode, k in modes.items():
                    try:
                        found = run(con, method, options, truth, k, arguments.seed)
                    except ValueError as error:
                        print(f"{method} failed on {name}, and is left out there: {error}")
                    else:
                        scores[method, mode][name] = found
        print(f"measured {group}", file=sys.stderr)
    if {"development", "aside"} <= groups.keys():
        groups = {"suite": groups["development"] | groups["aside"]} | groups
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


def print_targets(scores, groups):
    def best_peer(names):
        peers = (found for (method, _), found in scores.items() if method in PEERS)
        return max((mean_ari(found, names) for found in peers), default=np.nan)

    given, chosen = scores["autocluster", TRUE_K], scores["autocluster", AUTOMATIC_K]
    suite, aside = groups.get("suite", ()), groups.get("aside", ())
    uniform = [name for name in groups.get("noise", ()) if "uniform" in name]

    def denied(names):
        return np.mean([chosen[name].denies_structure for name in names]) if names else np.nan

    targets = [
        ("Suite, true k", mean_ari(given, suite), 0.33),
        ("Set aside, true k: best peer + 0.02", mean_ari(given, aside), best_peer(aside) + 0.02),
        ("Suite, automatic k: best peer with true k", mean_ari(chosen, suite), best_peer(suite)),
        (f"{', '.join(NON_CONVEX)}, true k", mean_ari(given, NON_CONVEX), 0.85),
        (f"{', '.join(NON_CONVEX)}, automatic k", mean_ari(chosen, NON_CONVEX), 0.85),
        ("Uniform noise reported as having no structure", denied(uniform), 1),
        ("All noise reported as having no structure", denied(groups.get("noise")), 0.95),
    ]
    rows = [
        [name, f"{reached:.3f}", f"{needed:.3f}", "yes" if reached >= needed else "**no**"]
        for name, reached, needed in targets
        if not np.isnan(reached + needed)
    ]
    print_table("Targets of autocluster", ["Target", "Reached", "Needed", "Met"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    known = [*dbclust.METHODS, *PEERS]
    parser.add_argument("folder", help="public tables, with manifest.json")
    parser.add_argument("--rows", type=int, default=5000, help="most rows a table; 0 for all")
    parser.add_argument("--only", nargs="+", choices=known, default=known, help="methods and peers")
    parser.add_argument("--groups", nargs="+", choices=GROUPS, default=GROUPS)
    parser.add_argument("--seed", type=int, default=0, help="of the methods and generated tables")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--each", action="store_true", help="also print every table's scores")
    arguments = parser.parse_args()
    missing = [name for name in arguments.only if name in PEERS and not find_spec(PEERS[name][0])]
    for name in missing:
        print(f"Skipped {name}: {PEERS[name][0]} is not installed.")
    scores, groups = measure(arguments, [name for name in arguments.only if name not in missing])
    if arguments.each:
        print_each(scores, groups)
    print_means(scores, groups)
    if "autocluster" in arguments.only:
        print_targets(scores, groups)


if __name__ == "__main__":
    main()
