"""The peers' side of the quality benchmark. Each takes numbers, level codes, k and a seed."""

import numpy as np


def features(frame, options):
    """As their users prepare them: gaps take the median, or are a level; numbers standardised."""
    import pandas as pd

    numbers = frame[options["numerical"]].astype(float)
    numbers = numbers.fillna(numbers.median()).loc[:, numbers.std() > 0]
    codes = [
        pd.factorize(frame[name], sort=True, use_na_sentinel=False)[0]
        for name in options["categorical"]
    ]
    standard = ((numbers - numbers.mean()) / numbers.std()).to_numpy(float)
    return standard, np.array(codes, int).reshape(len(codes), len(frame)).T


def _one_hot_kmeans(numbers, codes, k, seed):
    from sklearn.cluster import KMeans

    return KMeans(k, n_init=10, random_state=seed).fit_predict(_dummy_coded(numbers, codes))


def _kmodes(numbers, codes, k, seed):
    from kmodes.kmodes import KModes
    from kmodes.kprototypes import KPrototypes

    if not codes.shape[1]:  # it refuses such tables, and k-prototypes is then k-means
        return _one_hot_kmeans(numbers, codes, k, seed)
    if not numbers.shape[1]:
        return KModes(k, init="Huang", n_init=3, random_state=seed).fit_predict(codes)
    table = np.hstack([numbers, codes])
    categorical = list(range(numbers.shape[1], table.shape[1]))
    return KPrototypes(k, n_init=3, random_state=seed).fit_predict(table, categorical=categorical)


def _gower_pam(numbers, codes, k, seed):
    from kmedoids import fasterpam

    distances = np.zeros((len(numbers), len(numbers)), np.float32)
    for column in (numbers / np.ptp(numbers, axis=0)).T.astype(np.float32):
        distances += np.abs(column[:, None] - column)
    for column in codes.T:
        distances += column[:, None] != column
    return fasterpam(distances, k, random_state=seed, n_cpu=1).labels


def _stepmix(numbers, codes, k, seed):
    from stepmix.stepmix import StepMix

    parts = {"gaussian_diag": numbers, "categorical": codes}
    measurement = {
        model: {"model": model, "n_columns": part.shape[1]}
        for model, part in parts.items()
        if part.shape[1]
    }
    table = np.hstack([numbers, codes])
    model = StepMix(
        k, measurement=measurement, n_init=3, max_iter=200, random_state=seed, progress_bar=0
    )
    return model.fit(table).predict(table)


def _dummy_coded(numbers, codes):
    return np.hstack([numbers, *(np.eye(column.max() + 1)[column] for column in codes.T)])


def _ranked_kmeans(numbers, codes, k, seed):
    from scipy.stats import rankdata, zscore

    return _one_hot_kmeans(zscore(rankdata(numbers, axis=0)), codes, k, seed)


def _lumbermark(numbers, codes, k, seed):
    from lumbermark import Lumbermark

    return Lumbermark(k).fit_predict(_dummy_coded(numbers, codes))


def _genie(numbers, codes, k, seed):
    from genieclust import Genie

    return Genie(k).fit_predict(_dummy_coded(numbers, codes))


def _hdbscan(numbers, codes, k, seed):
    """It chooses k itself. Its least cluster is 1% of the rows, and its noise is one more label."""
    from sklearn.cluster import HDBSCAN

    model = HDBSCAN(max(len(numbers) // 100, 5), copy=True)
    return model.fit_predict(_dummy_coded(numbers, codes)) + 1


# By name: the package it needs, and the function.
PEERS = {
    "one-hot-kmeans": ("sklearn", _one_hot_kmeans),
    "ranked-kmeans": ("sklearn", _ranked_kmeans),
    "lumbermark": ("lumbermark", _lumbermark),
    "genie": ("genieclust", _genie),
    "hdbscan": ("sklearn", _hdbscan),
    "kmodes": ("kmodes", _kmodes),
    "gower-pam": ("kmedoids", _gower_pam),
    "stepmix": ("stepmix", _stepmix),
}
CHOOSE_K = {"hdbscan"}
