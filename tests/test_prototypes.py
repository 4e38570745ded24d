"""k-prototypes, k-means and fuzzy c-means against dense arithmetic."""

import numpy as np
import pyarrow as pa
import pytest
from samples import random_table
from sklearn.cluster import KMeans

import dbclust


def scaled_and_text(columns):
    numbers = [(x - x.min()) / np.ptp(x) for name, x in columns.items() if name[0] == "n"]
    texts = [values for name, values in columns.items() if name[0] == "c"]
    return np.array(numbers).reshape(-1, len(texts[0])).T, texts


def dummy_coded(columns):
    numbers, texts = scaled_and_text(columns)
    return np.hstack([numbers, *(values[:, None] == np.unique(values) for values in texts)])


@pytest.mark.parametrize("k", [3, 40])
def test_kmeans_reaches_a_fixed_point_as_cheap_as_scikit_learns(con, k):
    columns = random_table(0, 900, 3, 3)
    points, found = dummy_coded(columns), dbclust.kmeans(con, pa.table(columns), k)
    means = np.array([points[found.labels == at].mean(axis=0) for at in range(k)])
    costs = ((points[:, None] - means) ** 2).sum(axis=2)
    assert np.array_equal(costs.argmin(axis=1), found.labels)
    assert found.model.arrays["cost"][0] == pytest.approx(costs.min(axis=1).sum(), rel=1e-4)
    assert (
        costs.min(axis=1).sum() < 1.02 * KMeans(k, n_init=10, random_state=0).fit(points).inertia_
    )


@pytest.mark.parametrize("numeric", [0, 3])
def test_kprototypes_minimises_huangs_cost(con, numeric):
    columns = random_table(1, 700, numeric, 5)
    found = dbclust.kprototypes(con, pa.table(columns), 4)
    numbers, texts = scaled_and_text(columns)
    gamma = numbers.std(axis=0).mean() / 2 if numeric else 1
    costs = np.zeros((700, 4))
    for at in range(4):
        own = found.labels == at
        costs[:, at] = ((numbers - numbers[own].mean(axis=0)) ** 2).sum(axis=1)
        for values in texts:
            levels, counts = np.unique(values[own], return_counts=True)
            costs[:, at] += gamma * (values != levels[counts.argmax()])
    own_costs = costs[np.arange(700), found.labels]
    np.testing.assert_allclose(own_costs, costs.min(axis=1), atol=1e-5)
    assert found.model.arrays["cost"][0] == pytest.approx(own_costs.sum(), rel=1e-4)


@pytest.mark.parametrize("fuzziness", [1.4, 2.0])
def test_fuzzy_memberships_satisfy_bezdeks_equations(con, fuzziness):
    columns = random_table(2, 500, 4, 1)
    found = dbclust.fuzzy_cmeans_labels(con, pa.table(columns), k=3, fuzziness=fuzziness)
    memberships, points = np.array(found["memberships"].to_pylist()), dummy_coded(columns)
    weights = memberships**fuzziness
    centres = weights.T @ points / weights.sum(axis=0)[:, None]
    expected = ((points[:, None] - centres) ** 2).sum(axis=2) ** (-1 / (fuzziness - 1))
    np.testing.assert_allclose(
        memberships, expected / expected.sum(axis=1, keepdims=True), atol=0.01
    )
    assert np.array_equal(memberships.argmax(axis=1), found["cluster"])
    assert np.array_equal(memberships.max(axis=1), found["membership"])


def test_sweeps_shared_among_threads_reach_a_fixed_point(con):
    columns = random_table(4, 70_000, 2, 1, repeats=0)
    points, found = dummy_coded(columns), dbclust.kmeans(con, pa.table(columns), 4, starts=2)
    means = np.array([points[found.labels == at].mean(axis=0) for at in range(4)])
    assert (
        ((points[:, None] - means) ** 2).sum(axis=2).argmin(axis=1) == found.labels
    ).mean() > 0.999
