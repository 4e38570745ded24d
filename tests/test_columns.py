"""Roles, types and spellings."""

import naive
import numpy as np
import pyarrow as pa
import pytest
from samples import column, column_names, create, random_table, same_partition, segments

import dbclust


def roles(con, source, **options):
    found = dbclust.cluster_columns(con, source, **options).to_pylist()
    return {row["column_name"]: row["role"] for row in found}


def test_roles_by_type_and_content(con):
    con.execute("""
        CREATE TABLE t (
            sparse BIGINT PRIMARY KEY, customer_id INT, "orderID" INT, counter INT, token UUID,
            email TEXT, same INT, gap TEXT, tags TEXT[], image BLOB, cluster INT, dbclust_rho INT,
            paid INT, day DATE, plan TEXT, active BOOLEAN, zip TEXT, amount TEXT, euros TEXT
        );
        INSERT INTO t SELECT
            i * i, i % 5, i % 7, i + 1, uuid(),
            i || '@x.org', 1, ' ', ['a'], 'x'::BLOB, i % 2, i % 9,
            i % 11, DATE '2024-01-01' + (i % 30)::INT, 'p' || i % 3, i % 2 = 0, '0' || i % 4,
            if(i % 9 = 0, '?', (i % 13)::TEXT), i % 13 || ',5'
        FROM range(60) AS r(i)
    """)
    used = {name: role for name, role in roles(con, "t").items() if role != "skipped"}
    numeric = dict.fromkeys(["paid", "day", "amount", "euros"], "numeric")
    assert used == numeric | dict.fromkeys(["plan", "active", "zip"], "categorical")
    assert dict(con.sql("SELECT column_name, role FROM cluster_columns('t')").fetchall()) == roles(
        con, "t"
    )
    asked = roles(
        con, "t", columns=["counter", "paid", "zip"], categorical=["paid"], numerical=["zip"]
    )
    assert [asked[name] for name in ("counter", "paid", "zip", "plan")] == [
        "numeric",
        "categorical",
        "numeric",
        "skipped",
    ]


def test_entropy_weights_count_missing_as_a_level(con):
    first, second = ["a"] * 5 + [" A\t", "b", "b", None, ""], list("xyzxyzxyzw")
    found = dbclust.cluster_columns(con, pa.table({"first": first, "second": second})).to_pydict()
    assert (found["levels"], found["missing"]) == ([3, 4], [2, 0])
    np.testing.assert_allclose(
        found["entropy_weight"], naive.entropy_weights(["aaaaaabb--", second])
    )


def test_an_enum_compares_exactly(con):
    con.execute("CREATE TABLE t AS SELECT unnest(['a', 'A', 'a'])::ENUM('a', 'A') AS e")
    assert con.sql("SELECT levels FROM cluster_columns('t')").fetchall() == [(2,)]


@pytest.mark.parametrize(
    "spelling",
    [
        "x + 1e9",
        "x * 1e-9",
        "-x",
        "x::HUGEINT + 100000000000000000000000000000000000000",
        "x::UHUGEINT",
        "x::DECIMAL(38, 2) + 123456789012345678901234567890123456",
        "x::BIGINT + 9000000000000000000",
        "x::BIGNUM",
        "x::FLOAT",
        "DATE '2020-01-01' + x",
        "TIMESTAMP '2020-01-01' + to_seconds(x)",
        "(TIMESTAMP '2020-01-01' + to_seconds(x))::TIMESTAMP_NS",
        "(TIMESTAMP '2020-01-01' + to_seconds(x))::TIMESTAMP_S",
        "TIMESTAMPTZ '2020-01-01 00:00:00+02' + to_seconds(x)",
        "TIME '01:00' + to_seconds(x)",
        "(TIME '01:00' + to_seconds(x))::TIMETZ",
        "(TIME '01:00' + to_seconds(x))::VARCHAR::TIME_NS",
        "to_hours(x)",
        "' ' || x",
        "replace((x / 8)::TEXT, '.', ',')",
        "'$' || format('{:,}', x * 1000) || '.00'",
    ],
)
def test_every_spelling_of_a_number_gives_the_same_partition(con, spelling):
    columns, _ = segments(300)
    create(con, "plain", {"x": columns["spend"].astype(np.int32), "y": columns["age"]})
    con.execute(f"CREATE TABLE t AS SELECT {spelling} AS x, y FROM plain")
    expected = dbclust.dpcm_labels(con, "plain", k=5, robust=False)
    found = con.sql(
        "SELECT cluster, rho FROM dpcm_labels('t', k := 5, robust := false)"
    ).to_arrow_table()
    np.testing.assert_allclose(found["rho"], expected["rho"], rtol=1e-3, atol=1e-6)
    assert same_partition(found["cluster"].to_pylist(), expected["cluster"].to_pylist())
    con.sql("CALL kmeans('t', k := 3, model := 'm')")
    assert np.array_equal(column(con, "cluster_predict('m', 't')"), column(con, "t"))
    rules = con.sql("SELECT cluster, rule, recall FROM cluster_rules('t', columns := ['x'])")
    for cluster, rule, recall in rules.fetchall():
        [(ran,)] = con.sql(f"SELECT avg(({rule})::INT) FROM t WHERE cluster = {cluster}").fetchall()
        assert ran == pytest.approx(recall)
        assert recall > 0.95


def test_every_type_passes_through_unchanged(con):
    con.execute("CREATE TABLE t AS FROM test_all_types()")
    text = f"SELECT COLUMNS({column_names(con, 't')})::VARCHAR FROM"
    before = con.execute(f"{text} t").fetchall()
    assert con.execute(f"{text} dpcm_labels('t', k := 2)").fetchall() == before
    read = column(con, "dpcm_labels('t', k := 2)")
    con.sql("CALL dpcm('t', k := 2, model := 'm')")
    assert con.execute(f"{text} t").fetchall() == before
    assert np.array_equal(column(con, "t"), read)
    assert len(con.sql("FROM cluster_rules('t')").fetchall()) == 2
    assert con.sql("FROM cluster_profile('t')").fetchall()


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["1,234", "5,678", "12"], "ambiguous"),
        ([*map(str, range(100)), "ten"], "'ten' is not a number"),
    ],
)
def test_doubtful_numbers_are_refused(con, values, message):
    with pytest.raises(dbclust.DbclustError, match=message):
        dbclust.dpcm(con, pa.table({"x": values}))


def test_a_missing_number_takes_the_median(con):
    columns = random_table(0, 200, 2, 1)
    filled = columns["n0"].copy()
    filled[:30] = np.median(filled[30:])
    columns["n0"][:30] = [np.nan, np.inf, -np.inf] * 10
    found, expected = (
        dbclust.dpcm_labels(con, pa.table(each), k=3)
        for each in (columns, columns | {"n0": filled})
    )
    np.testing.assert_allclose(found["rho"], expected["rho"], rtol=1e-6)


@pytest.mark.parametrize("scale", ["minmax", "standard", "rank", "none"])
def test_scales_and_weights_set_the_distance(con, scale):
    x = np.array([1.0, 2, 4, 9, 30])
    scaled = {"minmax": x / 29, "standard": x / x.std(), "rank": np.arange(5) / 4, "none": x}[scale]
    table = pa.table({"x": x, "c": list("aabbb")})
    found = dbclust.cluster_distances(
        con, table, from_rows=[0], scale=scale, weights={"x": 0.5, "c": 3}
    )
    np.testing.assert_allclose(
        found["distance"], 1 - np.exp(-0.5 * (scaled - scaled[0])) + [0, 0, 3, 3, 3]
    )
    centres = dbclust.dpcm(con, table, 5, scale=scale).summary["centre"].to_pylist()
    assert {dict(centre)["x"] for centre in centres} == {"1", "2", "4", "9", "30"}


def test_too_many_columns_are_refused(con):
    with pytest.raises(dbclust.DbclustError, match="limit is 2,000"):
        dbclust.dpcm(con, pa.table({f"c{at}": [1, 2] for at in range(2001)}))


def test_unique_numbers_are_keys_only_if_named_so(con):
    unique = np.arange(40) ** 2
    table = pa.table(dict.fromkeys(["userid", "order_no", "amount_paid", "income"], unique))
    assert list(roles(con, table).values()) == ["skipped", "skipped", "numeric", "numeric"]


def test_our_own_saved_output_is_not_clustered_again(con, customers):
    con.execute("CREATE TABLE saved AS FROM dpcm_labels('customers')")
    used = [name for name, role in roles(con, "saved").items() if role != "skipped"]
    assert used == ["age", "spend", "plan"]


def test_session_settings_do_not_change_the_result(con, customers):
    expected = dbclust.dpcm_labels(con, "customers", sample=200)
    con.execute("SET integer_division = true; SET default_order = 'desc'")
    assert dbclust.dpcm_labels(con, "customers", sample=200) == expected
