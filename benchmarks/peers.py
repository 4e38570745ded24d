"""The peers' side of the speed benchmark. Each reads table `t` and writes its labels back."""

import numpy as np
import pyarrow as pa

_BLOCK = 512


def _features(con, scales):
    """Through pandas, as users do it. Numbers are min-max scaled only if they must be."""
    import pandas as pd

    frame = con.sql("SELECT rowid AS row_key, * FROM t").df()
    keys = frame.pop("row_key").to_numpy()
    categories = frame.select_dtypes(exclude="number")
    numbers = frame.drop(columns=list(categories)).to_numpy(np.float32)
    if scales or categories.shape[1]:
        numbers = np.nan_to_num((numbers - numbers.min(axis=0)) / np.ptp(numbers, axis=0))
    if not categories.shape[1]:
        return keys, numbers
    dummies = pd.get_dummies(categories, columns=list(categories), dtype=np.float32)
    return keys, np.hstack([numbers, dummies.to_numpy()])


def _write_back(con, keys, labels):
    con.register("peer_labels", pa.table({"row_key": keys, "label": labels.astype(np.int32)}))
    con.execute(
        "BEGIN; ALTER TABLE t ADD COLUMN cluster INTEGER;"
        "UPDATE t SET cluster = label FROM peer_labels WHERE t.rowid = row_key; COMMIT"
    )
    con.unregister("peer_labels")


def _with_table_work(cluster, scales=False):
    def run(con, k):
        keys, features = _features(con, scales)
        _write_back(con, keys, cluster(features, k))

    return run


def _blocked_density_peaks(points, k):
    """Exact, float32, each pair once in each of two passes, with distances from one BLAS call."""
    count = len(points)
    squares = np.einsum("ij,ij->i", points, points)[:, None]
    ones = np.ones_like(squares)
    left, right = np.hstack([points, squares, ones]), np.hstack([-2 * points, ones, squares])
    some = np.random.default_rng(0).permutation(count)[:1500]
    squared = (left[some] @ right[some].T)[np.triu_indices(len(some), 1)]
    cutoff_squared = max(np.quantile(squared, 0.015), 1e-6)

    exponents = left * np.float32(-1 / cutoff_squared)
    density = np.zeros(count)
    for start in range(0, count, _BLOCK):
        rows = slice(start, start + _BLOCK)
        for other in range(start, count, 4 * _BLOCK):
            block = exponents[rows] @ right[other : other + 4 * _BLOCK].T
            np.exp(np.maximum(block, -80, out=block), out=block)  # no slow subnormals
            density[rows] += block @ ones[: block.shape[1], 0]
            column_sums = ones[: len(block), 0] @ block
            own = len(block) if other == start else 0
            density[other + own : other + 4 * _BLOCK] += column_sums[own:]

    order = np.argsort(-density)
    left, right = left[order], right[order]
    parent, delta = np.zeros(count, int), np.zeros(count)
    for start in range(0, count, _BLOCK // 2):
        stop = min(start + _BLOCK // 2, count)
        block = left[start:stop] @ right[:stop].T
        block[:, start:][np.triu_indices(stop - start)] = np.inf
        parent[start:stop] = block.argmin(axis=1)
        delta[start:stop] = block[np.arange(stop - start), parent[start:stop]]
    centres = np.argsort(-np.sqrt(np.maximum(delta, 0)) * density[order])[:k]
    parent[centres] = centres
    while not np.array_equal(parent[parent], parent):
        parent = parent[parent]
    labels = np.empty(count, int)
    labels[order] = np.unique(parent, return_inverse=True)[1]
    return labels


def _faiss(points, k):
    import faiss

    points = np.ascontiguousarray(points)
    model = faiss.Kmeans(points.shape[1], k, seed=0)
    model.train(points)
    return model.assign(points)[1]


def _lumbermark(points, k):
    from lumbermark import Lumbermark

    return Lumbermark(k).fit_predict(points)


PEERS = {
    "blocked NumPy": _with_table_work(_blocked_density_peaks, scales=True),
    "FAISS": _with_table_work(_faiss),
    "Lumbermark": _with_table_work(_lumbermark),
}
