"""Sizes, weights, descriptions and notes: what the pipeline adds to any method's fit."""

import numpy as np
import pyarrow as pa
import pytest
from samples import create, same_partition, segments

import dbclust
from dbclust.methods import METHODS


def with_strays(rows=600):
    """Three segments, and four rows far from all."""
    columns, segment = segments(rows)
    del columns["plan"]
    columns["age"][:4], columns["spend"][:4] = 500 + np.arange(4), 9_500
    return pa.table(columns), segment


@pytest.mark.parametrize("method", METHODS)
def test_min_size_holds_for_every_method(method):
    table, _ = with_strays()
    found = getattr(dbclust, method)(None, table, 4, min_size=30)
    assert np.bincount(found.labels).min() >= 30
    assert found.k == 4 or "lowered k" in found.notes


def test_min_size_sets_strays_aside_and_keeps_k():
    table, segment = with_strays()
    assert np.bincount(dbclust.kmeans(None, table, 3).labels).min() == 4
    found = dbclust.kmeans(None, table, 3, min_size=0.05)
    assert same_partition(found.labels[4:], segment[4:])
    assert "0.67% of the rows did not shape the fit" in found.notes


@pytest.mark.parametrize("seed", range(6))
def test_min_size_holds_for_all_rows_of_a_sampled_or_weighted_fit(seed):
    random = np.random.default_rng(seed)
    table = pa.table({"x": random.lognormal(size=3_000), "w": random.lognormal(size=3_000)})
    found = dbclust.kmeans(
        None, table, 4, min_size=330, sample=60, row_weight=["w", None][seed % 2]
    )
    assert np.bincount(found.labels).min() >= 330


def test_an_impossible_min_size_is_refused_but_a_small_group_is_labelled(con, customers):
    for k, least in ((3, 201), (3, 0.34), (None, 601)):
        with pytest.raises(dbclust.DbclustError, match="cannot make"):
            dbclust.kmeans(con, "customers", k, min_size=least)
    con.execute("DELETE FROM customers WHERE plan = 'Silver' AND id > 300")
    found = dbclust.kmeans(con, "customers", 2, min_size=110, group_by=["plan"]).model
    assert {key: each.k for key, each in found.segmentations.items()} == {
        ("Basic",): 2,
        ("Gold",): 1,
        ("Silver",): 1,
    }
    assert "fewer rows than min_size" in found.summary()["notes"][-1]


@pytest.mark.parametrize("unit", [1e-4, 1e4])
def test_shares_ids_and_drift_follow_the_weights(con, unit):
    def weighed(seed, by_segment):
        columns, segment = segments(seed=seed)
        return columns | {"w": unit * np.array(by_segment)[segment]}, segment

    columns, segment = weighed(0, [1, 2, 8])
    create(con, "t", columns)
    found = dbclust.kmeans(con, "t", 3, row_weight="w", model="m")
    assert np.array_equal(found.labels, 2 - segment)
    weights = np.bincount(2 - segment, columns["w"])
    for summary in (found.summary, dbclust.cluster_assign(con, "m", "t")):
        assert summary["size"].to_pylist() == np.bincount(2 - segment).tolist()
        assert np.allclose(summary["weight"], weights)
        assert np.allclose(summary["share"], weights / weights.sum())
    same, other = (pa.table(weighed(1, each)[0]) for each in ([1, 2, 8], [8, 2, 1]))
    for table, drifted in ((same, False), (same.drop_columns("w"), False), (other, True)):
        assert any(dbclust.cluster_drift(con, "m", table)["drifted"].to_pylist()) == drifted
    assert dbclust.cluster_predict(con, "m", same)["is_outlier"].to_numpy().mean() < 0.05


def test_a_recut_keeps_rows_and_weights_apart(con, customers):
    con.execute("ALTER TABLE customers ADD w DOUBLE DEFAULT 2.5")
    dbclust.dpcm(con, "customers", 3, row_weight="w", model="m")
    cut = dbclust.cluster_recut(con, "m", k=2, replace_model=True).to_pydict()
    assert (sum(cut["size"]), sum(cut["weight"]), cut["rows_fitted"][0]) == (600, 1500, 600)


def test_descriptions_say_what_sets_each_cluster_apart(con, customers):
    con.execute(
        "ALTER TABLE customers ADD pools DOUBLE; UPDATE customers SET pools = 2.5 * (id = 3)::INT"
    )
    con.execute("ALTER TABLE customers ALTER age TYPE DATE USING DATE '2020-01-01' + age::INT")
    con.execute("ALTER TABLE customers RENAME age TO signup")
    expected = [
        "plan Basic, early signup, low spend",
        "plan Gold, high spend",
        "plan Silver, recent signup, mid spend",
    ]
    found = dbclust.kmeans(con, "customers", 3, model="m")
    assert found.summary["description"].to_pylist() == expected
    assert dbclust.cluster_name(con, "m", {0: "new"})["description"].to_pylist() == expected


def test_descriptions_speak_of_every_kind_and_differ():
    random, side = np.random.default_rng(0), np.arange(400) % 2
    columns = {
        "hour": (side * 12 + random.normal(0, 0.1, 400)) % 24,
        "size": np.array(["S", "L"])[side],
        "tags": [["jazz", "blues"] if each else ["golf"] for each in side],
    }
    options = {"cyclic": {"hour": 24}, "ordinal": {"size": ["S", "M", "L"]}}
    texts = dbclust.kmeans(None, pa.table(columns), 2, **options).summary["description"].to_pylist()
    assert {frozenset(text.split(", ")) for text in texts} == {
        frozenset({"hour around 0", "size S", "tags golf"}),
        frozenset({"hour around 12", "size L", "tags blues + jazz"}),
    }
    line = dbclust.kmeans(None, pa.table({"x": random.random(5_000)}), 12)
    assert len(set(line.summary["description"].to_pylist())) == 12


def test_a_partition_of_little_use_says_so_first():
    random = np.random.default_rng(0)
    noise = {"x": random.normal(size=1_000), "gap": [None, *random.normal(size=999)]}
    sex = pa.table(noise | {"sex": random.choice(["f", "m"], 1_000)})
    assert dbclust.kmeans(None, sex, 2).notes.startswith("the clusters only repeat the column sex")
    noise["x"][:5] += 1_000
    lopsided = dbclust.kmeans(None, pa.table({"x": noise["x"]}), 2)
    assert lopsided.notes.startswith("one giant cluster: cluster 0 holds 99.5% of the rows; tiny")
    assert not dbclust.kmeans(None, pa.table(segments()[0]), 3).model.warnings


def test_align_to_a_model_keeps_k_and_names_what_changed(con, customers):
    dbclust.kmeans(con, "customers", 3, model="m")
    dbclust.cluster_name(con, "m", {0: "young", 1: "rich", 2: "retired"})
    grown = pa.table(segments(seed=1, shares=(0.3, 0.3, 0.2, 0.2))[0])
    assert dbclust.kmeans(con, grown, align_to="m").k == 3
    assert "cluster 3 appeared" in dbclust.kmeans(con, grown, 4, align_to="m").notes
    shrunk = dbclust.kmeans(con, pa.table(segments(seed=1, shares=(0.6, 0.4))[0]), align_to="m")
    assert "cluster 3 appeared, earlier cluster 2 (retired) vanished" in shrunk.notes
    assert shrunk.summary["name"].to_pylist() == ["young", "rich", None]


def test_align_to_tells_a_model_from_a_column_of_its_name(con, customers):
    dbclust.kmeans(con, "customers", 3, model="age")
    again = dbclust.kmeans(con, "customers", align_to="age", model="age", replace_model=True)
    assert "age" in again.model.column_names
    assert "kept k = 3" in again.notes
    dbclust.kmeans(con, "customers", 2, model="cluster")
    assert dbclust.kmeans(con, "customers", align_to="cluster").k == 2
    dbclust.kmeans(con, "customers", 3, model="id")
    with pytest.raises(dbclust.DbclustError, match="both a stored model and a column"):
        dbclust.kmeans(con, "customers", align_to="id")


def test_unseen_levels_are_counted(con, customers):
    dbclust.kmeans(con, "customers", 3, model="m")
    con.execute("UPDATE customers SET plan = 'Platinum' WHERE id < 37")
    notes = dbclust.cluster_assign(con, "m", "customers")["notes"][0].as_py()
    assert "levels that the fit never saw: plan (37)" in notes


@pytest.mark.parametrize("missing", ["fill", "skip"])
def test_drift_sees_gaps(con, customers, missing):
    con.execute("UPDATE customers SET spend = NULL WHERE id % 10 = 0")
    dbclust.kmeans(con, "customers", 3, model="m", missing=missing)

    def reason(change):
        con.execute(f"CREATE OR REPLACE VIEW now AS SELECT * REPLACE ({change}) FROM customers")
        return dbclust.cluster_drift(con, "m", "now")["reason"][0].as_py()

    assert reason("id AS id") is None
    assert "age is all NULL" in reason("NULL::DOUBLE AS age")
    assert "plan is all NULL" in reason("NULL::VARCHAR AS plan")
    assert "spend is 50% NULL" in reason("if(id % 2 = 0, NULL, spend) AS spend")


def test_drift_names_a_place_that_moved(con):
    random, side = np.random.default_rng(0), np.arange(600) % 2
    north, east = random.normal(0, 0.5, (2, 600)) + np.array([[48], [180]]) * side
    create(con, "t", {"lat": north, "lon": east})
    dbclust.kmeans(con, "t", 2, geo=["lat", "lon"], model="m")
    assert not any(dbclust.cluster_drift(con, "m", "t")["drifted"].to_pylist())
    con.execute("UPDATE t SET lat = lat + 0.6 WHERE lat > 20")
    reasons = dbclust.cluster_drift(con, "m", "t")["reason"].to_pylist()
    assert sum("lat, lon shifted" in (each or "") for each in reasons) == 1
