"""What a write does to the labels on rows that it does not label, and what a column remembers."""

import duckdb
import numpy as np
import pytest
from samples import column

import dbclust

YOUNG, OLD = "age < 55", "age >= 55"


def labelled(con):
    return con.sql("SELECT count(cluster) FROM customers").fetchall()[0][0]


def test_the_model_that_wrote_a_column_adds_to_it(con, customers, tmp_path):
    labels = dbclust.kmeans(con, "customers", 3, model="m").labels
    con.sql("CALL cluster_name('m', MAP {0: 'young'})")
    dbclust.cluster_export(con, "m", tmp_path / "m[1].dbclust")
    dbclust.cluster_import(con, tmp_path / "m[1].dbclust", model="copy")
    con.execute("UPDATE customers SET cluster = 9 WHERE id = 0")
    for name in ("m", "copy"):
        con.execute("INSERT INTO customers VALUES (600, 65, 500, 'Silver', NULL)")
        found = con.sql(f"CALL cluster_assign('{name}', 'customers', filter := 'cluster IS NULL')")
        assert found.select("size").fetchall() == [(0,), (0,), (1,)]
    con.sql("CALL cluster_assign('m', 'customers', filter := 'false', overwrite := true)")
    assert column(con, "customers").tolist() == [9, *labels[1:], 2, 2]


def test_the_same_filter_clears_rows_that_left_it(con, customers):
    dbclust.kmeans(con, "customers", 2, filter=YOUNG)
    before = labelled(con)
    [(moved,)] = con.execute(f"UPDATE customers SET age = 70 WHERE id < 20 AND {YOUNG}").fetchall()
    found = dbclust.kprototypes(con, "customers", 2, filter="age<55", model="m")
    assert f"cleared the earlier labels of {moved} rows outside the filter" in found.notes
    assert labelled(con) == before - moved
    again = dbclust.cluster_assign(con, "m", "customers", filter=YOUNG)
    assert "cleared" not in again["notes"][0].as_py()


@pytest.mark.parametrize("first", ["", f", filter := '{YOUNG}'"])
@pytest.mark.parametrize("second", ["kmeans('customers', 2", "cluster_assign('other', 'customers'"])
def test_any_other_write_is_refused_unless_it_may_overwrite(con, customers, first, second):
    con.sql("CALL kmeans('customers', 3, model := 'other')")
    con.sql(f"CALL kmeans('customers', 2, overwrite := true{first})")
    before = column(con, "customers")
    with pytest.raises(duckdb.Error, match=r"label_column.*group_by.*overwrite := true"):
        con.sql(f"CALL {second}, filter := '{OLD}')")
    assert np.array_equal(column(con, "customers"), before)
    con.sql(f"CALL {second}, filter := '{OLD}', overwrite := true)")
    assert con.sql(f"FROM customers WHERE (cluster IS NULL) = ({OLD})").fetchall() == []


def test_a_column_of_the_first_release_is_ours_but_of_no_known_fit(con, customers):
    dbclust.kmeans(con, "customers", 3, model="m")
    con.execute("COMMENT ON COLUMN customers.cluster IS 'dbclust labels from kmeans, k = 3'")
    with pytest.raises(dbclust.DbclustError, match="another fit"):
        dbclust.cluster_assign(con, "m", "customers", filter=OLD)
    dbclust.cluster_assign(con, "m", "customers")
    dbclust.cluster_assign(con, "m", "customers", filter=OLD)
    assert labelled(con) == 600


def test_rows_skipped_for_a_gap_follow_the_same_rules(con, customers):
    dbclust.kmeans(con, "customers", 3, missing="skip", model="m")
    con.execute("UPDATE customers SET age = NULL WHERE id < 7")
    dbclust.cluster_assign(con, "m", "customers")
    assert labelled(con) == 600
    dbclust.kmeans(con, "customers", 2, missing="skip", model="other", label_column="other")
    with pytest.raises(dbclust.DbclustError, match="on 7 rows with missing values"):
        dbclust.cluster_assign(con, "other", "customers")
    found = dbclust.kmeans(con, "customers", 3, missing="skip")
    assert "cleared the earlier labels of 7 rows with missing values" in found.notes
    assert labelled(con) == 593


@pytest.mark.parametrize(
    "layout",
    [
        "CREATE INDEX by_cluster ON customers (cluster)",
        "ALTER TABLE customers RENAME id TO rowid",
        "ALTER TABLE customers ALTER cluster TYPE BIGINT",
    ],
)
def test_labels_are_kept_in_any_table(con, customers, layout):
    labels = dbclust.kmeans(con, "customers", 3, model="m").labels
    con.execute(layout)
    con.execute(f"UPDATE customers SET cluster = NULL WHERE {OLD}")
    dbclust.cluster_assign(con, "m", "customers", filter="cluster IS NULL")
    assert sorted(column(con, "customers")) == sorted(labels)
    dbclust.kmeans(con, "customers", 2)
    assert set(column(con, "customers")) == {0, 1}


def test_a_refit_in_a_transaction_that_has_changed_rows_commits(con, customers):
    dbclust.kmeans(con, "customers", 3)
    con.begin()
    con.execute("UPDATE customers SET age = 30 WHERE id = 1; DELETE FROM customers WHERE id = 2")
    con.execute("INSERT INTO customers VALUES (600, 65, 500, 'Silver', NULL)")
    labels = dbclust.kmeans(con, "customers", 3).labels
    con.commit()
    assert np.array_equal(column(con, "customers"), labels)


def test_a_large_write_spans_several_updates(con):
    con.execute("CREATE TABLE t AS SELECT range % 7 * 10.0 AS x FROM range(2200000)")
    con.execute("DELETE FROM t WHERE rowid = 1500000")
    con.sql("CALL kmeans('t', 7)")
    assert con.sql("SELECT count(DISTINCT (x, cluster)), count(cluster) FROM t").fetchall() == [
        (7, 2_199_999)
    ]


def test_saved_outputs_are_not_features(con, customers):
    con.execute("CREATE TABLE saved AS FROM autocluster_labels('customers', 3)")
    found = dbclust.kmeans(con, "saved", 3, overwrite=True)
    assert found.model.column_names == ["age", "spend", "plan"]
    con.execute("ALTER TABLE customers RENAME spend TO confidence")
    for _ in range(2):
        assert "confidence" in dbclust.kmeans(con, "customers", 3).model.column_names
