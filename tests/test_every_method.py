"""What holds for every method, through every form."""

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from samples import ari, column, column_names, create, random_table, same_partition, segments

import dbclust
from dbclust.cli import main

pytestmark = pytest.mark.parametrize("method", dbclust.METHODS)


def labels(method, columns, k=None, con=None, **options):
    return getattr(dbclust, method)(con, pa.table(columns), k, **options).labels


def test_every_form_finds_the_same_clear_segments(con, customers, method, tmp_path):
    read = column(con, f"{method}_labels('customers')")
    assert "cluster" not in column_names(con, "customers")
    assert ari(customers, read) > 0.99
    summary = con.sql(f"CALL {method}('customers')").to_arrow_table()
    assert summary.column_names[:6] == [
        "cluster",
        "size",
        "share",
        "centre",
        "rows_fitted",
        "notes",
    ]
    assert summary["size"].to_pylist() == sorted(np.bincount(read), reverse=True)
    assert dict(summary["centre"][0].as_py())["plan"] == "Basic"
    assert np.array_equal(column(con, "customers"), read)
    assert np.array_equal(getattr(dbclust, method)(con, "customers", write=False).labels, read)
    con.execute(f"COPY customers TO '{tmp_path}/in.csv'")
    assert (
        main(["run", f"{tmp_path}/in.csv", "--method", method, "--out", f"{tmp_path}/out.parquet"])
        == 0
    )
    assert np.array_equal(pq.read_table(tmp_path / "out.parquet")["cluster"], read)


@pytest.mark.parametrize("sample", [None, 150])
def test_a_stored_model_predicts_the_fitted_labels(con, method, sample):
    columns = random_table(3, 400, 3, 2)
    columns["n0"][::17] = np.nan
    create(con, "t", columns)
    fitted = getattr(dbclust, method)(con, "t", 4, model="m", sample=sample)
    assert np.array_equal(column(con, "cluster_predict('m', 't')"), fitted.labels)
    con.execute(
        "CREATE TABLE one AS SELECT 1e30 AS n0, NULL AS n1, 0 AS n2, 'new' AS c0, NULL AS c1"
    )
    [(label, is_outlier)] = con.sql(
        "SELECT cluster, is_outlier FROM cluster_predict('m', 'one')"
    ).fetchall()
    assert label in range(4)
    assert is_outlier


@pytest.mark.parametrize("seed", range(3))
def test_order_names_and_threads_do_not_matter(method, seed):
    columns = random_table(seed, 300, 3 - seed, 1 + 2 * seed)
    order = np.random.default_rng(seed).permutation(300)
    shuffled = {f"z{at}": values[order] for at, values in enumerate(reversed(columns.values()))}
    with (
        duckdb.connect(config={"threads": 1}) as one,
        duckdb.connect(config={"threads": 5}) as five,
    ):
        assert np.array_equal(
            labels(method, columns, 4, one)[order], labels(method, shuffled, 4, five)
        )


def test_tiny_tables_with_ties_do_not_depend_on_order(con, method):
    rows = np.array([[0, 0, 0]] * 5 + [[0, 1, 0]] * 2 + [[0, 1, 1]])
    expected = labels(method, dict(zip("abc", rows.T.copy(), strict=True)), 2, con)
    random = np.random.default_rng(0)
    for _ in range(4):
        order = random.permutation(8)
        shuffled = rows[order][:, random.permutation(3)].T.copy()
        assert same_partition(
            labels(method, dict(zip("abc", shuffled, strict=True)), 2, con), expected[order]
        )


def test_weight_zero_leaves_a_column_out(con, method):
    columns = random_table(5, 200, 3, 2)
    weighted = labels(method, columns, 3, con, weights={"n1": 0, "c0": 0})
    assert np.array_equal(weighted, labels(method, columns, 3, con, exclude=["n1", "c0"]))


def test_equal_rows_get_equal_labels(con, method):
    columns = random_table(1, 101, 2, 1, repeats=0)
    copied = np.r_[np.zeros(899, int), np.arange(101)]
    found = labels(method, {name: values[copied] for name, values in columns.items()}, 3, con)
    assert len(set(found[:900])) == 1
    assert set(found) == {0, 1, 2}


@pytest.mark.parametrize(
    "columns",
    [
        {"x": [1.0, 2.5]},
        {"x": [-20, -15.3, -45.4]},
        {"a": list("aabbcc"), "b": list("xyxyxx")},
        {"x": [1.0, np.nan, np.inf, None, 5, -np.inf, 2], "gap": [None] * 7},
        {"x": [-1.7e308, 0.0, 1.7e308, 1.6e308]},
    ],
)
def test_small_tables_give_every_possible_k(con, method, columns):
    assert (labels(method, columns, con=con) >= 0).all()
    with pytest.raises(dbclust.DbclustError, match=r"at most \d") as refused:
        labels(method, columns, 10, con)
    for k in range(1, int(str(refused.value).split()[-1].strip(".")) + 1):
        assert set(labels(method, columns, k, con)) == set(range(k))


def test_rows_that_are_all_equal_make_one_cluster_when_asked(con, method):
    for rows in (1, 5):
        columns = {"x": [2.5] * rows, "c": ["a"] * rows}
        assert labels(method, columns, 1, con).tolist() == [0] * rows
        with pytest.raises(dbclust.DbclustError, match="no usable column"):
            labels(method, columns, con=con)


def test_filter_and_skip_leave_null_labels(con, method):
    columns, _ = segments(200)
    columns["age"][:10] = np.nan
    create(con, "t", {"id": range(200), **columns})
    con.sql(f"CALL {method}('t', k := 3, filter := 'id < 150', missing := 'skip')")
    taking_part = {name: values[10:150] for name, values in columns.items()}
    expected = [None] * 10 + labels(method, taking_part, 3, con).tolist() + [None] * 50
    assert column(con, "t").tolist() == expected
    read = f"{method}_labels('t', k := 3, filter := 'id < 150', missing := 'skip')"
    assert column(con, read).tolist() == expected


def test_a_filter_may_leave_whole_batches_empty(con, method):
    con.execute(
        "CREATE TABLE t AS SELECT range AS id, range % 7 AS x, range % 3 || 'a' AS c "
        "FROM range(80000)"
    )
    found = getattr(dbclust, method)(con, "t", 2, filter="id >= 79900").labels
    assert np.array_equal(np.flatnonzero(found >= 0), np.arange(79_900, 80_000))
