"""The prototype methods beside their peers: python -m benchmarks.prototypes DATA_FOLDER

Times are of the fit alone, on arrays that are already encoded, with one start and k = 5.
"""

import sys
import time

import duckdb
import numpy as np
from FasterKModes import FasterKPrototypes
from kmodes.kprototypes import KPrototypes
from sklearn.cluster import KMeans

import dbclust

from . import tables
from .reporting import header, row

K = 5
SEEDS = range(5)


def encoded(result):
    rows = result.clustering.fitted.rows
    copies = np.repeat(np.arange(len(rows)), rows.counts.astype(int))
    copies = np.random.default_rng(0).permutation(copies)
    return rows.numbers[copies], rows.codes[copies]


def side_by_side(numbers, codes):
    """The table, its categorical columns and gamma, as the k-prototypes peers take them."""
    table = np.hstack([numbers, codes])
    return table, list(range(numbers.shape[1], table.shape[1])), numbers.std(axis=0).mean() / 2


def median_seconds(fit):
    times = []
    for seed in SEEDS:
        started = time.perf_counter()
        fit(seed)
        times.append(time.perf_counter() - started)
    return np.median(times)


def speed(con, name, options):
    ours = {}
    for method in ("kprototypes", "kmeans"):
        fit = getattr(dbclust, method)
        results = [
            fit(con, "t", K, starts=1, sample=0, seed=seed, write=False, **options)
            for seed in SEEDS
        ]
        ours[method] = [
            np.median([each.seconds["search"] for each in results]),
            np.median([sum(each.seconds.values()) for each in results]),
        ]
    numbers, codes = encoded(results[0])
    table, categorical, gamma = side_by_side(numbers, codes)
    dummies = np.hstack(
        [numbers, *(each[:, None] == np.unique(each) for each in codes.T)], dtype=np.float32
    )
    table = table.astype(np.float32)
    peers = {
        "kprototypes": (
            "FasterKModes",
            lambda seed: FasterKPrototypes(
                K, random_state=seed, gamma=float(gamma), print_log=False
            ).fit(table, categorical),
        ),
        "kmeans": (
            "scikit-learn",
            lambda seed: KMeans(K, n_init=1, random_state=seed).fit(dummies),
        ),
    }
    for method, (peer, fit) in peers.items():
        theirs, (search, whole) = median_seconds(fit), ours[method]
        row(
            name,
            method,
            f"{search:.3f}",
            f"{whole:.3f}",
            peer,
            f"{theirs:.3f}",
            f"{theirs / search:.1f}",
        )


def cost(con, folder, name, starts):
    options = tables.load_public(con, folder, name, rows=1_000)
    k, ours, theirs = tables.manifest(folder)[name]["k"], [], []
    for seed in range(3):
        result = dbclust.kprototypes(con, "t", k, starts=starts, seed=seed, write=False, **options)
        ours.append(result.model.arrays["cost"][0])
        table, categorical, gamma = side_by_side(*encoded(result))
        peer = KPrototypes(k, gamma=gamma, n_init=starts, random_state=seed)
        theirs.append(peer.fit(table, categorical=categorical).cost_)
    ours, theirs = np.mean(ours), np.mean(theirs)
    row(name, starts, f"{ours:.2f}", f"{theirs:.2f}", f"{ours / theirs - 1:+.2%}")


def main(folder):
    con = duckdb.connect()
    header("Table", "Method", "Fit s", "With SQL s", "Peer", "Peer's fit s", "Ratio")
    speed(con, "adult", tables.load_public(con, folder, "adult"))
    speed(con, "adult-like, 1M rows", tables.load_adult_like(con, folder, 1_000_000))
    header("Table", "Starts", "Our cost", "kmodes' cost", "Difference")
    for name in ("adult", "credit", "cleveland", "german", "autos"):
        for starts in (1, 10):
            cost(con, folder, name, starts)


if __name__ == "__main__":
    main(sys.argv[1])
