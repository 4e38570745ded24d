"""`group_by`: a fit for each group, in one call and one model."""

import duckdb
import numpy as np
import pytest
from samples import column, create, same_partition, segments

import dbclust
from dbclust.methods import METHODS

pytestmark = pytest.mark.filterwarnings("ignore:dbclust gave no label")

REGIONS = ["north", "south", None]


@pytest.fixture
def shops(con):
    """Three regions, whose segments lie at very different scales; returns region and segment."""
    columns, segment = segments(900)
    region = np.arange(900) % 3
    columns["spend"] = columns["spend"] * 100.0**region
    create(con, "t", {"id": range(900), "region": [REGIONS[at] for at in region], **columns})
    return region, segment


def rows(table, *names):
    return list(zip(*(table[name].to_pylist() for name in names), strict=True))


@pytest.mark.parametrize("method", METHODS)
def test_each_group_is_fitted_as_a_filter_would(con, shops, method):
    fit = getattr(dbclust, method)
    con.execute("INSERT INTO t VALUES (900, 'lone', 1, 2, 'Gold')")
    con.execute("INSERT INTO t SELECT 901 + range, 'same', 3, NULL, 'Gold' FROM range(5)")
    found = fit(con, "t", 3, group_by=["region"], model="m")
    assert np.array_equal(column(con, "t"), found.labels)
    assert np.array_equal(dbclust.cluster_predict(con, "m", "t")["cluster"], found.labels)
    assert found.labels[900:].tolist() == [0] * 6
    own = np.flatnonzero(shops[0] == 2)
    alone = fit(con, "t", 3, filter="region IS NULL", exclude=["region"], write=False)
    assert np.array_equal(found.labels[own], alone.labels[own])
    for name in alone.per_row.column_names:
        ours, theirs = (each.per_row[name].take(own).to_pylist() for each in (found, alone))
        assert np.allclose(ours, theirs, 1e-4, 1e-6), name


def test_the_summary_starts_with_the_groups_and_notes_small_ones(con, shops):
    con.execute("INSERT INTO t VALUES (900, 'tiny', 1, 2, 'Gold'), (901, 'tiny', 5, 9, 'Gold')")
    found = con.sql("CALL kmeans('t', 3, group_by := ['region'])").to_arrow_table()
    assert found.column_names[:2] == ["region", "cluster"]
    assert rows(found, "region", "cluster") == [
        (region, at)
        for region, k in (("north", 3), ("south", 3), ("tiny", 2), (None, 3))
        for at in range(k)
    ]
    assert ["too few rows" in notes for notes in found["notes"].to_pylist()] == [0] * 6 + [
        1
    ] * 2 + [0] * 3
    assert sum(found["share"].to_pylist()) == pytest.approx(4)


def test_many_groups_of_two_columns_in_any_order_of_rows(con):
    random = np.random.default_rng(0)
    store, week, side = random.integers([20, 3, 2], size=(6_000, 3)).T
    x = store * 1000 + side * (1 + week) + random.normal(0, 0.02, 6_000)
    create(con, "t", {"store": store, "week": week * 0.5, "x": x})
    con.execute("SET preserve_insertion_order = false")
    found = dbclust.kmeans(con, "t", 2, group_by=["store", "week"], model="m")
    assert same_partition(found.labels + 2 * week + 6 * store, side + 2 * week + 6 * store)
    assert np.array_equal(column(con, "t ORDER BY rowid"), found.labels)
    assert np.array_equal(dbclust.cluster_predict(con, "m", "t")["cluster"], found.labels)


def test_a_grouped_model_is_named_moved_and_assigned(con, shops, tmp_path):
    labels = dbclust.kmeans(con, "t", 3, group_by=["region"], model="m").labels
    con.sql("CALL cluster_name('m', MAP {0: 'main'})")
    con.sql("CALL cluster_name('m', MAP {1: 'second'}, in_group := [NULL])")
    with pytest.raises(dbclust.DbclustError, match="no group"):
        dbclust.cluster_name(con, "m", {0: "x"}, in_group=["west"])
    dbclust.cluster_export(con, "m", tmp_path / "m.dbclust")
    dbclust.cluster_import(con, tmp_path / "m.dbclust", model="copy")
    con.execute("INSERT INTO t SELECT * REPLACE ('west' AS region, 7 AS cluster) FROM t LIMIT 4")
    found = dbclust.cluster_predict(con, "copy", "t")
    assert found["cluster"].to_pylist() == [*labels, *[None] * 4]
    named = {(region, name) for region, name in rows(found, "region", "cluster_name") if name}
    assert named == {("north", "main"), ("south", "main"), (None, "main"), (None, "second")}
    summary = dbclust.cluster_assign(con, "copy", "t")
    assert (
        "no label for 4 rows in groups that the fit never saw: 'west'"
        in summary["notes"][0].as_py()
    )
    assert column(con, "t").tolist() == [*labels, *[None] * 4]
    assert len(dbclust.cluster_predict(con, "copy", "t", filter="region = 'west'")) == 904


def test_whole_batches_of_an_unseen_group_leave_the_other_rows_in_place(con):
    con.execute("CREATE TABLE t AS SELECT 'known' AS g, range % 10 AS x FROM range(50)")
    dbclust.kmeans(con, "t", 2, group_by=["g"], model="m")
    expected = dbclust.cluster_predict(con, "m", "t")["distance"]
    con.execute(
        "CREATE TABLE u AS SELECT 'new' AS g, 1 AS x FROM range(70000) UNION ALL SELECT g, x FROM t"
    )
    found = dbclust.cluster_predict(con, "m", "u")["distance"]
    assert found.null_count == 70_000
    assert found.drop_null() == expected


def test_drift_is_judged_within_each_group(con, shops):
    dbclust.kmeans(con, "t", 3, group_by=["region"], model="m")
    con.execute("UPDATE t SET age = age + 4 WHERE region = 'south'")
    con.execute("UPDATE t SET region = 'west' WHERE region = 'north'")
    assert set(rows(dbclust.cluster_drift(con, "m", "t"), "region", "drifted")) == {
        ("north", True),
        ("south", True),
        (None, False),
        ("west", True),
    }


def test_ids_names_and_k_are_kept_within_each_group(con, shops):
    dbclust.kmeans(con, "t", 3, group_by=["region"], model="m")
    dbclust.cluster_name(con, "m", {2: "retired"}, in_group=["south"])
    columns, segment = segments(600, 1, (0.2, 0.3, 0.5))
    region = np.arange(600) % 2
    columns["spend"] = columns["spend"] * 100.0**region
    create(con, "u", {"region": [REGIONS[at] for at in region], **columns})
    found = dbclust.kmeans(con, "u", group_by=["region"], align_to="m")
    assert np.array_equal(found.labels, segment)
    assert found.model.summary()["name"] == [None] * 5 + ["retired"]
    assert "groups that vanished: 'NULL'" in found.notes
    with pytest.raises(dbclust.DbclustError, match="same group_by"):
        dbclust.kmeans(con, "u", align_to="m")
    con.execute("DELETE FROM u WHERE plan = 'Silver' AND rowid % 10 > 1")
    before = column(con, "u")
    assert np.array_equal(dbclust.kmeans(con, "u", 3, group_by=["region"]).labels, before)


def test_a_recut_cuts_every_group(con, shops):
    con.execute("INSERT INTO t VALUES (900, 'lone', 1, 2, 'Gold')")
    options = {"group_by": ["region"], "robust": False}
    dbclust.dpcm(con, "t", 2, model="m", **options)
    con.sql("CALL cluster_recut('m', k := 3, replace_model := true)")
    fresh = dbclust.dpcm(con, "t", 3, write=False, **options).labels
    assert np.array_equal(column(con, "cluster_predict('m', 't')"), fresh)


@pytest.mark.parametrize(
    ("fitted", "later", "near_miss"),
    [
        ("7", "7.0::DOUBLE", "7.2::DOUBLE"),
        ("1.50::DECIMAL(4, 2)", "'1.5'", "'1.501'"),
        ("DATE '2024-01-02'", "TIMESTAMP '2024-01-02'", "TIMESTAMP '2024-01-02 10:00:00'"),
        ("true", "'TRUE'", "'maybe'"),
        ("'nan'::DOUBLE", "'nan'::FLOAT", "NULL::FLOAT"),
        ("'a''; --'", "'a''; --'", "'A''; --'"),
        ("TIMESTAMPTZ '2024-01-02 03:00:00+00'", "TIMESTAMPTZ '2024-01-02 12:00:00+09'", "now()"),
    ],
)
def test_a_group_is_known_in_another_type(con, fitted, later, near_miss):
    con.execute(f"CREATE TABLE t AS SELECT {fitted} AS g, range % 2 AS x FROM range(9)")
    con.execute("CALL kmeans('t', 2, group_by := ['g'], model := 'm')").fetchall()
    con.execute("SET TimeZone = 'Asia/Tokyo'")
    con.execute(f"CREATE TABLE u AS FROM (VALUES ({later}, 1), ({near_miss}, 1)) AS given(g, x)")
    assert column(con, "cluster_predict('m', 'u')").tolist() == [1, None]


def test_labels_cannot_replace_their_own_groups(con, shops):
    con.sql("CALL kmeans('t', 3)")
    with pytest.raises(duckdb.Error, match="another label_column"):
        con.sql("CALL kmeans('t', 2, group_by := ['cluster'])")
    con.sql("CALL kmeans('t', 2, group_by := ['cluster'], label_column := 'part')")
    assert con.sql("SELECT count(DISTINCT (cluster, part)) FROM t").fetchall() == [(6,)]
