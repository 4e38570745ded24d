"""The user's macros, tables, schemas and settings change nothing."""

import itertools

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from samples import column, column_names, create, same_partition, segments

import dbclust
from dbclust.core.builtins import qualify_builtins, verbatim
from dbclust.core.executor import Executor
from dbclust.core.session import IS_DUCKDB_1
from dbclust.source.names import look_up

MIXED = """
CREATE TABLE t AS SELECT
    range % 3 * 10 + range % 7 / 7 AS x, ['a', 'B', 'b'][1 + range % 3] AS plan,
    range % 3 = 0 AS flag, DATE '2024-01-01' + (range % 3 * 90 + range % 5)::INT AS day,
    (1000 * (1 + range % 3) + range % 11) || ' $' AS price, range % 2 AS half,
    CASE WHEN range % 9 > 0 THEN range % 3 + range % 13 / 50 END AS gappy
FROM range(150);
CREATE VIEW v AS SELECT * FROM t;
"""
STEPS = [
    ("kmeans", ["t"], {"k": 3, "model": "m", "replace_model": True}),
    ("kmeans_labels", ["v"], {"k": 2, "filter": "x > 5"}),
    ("kmeans_labels", ["t.csv"], {"k": 3, "scale": "rank"}),
    ("cluster_columns", ["t"], {}),
    ("cluster_profile", ["t"], {}),
    ("cluster_rules", ["t"], {}),
    ("cluster_quality", ["t"], {}),
    ("cluster_compare", ["t", "half", "cluster"], {}),
    ("cluster_predict", ["m", "t"], {}),
    ("cluster_drift", ["m", "t"], {}),
]
# DuckDB's own syntax calls these: [a], {a: 1}, a.b, a[1], a[1:2] and (a, b).
SYNTAX = ("list_value", "struct_pack", "struct_extract", "array_extract", "array_slice", "row")
SETTINGS = [
    "arrow_output_version = '1.4'",
    "arrow_lossless_conversion = true",
    "arrow_large_buffer_size = true",
    "arrow_output_list_view = true",
    "produce_arrow_string_view = true",
    "default_collation = 'nocase'",
    "default_order = 'desc'",
    "default_null_order = 'nulls_first'",
    "integer_division = true",
    "ieee_floating_point_ops = false",
    "preserve_identifier_case = false",
    "preserve_insertion_order = false",
    "python_enable_replacements = false",
]


def results(prepare):
    """Of every step, through SQL and through Python."""
    with dbclust.connect() as con:
        con.execute(MIXED + "COPY t TO 't.csv'")
        prepare(con)
        found = []
        for name, positional, named in STEPS:
            arguments = ", ".join(["?"] * len(positional) + [f"{each} := ?" for each in named])
            sql = f"CALL {name}({arguments})"
            found.append(con.execute(sql, [*positional, *named.values()]).fetchall())
            result = getattr(dbclust, name)(con, *positional, **named)
            table = getattr(result, "summary", result)
            found.append((table.schema, table.to_pylist()))
        return found


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("surroundings"))
        yield


@pytest.fixture(scope="module")
def usual_results(folder):
    return results(lambda con: None)


def test_macros_may_hide_every_built_in_function(usual_results):
    def hide(con):
        names = con.sql(
            "SELECT function_name, bool_or(function_type LIKE 'table%') FROM duckdb_functions() "
            "WHERE database_name = 'system' AND function_name SIMILAR TO '[a-z]\\w*' GROUP BY ALL"
        ).fetchall()
        macros = (
            f"""CREATE MACRO "{name}"(a, b, c, d, e) AS {"TABLE SELECT 1" if is_table else "0"}"""
            for name, is_table in names
            if name not in SYNTAX
            and not name.endswith("_scan")  # a registered frame is such a call
        )
        con.execute(";".join(macros))

    assert results(hide) == usual_results


def test_settings_change_nothing_and_are_kept(usual_results):
    assert results(lambda con: con.execute("SET " + "; SET ".join(SETTINGS))) == usual_results


def test_settings_come_back_even_after_a_failed_transaction(con):
    con.execute("CREATE TABLE t (x DOUBLE, cluster INTEGER CHECK (cluster < 1))")
    con.execute("INSERT INTO t (x) VALUES (1), (2), (8), (9)")
    con.execute("SET integer_division = true; SET GLOBAL default_order = 'desc'; BEGIN")
    with pytest.raises(duckdb.ConstraintException, match="dbclust was running: UPDATE"):
        dbclust.kmeans(con, "t", k=2, overwrite=True)
    with pytest.raises(duckdb.TransactionException, match="aborted"):
        con.execute("SELECT 1")
    con.execute("ROLLBACK")
    con.cursor().execute("SET GLOBAL default_order = 'asc'")
    assert con.sql("SELECT x::INT / 2 FROM t ORDER BY x").fetchall() == [(0,), (1,), (4,), (4,)]


def test_filters_and_views_mean_what_they_mean_to_the_user(con):
    con.execute(MIXED + "CREATE MACRO abs(v) AS v - 100; CREATE TABLE labels AS SELECT 1 AS one")
    con.execute("SET integer_division = true; CREATE VIEW w AS SELECT x, rowid / 50 AS y FROM t")
    for predicate in ("abs(x) < -85", "(half + 1) / 2 = 0", "half IN (FROM labels)"):
        expected = column(con, "t", predicate).tolist()
        labels = con.execute(
            "SELECT cluster FROM kmeans_labels('t', k := 2, filter := ?)", [predicate]
        )
        assert [label is not None for (label,) in labels.fetchall()] == expected
        assert (
            dbclust.kmeans(con, "t", 2, filter=predicate, write=False).labels >= 0
        ).tolist() == expected
        con.execute("CALL kmeans('t', k := 2, filter := ?, overwrite := true)", [predicate])
        assert column(con, "t", "cluster IS NOT NULL").tolist() == expected
    assert dbclust.kmeans_labels(con, "w", 2)["y"].to_pylist() == column(con, "w", "y").tolist()


def test_call_refuses_a_filter_that_calls_a_temp_macro(con, customers):
    con.execute("CREATE TEMP MACRO abs(v) AS 0")
    with pytest.raises(duckdb.Error, match="cannot see"):
        con.execute("CALL kmeans('customers', k := 2, filter := 'abs(age) < 50')")


def test_a_filter_that_draws_lots_is_drawn_once(con, customers):
    sizes = con.sql("CALL kmeans('customers', k := 3, filter := 'random() < 0.5')").fetchnumpy()
    labelled = column(con, "customers", "cluster IS NOT NULL").sum()
    assert sizes["size"].sum() == sizes["rows_fitted"][0] == labelled


@pytest.mark.parametrize("name", ["dbclust_source", "dbclust_rows", "found", "own", "target"])
def test_a_table_may_be_named_like_a_step_of_ours(con, name):
    columns, segment = segments(90)
    create(con, name, columns)
    con.execute("CREATE SCHEMA dbclust_probe")
    con.execute(f"CALL kmeans('{name}', k := 3, filter := 'age IN (SELECT age FROM {name})')")
    for source in (name, f"kmeans_labels('{name}', k := 3)"):
        assert same_partition(column(con, source), segment)


def test_only_our_own_calls_are_qualified():
    sql = f"""SELECT sum(x), 'sum(', "sum(", t.sum(), {verbatim("sum(')')")}, max(y) -- it's"""
    qualified = sql.replace("sum(x)", "system.main.sum(x)").replace("max(", "system.main.max(")
    assert qualify_builtins(sql) == qualify_builtins(qualified) == qualified


@pytest.mark.parametrize("is_locked", [False, True])
def test_labels_are_on_their_rows_whatever_order_duckdb_reads_in(con, tmp_path, is_locked):
    truth = np.random.default_rng(0).integers(3, size=260_000)
    frame = pa.Table.from_batches(pa.table({"x": truth * 10.0}).to_batches(20_000))
    path = str(tmp_path / "t.parquet")
    con.execute(f"CREATE TABLE t AS FROM frame; COPY t TO '{path}' (ROW_GROUP_SIZE 20_000)")
    con.execute("CREATE VIEW v AS FROM t; SET threads = 4; SET preserve_insertion_order = false")
    con.execute(f"SET lock_configuration = {is_locked}")
    for source in (frame, path, "v", con.sql("FROM t")):
        labels = dbclust.kmeans(con, source, 3, write=False).labels
        assert len(np.unique(truth * 3 + labels)) == 3
    for source in (path, "v", "t"):
        pairs = con.sql(f"SELECT DISTINCT x, cluster FROM kmeans_labels('{source}', k := 3)")
        assert len(pairs.fetchall()) == 3


def test_a_locked_setting_that_would_change_results_is_refused(con, customers):
    con.execute("SET default_collation = 'nocase'; SET lock_configuration = true")
    with pytest.raises(dbclust.DbclustError, match=r"default_collation.*locked"):
        dbclust.kmeans(con, "customers", 3)


def test_a_name_means_the_table_that_duckdb_takes(con):
    schemas = ["memory.a", "memory.b", 'memory."p.q"', "o.a", "o.z"]
    paths = ["", "a", "o.z", "o", '"p.q"', "o.a,b"]
    if not IS_DUCKDB_1:
        schemas += ["memory.a.b", "memory.a.b.c", "memory.a.main", "o.a.b", "o.z.y"]
        paths += ["a.b", "memory.a.b.c", "a.b,o.z", "b,o.z.y"]
    con.execute("ATTACH ':memory:' AS o")
    for schema in ["memory.main", "o.main", *schemas]:
        con.execute(
            f"CREATE SCHEMA IF NOT EXISTS {schema}; CREATE TABLE {schema}.t AS SELECT '{schema}'"
        )
    names = ["t", "B.t", "z.t", "main.t", "a.b.t", "z.y.t", "o.t", "memory.t", "o.a.b.t", '"p.q".t']
    for path, name in itertools.product(paths, names):
        with con.cursor() as cursor:
            cursor.execute(f"SET search_path = '{path}'")
            entry = look_up(Executor(cursor), name)
            try:
                expected = cursor.sql(f"FROM {name}").fetchall()
            except duckdb.Error:
                expected = None
            assert (entry and cursor.sql(f"FROM {entry.sql}").fetchall()) == expected, (path, name)


@pytest.mark.skipif(IS_DUCKDB_1, reason="schemas nest since DuckDB 2.0")
def test_nested_schemas_get_their_own_labels_and_hold_no_models(con):
    con.execute("CREATE SCHEMA sales; CREATE SCHEMA eu; CREATE SCHEMA eu.sales")
    con.execute("CREATE SCHEMA eu.dbclust_models; CREATE TABLE eu.dbclust_models.models (x INT)")
    columns, segment = segments(90)
    create(con, "sales.t", segments(50, 1)[0])
    create(con, "eu.sales.t", columns)
    con.execute("CALL kmeans('eu.sales.t', k := 2); USE eu.sales")
    con.execute("CALL kmeans('t', k := 3, model := 'm')")
    assert "cluster" not in column_names(con, "memory.sales.t")
    for source in ("t", "cluster_predict('m', 't')", "kmeans_labels('memory.eu.sales.t', k := 3)"):
        assert same_partition(column(con, source), segment)
