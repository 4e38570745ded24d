"""Where labels go, and when they do not."""

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from samples import column, column_names, create, same_partition, segments

import dbclust
from dbclust.core.query import quote

UNLABELLED = ["id", "age", "spend", "plan"]


def refused(con, sql, message):
    with pytest.raises(duckdb.Error, match=message):
        con.sql(sql).fetchall()


def test_call_runs_with_parameters_and_without_a_fetch(con, customers):
    con.execute("CALL dpcm(?, k := ?, exclude := ?)", ["customers", 3, ["age"]])
    assert same_partition(column(con, "customers"), customers)
    assert con.sql("SELECT typeof(cluster) FROM customers LIMIT 1").fetchall() == [("INTEGER",)]


@pytest.mark.parametrize(
    "statement", ["EXPLAIN CALL dpcm('customers')", "DESCRIBE FROM dpcm('customers')"]
)
def test_explain_and_describe_write_nothing(con, customers, statement):
    assert con.execute(statement).fetchall()
    assert column_names(con, "customers") == UNLABELLED


def test_call_refuses_inside_a_transaction(con, customers):
    con.begin()
    refused(con, "CALL dpcm('customers')", r"dbclust\.dpcm\(con")
    con.rollback()
    con.execute("PREPARE later AS FROM dpcm('customers')")
    con.begin()
    with pytest.raises(duckdb.Error, match="inside a transaction"):
        con.execute("EXECUTE later").fetchall()
    con.rollback()
    cursor = con.cursor()
    cursor.begin()
    refused(cursor, "CALL dbclust.dpcm('customers')", "install")
    with pytest.raises(dbclust.DbclustError, match="inside a transaction"):
        dbclust.install(con.cursor().begin())
    assert column_names(con, "customers") == UNLABELLED


def test_python_writes_in_the_callers_transaction(con, customers):
    con.begin()
    con.execute("INSERT INTO customers VALUES (600, 25, 200, 'Basic')")
    with pytest.raises(dbclust.DbclustError):
        dbclust.dpcm(con, "customers", filter="nonsense > 1")
    assert len(dbclust.dpcm(con, "customers", model="m").labels) == 601
    assert column(con, "cluster_predict('m', 'customers')")[-1] == 0
    con.rollback()
    assert column_names(con, "customers") == UNLABELLED
    assert con.sql("FROM cluster_models()").fetchall() == []


@pytest.mark.parametrize(
    "change", ["UPDATE customers SET age = 30 WHERE id = 1", "DELETE FROM customers WHERE id = 1"]
)
def test_earlier_changes_in_the_transaction_are_never_lost(con, customers, change):
    con.begin()
    con.execute(change)
    if duckdb.__version__.startswith("1."):
        with pytest.raises(dbclust.DbclustError, match="COMMIT first"):
            dbclust.dpcm(con, "customers")
    else:
        dbclust.dpcm(con, "customers")
    con.commit()
    assert con.sql("FROM customers WHERE id = 1 AND age <> 30").fetchall() == []


def test_a_temp_table_hides_the_permanent_one(con, customers):
    con.execute("CREATE TEMP TABLE customers AS FROM customers LIMIT 100")
    refused(con, "CALL dpcm('customers')", "TEMP table")
    assert len(column(con, "dpcm_labels('customers')")) == 100
    assert len(dbclust.dpcm(con, "customers").labels) == 100
    assert column_names(con, "memory.main.customers") == UNLABELLED
    con.execute("SET VARIABLE least = 30")
    for predicate in ("id IN (SELECT id FROM customers)", "age > getvariable(''least'')"):
        refused(con, f"CALL dpcm('memory.main.customers', filter := '{predicate}')", "cannot see")


def test_names_follow_use_and_the_search_path(con, customers):
    con.execute("ATTACH ':memory:' AS other; CREATE SCHEMA other.s; CREATE SCHEMA s2")
    places = ["other.main", "other.s", "memory.s2", "memory.main"]
    for place in places[:3]:
        con.execute(f"CREATE TABLE {place}.customers AS FROM customers")
    steps = [
        ("USE other", "customers"),
        ("USE other", "s.customers"),
        ("SET search_path = 'memory.s2,other.main'", "CUSTOMERS"),
        ("USE other.s", "memory.customers"),
    ]
    for done, (setting, name) in enumerate(steps, 1):
        con.execute(setting)
        con.sql(f"CALL dpcm('{name}')")
        labelled = [
            place for place in places if "cluster" in column_names(con, f"{place}.customers")
        ]
        assert labelled == places[:done]


def test_sources_that_cannot_be_written_name_the_form_that_works(con, customers, tmp_path):
    con.execute(f"CREATE VIEW v AS FROM customers; COPY customers TO '{tmp_path}/c.parquet'")
    con.execute(f"ATTACH '{tmp_path}/r.duckdb' AS r; CREATE TABLE r.t AS FROM customers; DETACH r")
    con.execute(f"ATTACH '{tmp_path}/r.duckdb' AS r (READ_ONLY)")
    con.register("frame", con.sql("FROM customers").to_arrow_table())
    for name in ("v", f"{tmp_path}/c.parquet", "r.t", "frame"):
        refused(con, f"CALL dpcm('{name}')", "dpcm_labels")
        with pytest.raises(dbclust.DbclustError, match="write=False"):
            dbclust.dpcm(con, name)
        assert same_partition(column(con, f"dpcm_labels('{name}')"), customers)
        assert same_partition(dbclust.dpcm(con, name, write=False).labels, customers)


def test_labels_read_ctes_streams_and_volatile_views_once(con, customers):
    cte = (
        "WITH customers AS (FROM memory.customers LIMIT 50) SELECT count(cluster) FROM "
        "dpcm_labels('customers')"
    )
    assert con.sql(cte).fetchall() == [(50,)]
    con.register("once", con.sql("FROM customers").to_arrow_table().to_reader())
    assert same_partition(column(con, "dpcm_labels('once')"), customers)
    con.execute("CREATE VIEW v AS SELECT (random() < 0.5)::INT * 9 + random() AS x FROM range(500)")
    high, labels = zip(
        *con.sql("SELECT x > 5, cluster FROM dpcm_labels('v', k := 2)").fetchall(), strict=True
    )
    assert same_partition(high, labels)


def test_labels_keep_source_order_and_nest(con):
    con.execute(
        "CREATE TABLE t AS SELECT range AS id, range % 3 * 10 + range % 2 AS x FROM range(400000)"
    )
    found = con.sql("SELECT id, cluster FROM dpcm_labels('t', k := 3)").fetchnumpy()
    assert np.array_equal(found["id"], np.arange(400_000))
    assert same_partition(found["cluster"], found["id"] % 3)
    con.execute(
        "SET preserve_insertion_order = false; CREATE VIEW v AS FROM dpcm_labels('t', k := 3)"
    )
    assert same_partition(dbclust.dpcm(con, "t", 3, write=False).labels, np.arange(400_000) % 3)
    assert len(dbclust.cluster_rules(con, "v", columns=["x"])) == 3
    joined = (
        "dpcm_labels('t', k := 3) AS a JOIN kmeans_labels('v', k := 3, columns := "
        "['x']) AS b USING (id)"
    )
    assert con.sql(f"SELECT count(DISTINCT (a.cluster, b.cluster)) FROM {joined}").fetchall() == [
        (3,)
    ]


def test_a_users_column_is_replaced_only_when_asked(con, customers):
    con.execute("CREATE TABLE t AS SELECT *, 'mine' AS Cluster, 1 AS rho FROM customers")
    refused(con, "CALL dpcm('t')", "overwrite")
    assert column_names(con, "dpcm_labels('t')")[4:7] == ["rho", "cluster", "dbclust_rho"]
    assert set(column(con, "t")) == {"mine"}
    con.sql("CALL dpcm('t', overwrite := true)")
    con.sql("CALL dpcm('t', label_column := 'segment')")
    con.sql("CALL dpcm('t')")
    assert same_partition(column(con, "t"), customers)
    assert con.sql(
        "SELECT reason FROM cluster_columns('t') WHERE column_name = 'segment'"
    ).fetchall() == [("labels",)]


def test_ids_survive_a_rerun_and_follow_align_to(con, customers):
    before = dbclust.dpcm(con, "customers", 3).labels
    con.execute(
        "INSERT INTO customers SELECT id + 1000 * range, age + range / 9, spend, plan, "
        "NULL FROM customers, range(1, 5) WHERE cluster = 2"
    )
    assert np.array_equal(dbclust.dpcm(con, "customers", 3).labels[:600], before)
    assert dbclust.dpcm(con, "customers", 3, write=False).labels[np.argmax(before == 2)] == 0
    split = dbclust.dpcm(con, "customers", 4, align_to="cluster", label_column="four").labels[:600]
    assert ((split == before) | (split == 3)).all()


@pytest.mark.parametrize(
    "name", ['a"b', "a.b", "a'; DROP TABLE x; --", "select", "клиенты 顧客", "$source ?", "t.csv"]
)
def test_any_name_stays_a_name(con, name):
    columns, segment = segments(120)
    table = quote(name, name)
    con.execute(f"CREATE SCHEMA {quote(name)}")
    create(
        con,
        table,
        {
            name: columns["age"],
            "row_key": columns["spend"],
            "c0": np.char.add(columns["plan"], name),
        },
    )
    label = f"{name} label"
    con.execute(
        "CALL dpcm(?, label_column := ?, model := ?, weights := MAP([?], [2]))",
        [table, label, name, name],
    )
    assert same_partition(column(con, table, quote(label)), segment)
    con.execute(f"CREATE TABLE {quote(name)} AS FROM {table}")
    predicted = con.execute("SELECT cluster FROM cluster_predict(?, ?)", [name, name]).fetchall()
    assert same_partition(predicted, segment)
    for used in (name, "c0"):
        for cluster, rule, *_ in con.execute(
            "FROM cluster_rules(?, label_column := ?, columns := [?])", [table, label, used]
        ).fetchall():
            assert set(column(con, f"{table} WHERE {rule}", quote(label))) == {cluster}


def test_keys_indexes_generated_columns_and_views_are_kept(con, customers):
    con.execute("""
        CREATE TABLE t (code INT PRIMARY KEY, age DOUBLE, spend DOUBLE, half AS (spend / 2));
        INSERT INTO t SELECT id * 7, age, spend FROM customers;
        CREATE INDEX by_age ON t (age);
        CREATE VIEW v AS SELECT code, half FROM t;
        CREATE TABLE orders (code INT REFERENCES t (code));
        INSERT INTO orders VALUES (7);
    """)
    before = con.sql("FROM v").fetchall()
    for _ in range(2):
        con.sql("CALL dpcm('t')")
    assert same_partition(column(con, "t"), customers)
    assert con.sql("FROM v").fetchall() == before


def test_a_column_called_rowid(con, customers):
    con.execute(
        "CREATE TABLE t AS SELECT id % 3 AS rowid, age, spend FROM customers, range(2) ORDER BY id"
    )
    for _ in range(2):
        con.sql("CALL dpcm('t', filter := 'rowid > 0')")
    found, taking_part = column(con, "t"), column(con, "t", "rowid") > 0
    assert set(found[~taking_part]) == {None}
    assert same_partition(found[taking_part], np.repeat(customers, 2)[taking_part])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("'custmers'", "customers"),
        ("'customers', columns := ['agee']", "Did you mean 'age'"),
        ("'customers', k := 0", "k must be a whole number, at least 1"),
        ("'customers', k := 2.5", "whole number"),
        ("'customers', k := 5000", "at most 1,000"),
        ("'customers', p := 1.5", "below 1"),
        ("'customers', kernel := 'box'", "one of 'gaussian', 'cutoff'"),
        ("'customers', weights := MAP {'age': -1}", "at least 0"),
        ("'customers', rho_min := 1", "Give both"),
        ("'customers', filter := 'true); DROP TABLE customers; --'", "one SQL predicate"),
        ("'customers', filter := 'age < 0'", "Widen the filter"),
        ("'customers', align_to := 'nothing'", "neither a column"),
        ("'empty'", "is empty"),
        ("'keys'", "no usable column"),
    ],
)
@pytest.mark.parametrize("form", ["CALL dpcm", "FROM dpcm_labels"])
def test_bad_input_says_what_to_do(con, customers, form, call, message):
    con.execute("CREATE TABLE empty (x INT); CREATE TABLE keys AS SELECT id FROM customers")
    refused(con, f"{form}({call})", message)
    assert column_names(con, "customers") == UNLABELLED


def test_python_names_an_unknown_option(con):
    with pytest.raises(dbclust.DbclustError, match="Did you mean 'exclude'"):
        dbclust.dpcm(con, pa.table({"x": [1, 2]}), exlude=["x"])


@pytest.mark.parametrize("stem", ["shop", "dbclust"])
def test_install_leaves_nothing_in_the_file(tmp_path, stem):
    path = tmp_path / f"{stem}.duckdb"
    with dbclust.connect(path) as con:
        create(con, "t", segments()[0])
        dbclust.install(con).sql("CALL dpcm('t')")
    with duckdb.connect(str(path), read_only=True) as con:
        assert con.sql("SELECT count(*) FROM duckdb_functions() WHERE NOT internal").fetchall() == [
            (0,)
        ]
        assert con.sql("SELECT table_name FROM duckdb_tables()").fetchall() == [("t",)]


def test_a_source_too_large_to_hold_overflows_into_temporary_storage(tmp_path):
    with dbclust.connect(tmp_path / "a.duckdb", config={"memory_limit": "100MB"}) as con:
        wide = "repeat('long text ', 8) || range % 3 AS c, range % 3 + range % 2 / 9 AS x"
        con.execute(f"CREATE TABLE t AS SELECT {wide} FROM range(300000); CHECKPOINT")
        found = con.sql("SELECT cluster FROM kmeans_labels('t', k := 3)").fetchnumpy()
        assert same_partition(found["cluster"], np.arange(300_000) % 3)


def test_labels_follow_the_callers_snapshot(con, customers):
    other = con.cursor()
    con.begin()
    other.execute("UPDATE customers SET age = 90 - age, spend = id, plan = 'x'").fetchall()
    assert same_partition(column(con, "dpcm_labels('customers')"), customers)
    con.commit()
    con.begin()
    con.execute("UPDATE customers SET age = id % 2 * 50, spend = id % 2")
    assert same_partition(column(con, "dpcm_labels('customers')"), np.arange(600) % 2)
