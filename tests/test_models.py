"""Storing, moving and reusing models."""

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from samples import column, create, same_partition, segments

import dbclust


def test_a_model_works_after_a_reopen_read_only_and_exported(tmp_path):
    with dbclust.connect(tmp_path / "shop.duckdb") as con:
        create(con, "t", segments()[0])
        fitted = dbclust.kmeans(con, "t", model="m").labels
    with dbclust.connect(tmp_path / "shop.duckdb", read_only=True) as con:
        assert con.sql("SELECT model, method, k, source FROM cluster_models()").fetchall() == [
            ("m", "kmeans", 3, "t")
        ]
        assert np.array_equal(column(con, "cluster_predict('m', 't')"), fitted)
        with pytest.raises(duckdb.Error, match="read-only"):
            con.sql("CALL cluster_drop('m')")
        con.sql(f"CALL cluster_export('m', '{tmp_path}/m.dbclust')")
        with pytest.raises(dbclust.DbclustError, match="already exists"):
            dbclust.cluster_export(con, "m", tmp_path / "m.dbclust")
    with dbclust.connect() as con:
        create(con, "t", segments()[0])
        con.sql(f"CALL cluster_import('{tmp_path}/m.dbclust', model := 'copy')")
        con.sql("CALL cluster_assign('copy', 't')")
        assert np.array_equal(column(con, "t"), fitted)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("UPDATE dbclust_models.models SET format_version = 3", "Upgrade dbclust"),
        ("DELETE FROM dbclust_models.levels WHERE code = 0", "damaged"),
        ("UPDATE dbclust_models.columns SET origin = '1); DROP TABLE customers'", "damaged"),
    ],
)
def test_newer_and_damaged_models_are_refused(con, customers, damage, message):
    dbclust.dpcm(con, "customers", model="m")
    con.execute(damage)
    with pytest.raises(dbclust.DbclustError, match=message):
        dbclust.cluster_predict(con, "m", "customers")


def test_a_model_is_replaced_only_when_asked(con, customers):
    dbclust.dpcm(con, "customers")
    assert con.sql("FROM duckdb_schemas() WHERE schema_name = 'dbclust_models'").fetchall() == []
    dbclust.dpcm(con, "customers", model="m")
    with pytest.raises(dbclust.DbclustError, match="replace_model"):
        dbclust.dpcm(con, "customers", 2, model="m")
    with pytest.raises(dbclust.DbclustError, match="writes nothing"):
        dbclust.dpcm(con, "customers", model="other", write=False)
    assert column(con, "customers").max() == 2
    con.sql("CALL kmeans('customers', 2, model := 'm', replace_model := true)")
    assert con.sql("SELECT method, k FROM cluster_models()").fetchall() == [("kmeans", 2)]
    con.sql("CALL cluster_drop('m')")
    assert con.sql("SELECT count(*) FROM dbclust_models.arrays").fetchall() == [(0,)]
    with pytest.raises(dbclust.DbclustError, match="no model called 'm'"):
        dbclust.cluster_drop(con, "m")


def test_prediction_reads_other_types_and_spellings(con):
    create(
        con,
        "t",
        {"x": [1.0, 1.5, 9, 9.5], "member": ["yes", "yes", "no", "no"], "tier": [1, 1, 2, 2]},
    )
    fitted = dbclust.dpcm(con, "t", 2, model="m", categorical=["tier"]).labels
    expected = dbclust.cluster_predict(con, "m", "t")["distance"]
    for member in ([True, True, False, False], [" YES", "Yes", "no ", "NO"]):
        other = pa.table({"TIER": [1.0, 1, 2, 2], "x": ["1", "1,5", "9", "9,5"], "member": member})
        found = dbclust.cluster_predict(con, "m", other)
        assert np.array_equal(found["cluster"], fitted)
        assert found["distance"] == expected
    assert len(dbclust.cluster_predict(con, "m", other.slice(0, 0))) == 0
    with pytest.raises(dbclust.DbclustError, match="no column 'member'"):
        dbclust.cluster_predict(con, "m", other.drop_columns("member"))
    with pytest.raises(dbclust.DbclustError, match="'lots' is not a number"):
        dbclust.cluster_predict(con, "m", other.set_column(1, "x", [["1", "2", "3", "lots"]]))


def test_a_recut_equals_a_fresh_fit(con, customers):
    dbclust.dpcm(con, "customers", 3, model="m")
    con.sql("CALL cluster_recut('m', k := 5, new_model := 'five')")
    fresh = dbclust.dpcm(con, "customers", 5, write=False).labels
    assert np.array_equal(column(con, "cluster_predict('five', 'customers')"), fresh)
    assert con.sql("SELECT k FROM cluster_models() ORDER BY k").fetchall() == [(3,), (5,)]


def test_ids_and_names_follow_their_clusters(con, customers):
    dbclust.dpcm(con, "customers", model="january")
    con.sql("CALL cluster_name('january', MAP {0: 'young', 2: 'retired'})")
    columns, segment = segments(seed=1, shares=(0.1, 0.2, 0.3, 0.4))
    create(con, "february", columns)
    found = dbclust.dpcm(con, "february", 4, align_to="january", model="february")
    assert np.array_equal(found.labels, segment)
    assert found.summary["name"].to_pylist() == ["young", None, "retired", None]
    create(con, "march", segments(seed=2, shares=(0.4, 0.3, 0.2, 0.1))[0])
    again = dbclust.kmeans(con, "march", 4, model="february", replace_model=True)
    assert again.summary["name"].to_pylist() == ["young", None, "retired", None]
    named = con.sql(
        "SELECT DISTINCT plan FROM cluster_predict('february', 'march') WHERE "
        "cluster_name = 'retired'"
    )
    assert named.fetchall() == [("Silver",)]


@pytest.mark.parametrize("rows", [30, 300, 20_000])
def test_drift_is_quiet_on_the_same_population(con, customers, rows):
    dbclust.dpcm(con, "customers", model="m")
    for seed in range(1, 8):
        columns, segment = segments(rows, seed)
        assert not any(dbclust.cluster_drift(con, "m", pa.table(columns))["drifted"].to_pylist())
    predicted = dbclust.cluster_predict(con, "m", pa.table(columns))
    assert same_partition(predicted["cluster"].to_pylist(), segment)
    assert predicted["is_outlier"].to_numpy().mean() < 0.05


def test_drift_fires_on_a_new_group_a_shift_and_a_new_mix(con, customers):
    dbclust.dpcm(con, "customers", model="m")

    def reasons(columns):
        return [
            each or ""
            for each in dbclust.cluster_drift(con, "m", pa.table(columns))["reason"].to_pylist()
        ]

    assert any(
        "more outliers" in each for each in reasons(segments(1000, 1, (0.48, 0.28, 0.19, 0.05))[0])
    )
    assert reasons(segments(1000, 1, (0.5, 0.1, 0.4))[0]) == ["", "share changed", "share changed"]
    columns, segment = segments(1000, 1)
    columns["age"] += 2 * (segment == 1)
    assert ["age shifted" in each for each in reasons(columns)] == [False, True, False]
