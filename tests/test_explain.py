"""Profiles, rules, reasons, scores, comparisons, distances and pictures."""

import naive
import numpy as np
import pyarrow as pa
import pytest
from samples import create, random_table
from sklearn import metrics

import dbclust


def among_noise(rows, informative):
    random = np.random.default_rng(0)
    cluster = random.integers(3, size=rows)
    columns = {f"n{at}": random.lognormal(size=rows) for at in range(3)}
    columns |= {
        f"c{levels}": random.integers(levels, size=rows).astype(str).astype(object) + "x"
        for levels in (2, 40)
    }
    numeric = informative == "numeric"
    columns["signal"] = (
        cluster * 3 + random.normal(size=rows) if numeric else np.array(list("abc"))[cluster]
    )
    return {"row": np.arange(rows), **columns, "cluster": cluster}


@pytest.mark.parametrize("rows", [150, 130_000])
@pytest.mark.parametrize("informative", ["numeric", "categorical"])
def test_the_informative_column_comes_first(con, informative, rows):
    create(con, "t", among_noise(rows, informative))
    found = dbclust.cluster_profile(con, "t")
    assert found == con.sql("FROM cluster_profile('t')").to_arrow_table().cast(found.schema)
    assert found["column_name"].to_pylist()[::6] == ["signal"] * 3
    assert (np.diff(found["importance"].to_numpy().reshape(3, 6)) <= 0).all()
    [(share,)] = con.sql(
        "SELECT avg((reasons[1] = 'signal')::INT) FROM cluster_reasons('t')"
    ).fetchall()
    assert share > 0.8


def test_typical_values_are_medians_and_modes(con):
    table = pa.table(
        {
            "x": [1, 2, 9, 20, None, 30],
            "c": ["Aa", "aa", "Aa", None, None, "b"],
            "cluster": [5, 5, 5, 7, 7, 7],
        }
    )
    found = {
        (row["cluster"], row["column_name"]): (row["typical"], row["overall"])
        for row in dbclust.cluster_profile(con, table).to_pylist()
    }
    assert found == {
        (5, "x"): ("2", "9"),
        (7, "x"): ("25", "9"),
        (5, "c"): ("Aa", "Aa"),
        (7, "c"): (None, "Aa"),
    }


@pytest.mark.parametrize("seed", range(6))
def test_rules_score_what_running_them_gives(con, seed):
    random = np.random.default_rng(seed)
    columns = random_table(seed, 500, seed % 3, 3)
    spellings = np.array(["O'Neil", " o'neil", "<b>%_", None, "", "a\\b\0", "NULL"], object)
    columns["c0"] = spellings[[int(text[1:]) + (random.random() < 0.3) for text in columns["c0"]]]
    columns["order"] = np.where(random.random(500) < 0.1, None, columns.pop("c1") == "v0")
    columns['a "gap"'] = np.where(
        random.random(500) < 0.1, np.nan, (columns["c2"] == "v1") + random.random(500)
    )
    create(con, "t", {name: values.tolist() for name, values in columns.items()})
    dbclust.kmeans(con, "t", 5, filter="rowid % 10 > 0")
    rules = con.sql("SELECT cluster, rule, precision, recall FROM cluster_rules('t')").fetchall()
    assert len(rules) == 5
    for cluster, rule, precision, recall in rules:
        own = f"cluster = {cluster}"
        counts = (
            f"count(*) FILTER (({rule}) AND {own}), count(*) FILTER ({rule}), count(*) "
            f"FILTER ({own})"
        )
        [(hits, selected, size)] = con.sql(f"SELECT {counts} FROM t").fetchall()
        assert (precision, recall) == (hits / selected, hits / size)
        assert precision * recall > 0.4
        assert len(rule) < 250


@pytest.mark.parametrize("seed", range(3))
def test_quality_agrees_with_scikit_learn(con, seed):
    columns = random_table(seed, 400, 2, 2)
    truth = np.random.default_rng(seed).choice(list("abcde"), 400)
    labels = dbclust.kmeans(con, pa.table(columns), 4).labels
    labels[0], truth[labels == 1] = 9, "a"
    create(con, "t", columns | {"class": truth, "segment": labels})
    found = dict(
        con.sql(
            "SELECT metric, value FROM cluster_quality('t', truth := 'class', label_column "
            ":= 'segment')"
        ).fetchall()
    )
    table = metrics.cluster.contingency_matrix(labels, truth)
    expected = {
        "silhouette": metrics.silhouette_score(
            naive.distances(columns), labels, metric="precomputed"
        ),
        "ari": metrics.adjusted_rand_score(truth, labels),
        "nmi": metrics.normalized_mutual_info_score(truth, labels),
        "purity": table.max(axis=1).sum() / 400,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-9)
    assert 0.2 < found["acc"] <= found["purity"]


def test_stability_tells_segments_from_noise(con, customers):
    create(con, "noise", dict(zip("abcd", np.random.default_rng(0).random((4, 600)), strict=True)))
    scores = []
    for table in ("customers", "noise"):
        dbclust.dpcm(con, table, 3)
        scores += con.sql(
            f"SELECT value FROM cluster_quality('{table}') WHERE metric = 'stability'"
        ).fetchall()[0]
    assert scores[0] > 0.99
    assert scores[1] < 0.6


def test_compare_names_splits_merges_and_moves(con):
    flows = [
        (0, 0, 50, "split"),
        (0, 1, 40, "split"),
        (1, 2, 30, "merged"),
        (2, 2, 30, "merged"),
        (3, 0, 2, "moved"),
        (3, 3, 28, "kept"),
        (None, 3, 5, "added"),
    ]
    create(
        con,
        "t",
        pa.Table.from_pylist([{"a": a, "b": b} for a, b, size, _ in flows for _ in range(size)]),
    )
    assert (
        con.sql(
            "SELECT old_cluster, new_cluster, size, change FROM cluster_compare('t', 'a', 'b')"
        ).fetchall()
        == flows
    )


def test_distances_and_neighbours_match_the_reference(con):
    columns = random_table(0, 1200, 2, 2)
    create(con, "t", columns)
    matrix = naive.distances(columns)
    block = con.sql("FROM cluster_distances('t', from_rows := [7, 3])").fetchnumpy()
    np.testing.assert_allclose(block["distance"], matrix[[7, 3]].ravel(), atol=1e-12)
    near = dbclust.cluster_distances(con, "t", nearest=4)
    np.fill_diagonal(matrix, np.inf)
    np.testing.assert_allclose(near["distance"], np.sort(matrix)[:, :4].ravel(), atol=1e-6)
    np.testing.assert_allclose(
        near["distance"], matrix[near["from_row"], near["to_row"]], atol=1e-12
    )
    with pytest.raises(dbclust.DbclustError, match="nearest"):
        dbclust.cluster_distances(con, pa.table({"x": np.arange(6000) / 7}))


def test_explaining_needs_labels(con, customers):
    with pytest.raises(dbclust.DbclustError, match="Cluster it first"):
        dbclust.cluster_profile(con, "customers")
