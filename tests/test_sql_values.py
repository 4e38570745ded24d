"""Types, lists, options and groups cross SQL and Python unchanged."""

import datetime as dt

import duckdb
import pytest
import sqlalchemy as sa
from samples import column, same_partition

import dbclust

VALUES = {
    "UHUGEINT": str(2**128 - 1),
    "HUGEINT": str(2**127 - 1),
    "BIGNUM": str(10**50),
    "TIMETZ": "01:02:03+05:30",
    "TIME_NS": "01:02:03.123456789",
    "TIMESTAMP_NS": "2024-01-01 01:02:03.123456789",
    "INTERVAL": "1 month 2 days 00:00:03",
    "BIT": "00101",
    "BIT[]": "[01, 1]",
    "STRUCT(a UHUGEINT, b BOOLEAN)": f"{{'a': {2**127}, 'b': true}}",
    "MAP(VARCHAR, TIMETZ)": "{a='01:02:03-04'}",
    "UUID": "01234567-89ab-cdef-0123-456789abcdef",
    "JSON": '{"a": 1}',
    "GEOMETRY": "POINT (1 2)",
    "BLOB": "\\x00a",
}
RICH = """
CREATE TYPE size AS ENUM ('S', 'M', 'L');
CREATE TABLE t AS SELECT
    range % 3 * 10 + range % 7 / 7 AS x, (['S', 'M', 'L'][1 + range % 3])::size AS size,
    ['t' || range % 3, 'u' || range % 2] AS tags, [size] AS sizes,
    [range % 3, 1 + range % 5 / 50, 2 - range % 3]::FLOAT[3] AS embedding,
    (range % 3 * 8 + range % 2 + 23) % 24 AS hour, 'abc'[1 + range % 3] AS grade,
    TIME '23:30' + INTERVAL (range % 3 * 8) HOUR AS starts, 1 + range % 4 AS w, {'a': 1} AS other
FROM range(120);
CREATE TEMP VIEW v AS FROM t;
"""
GROUPED = """
CREATE {kind} TABLE t AS SELECT
    CASE WHEN range % 2 = 0 THEN DATE '2024-01-01' END AS day, 7::SMALLINT AS size,
    range % 2 * 100 + range // 2 % 2 * 10 + range % 7 / 7 AS x
FROM range(80)
"""
CALL_BY_GROUP = "CALL kmeans('t', k := 2, group_by := ['day', 'size'], model := 'm')"
KEYS = [(dt.date(2024, 1, 1), 7)] * 2 + [(None, 7)] * 2


def test_every_type_comes_back_from_python(con):
    casts = (f"?::{kind} AS v{at}" for at, kind in enumerate(VALUES))
    con.execute(
        f"CREATE TABLE t AS SELECT range % 2 AS x, x = 1 AS flag, {', '.join(casts)} FROM range(9)",
        list(VALUES.values()),
    )
    back = dbclust.kmeans_labels(con, "t", k=2, columns=["x"])
    texts = "SELECT COLUMNS(* EXCLUDE (x))::VARCHAR FROM"
    assert (
        con.sql(f"{texts} (SELECT * EXCLUDE (cluster) FROM back)").fetchall()
        == con.sql(f"{texts} t").fetchall()
    )
    assert back["flag"].to_pylist()[:2] == [False, True]


@pytest.mark.parametrize("setting", ["threads = 2", "memory_limit = '64MB'"])
def test_a_view_carries_lists_and_options_as_its_table_does(con, setting):
    con.execute(f"{RICH}; SET {setting}; SET arrow_output_version = '1.5'")
    con.execute("SET arrow_output_list_view = true; SET arrow_lossless_conversion = true")
    options = (
        "ordinal := MAP {'grade': ['c', 'a', 'b']}, cyclic := MAP {'hour': 24}, "
        "numerical := ['size'], row_weight := 'w'"
    )
    expected = dbclust.cluster_columns(
        con,
        "t",
        ordinal={"grade": list("cab")},
        cyclic={"hour": 24},
        numerical=["size"],
        row_weight="w",
    )
    for source in "tv":
        assert con.sql(f"FROM cluster_columns('{source}', {options})").fetchall() == [
            tuple(row.values()) for row in expected.to_pylist()
        ]
    for name in ("tags", "sizes", "embedding"):
        rows = f"kmeans_labels('v', k := 3, columns := ['{name}'])"
        assert same_partition(
            column(con, rows), dbclust.kmeans(con, "t", 3, columns=[name], write=False).labels
        )


@pytest.mark.parametrize("write", ["false", "no", 2])
def test_write_must_be_a_boolean(con, customers, write):
    with pytest.raises(dbclust.DbclustError, match="write must be true or false"):
        dbclust.kmeans(con, "customers", 3, write=write)


def starts_with_groups(result):
    names, types = result.columns[:2], list(map(str, result.types[:2]))
    return (names, types) == (["day", "size"], ["DATE", "SMALLINT"])


def test_results_start_with_their_groups(con):
    con.execute(GROUPED.format(kind=""))
    summary = con.sql(CALL_BY_GROUP)
    assert starts_with_groups(summary)
    assert summary.select("day, size, dbclust_size").fetchall() == [(*key, 20) for key in KEYS]
    for call in ("cluster_assign('m', 't')", "cluster_drift('m', 't')", "cluster_rules('t')"):
        assert starts_with_groups(con.sql(f"CALL {call}")), call
    con.register("rules", dbclust.cluster_rules(con, "t"))
    assert starts_with_groups(con.sql("FROM rules"))
    assert con.sql("FROM rules").fetchall() == con.sql("FROM cluster_rules('t')").fetchall()
    refit = con.sql("CALL kmeans('t', k := 2, model := 'm', replace_model := true)")
    assert refit.columns[0] == con.sql("FROM cluster_rules('t')").columns[0] == "cluster"


@pytest.mark.parametrize("kind", ["TEMP", ""])
def test_groups_that_only_the_caller_sees(con, kind):
    con.execute(GROUPED.format(kind=kind) + ("" if kind else "; BEGIN"))
    dbclust.kmeans(con, "t", 2, group_by=["day", "size"])
    assert con.sql("SELECT day, size FROM cluster_rules('t')").fetchall() == KEYS
    dbclust.kmeans(con, "t", 2)
    assert con.sql("FROM cluster_rules('t')").columns[0] == "cluster"


def test_groups_through_sqlalchemy():
    pytest.importorskip("duckdb_engine")
    engine = dbclust.install(sa.create_engine("duckdb:///:memory:"))
    with engine.begin() as connection:
        connection.exec_driver_sql(GROUPED.format(kind=""))
        for statement in (CALL_BY_GROUP, "FROM cluster_rules('t')"):
            assert [row[:2] for row in connection.exec_driver_sql(statement)] == KEYS
    engine.dispose()


def test_file_options_reach_sql(con, tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("town;x\n" + "Köln;1\nBesançon;9\nKöln;2\n" * 4, "cp1252")
    con.execute("CREATE TEMP TABLE wanted AS SELECT 'Köln' AS town")
    rows = con.execute(
        "SELECT DISTINCT town, x, cluster IS NULL FROM kmeans_labels(?, k := 2, "
        "encoding := 'cp1252', filter := 'town IN (FROM wanted)') ORDER BY x",
        [str(path)],
    )
    assert rows.fetchall() == [("Köln", 1, False), ("Köln", 2, False), ("Besançon", 9, True)]
    with pytest.raises(duckdb.Error, match="`sheet` is for Excel"):
        con.execute("FROM kmeans_labels('wanted', sheet := 'Data')")
