"""`cluster_sweep`, beside single fits."""

import numpy as np
import pytest
from samples import column_names, create, random_table, segments
from sklearn.metrics import silhouette_score
from test_explain_profile import quality

import dbclust
from dbclust.methods import METHODS


@pytest.mark.parametrize("method", METHODS)
def test_every_method_can_be_swept(con, method):
    create(con, "t", segments(240)[0])
    rows = dbclust.cluster_sweep(con, "t", method=method, ks=[3, 2]).to_pylist()
    assert [row["k"] for row in rows] == [2, 3]
    assert "cluster" not in column_names(con, "t")
    chosen = getattr(dbclust, method)(con, "t", write=False).k
    for row in rows:
        assert row["is_chosen"] == (row["k"] == chosen)
    sizes = getattr(dbclust, method)(con, "t", 3).summary["size"].to_numpy()
    assert rows[1]["smallest_share"] == pytest.approx(sizes.min() / 240)
    assert rows[1]["silhouette"] == pytest.approx(quality(con, "t", resamples=0)["silhouette"])
    assert rows[0]["explained"] < rows[1]["explained"]


def test_scores_match_their_definitions(con):
    columns = random_table(1, 500, 3, 0)
    create(con, "t", columns)
    points = np.column_stack(list(columns.values()))
    rows = con.sql("FROM cluster_sweep('t', method := 'kmeans', scale := 'none')").to_arrow_table()
    assert rows["k"].to_pylist() == list(range(2, 11))
    assert sum(rows["is_chosen"].to_pylist()) == 1
    labels = dbclust.kmeans(con, "t", 5, scale="none").labels
    means = np.array([points[labels == at].mean(axis=0) for at in range(5)])
    distances = 1 - np.exp(-np.linalg.norm(points[:, None] - points, axis=2))
    five = rows.to_pylist()[3]
    assert five["explained"] == pytest.approx(
        1 - ((points - means[labels]) ** 2).mean(0).sum() / points.var(0).sum()
    )
    assert five["silhouette"] == pytest.approx(
        silhouette_score(distances, labels, metric="precomputed")
    )


def test_clear_segments_are_stable_and_raise_no_doubt(con, customers):
    rows = dbclust.cluster_sweep(con, "customers", method="kmeans", ks=[3, 6]).to_pylist()
    assert (rows[0]["stability"], rows[0]["chosen_share"], rows[0]["notes"]) == (1, 1, "")
    assert rows[1]["stability"] < 0.95


def test_it_says_when_other_seeds_choose_another_k(con):
    create(con, "t", dict(zip("ab", np.random.default_rng(0).random((2, 400)), strict=True)))
    notes = [
        dbclust.cluster_sweep(con, "t", robust=False, ks=[2], seed=seed)["notes"][0].as_py()
        for seed in range(4)
    ]
    assert any("other seeds" in each for each in notes)


def test_groups_and_tables_too_small_for_a_k(con):
    con.execute(
        "CREATE TABLE t AS SELECT range < 3 AS is_small, range % 3 * 10 + range / 100 AS x "
        "FROM range(90)"
    )
    sql = "SELECT is_small, k FROM cluster_sweep('t', method := 'kmeans', ks := [3, 4], {})"
    assert con.sql(sql.format("group_by := ['is_small']")).fetchall() == [
        (False, 3),
        (False, 4),
        (True, 3),
    ]
    with pytest.raises(dbclust.DbclustError, match="only 3 distinct rows"):
        dbclust.cluster_sweep(con, "t", ks=[4], filter="is_small")
