"""Rules and trees, judged by running their SQL."""

import numpy as np
import pytest
from samples import create, random_table
from sklearn.tree import DecisionTreeClassifier

import dbclust


def assert_exact(con, table="t", **options):
    """Each rule and leaf selects just its cluster, and says so."""
    rules = dbclust.cluster_rules(con, table, **options).to_pylist()
    leaves = dbclust.cluster_tree(con, table, **options).to_pylist()
    assert {(each["precision"], each["recall"]) for each in rules} == {(1, 1)}
    assert {each["purity"] for each in leaves} == {1}
    for found in (rules, leaves):
        cases = " ".join(f"WHEN {each['rule']} THEN {each['cluster']}" for each in found)
        wrong = f"SELECT count(*) FROM {table} WHERE CASE {cases} END IS DISTINCT FROM cluster"
        assert con.sql(wrong).fetchall() == [(0,)]
    assert_partition(con, leaves, table)
    assert_partition(con, leaves, f"(SELECT first(COLUMNS(*)) FILTER (false) FROM {table})")
    return rules


def assert_partition(con, leaves, rows):
    matches = " + ".join(f"(({each['rule']}) IS TRUE)::INT" for each in leaves)
    assert con.sql(f"SELECT DISTINCT {matches} FROM {rows}").fetchall() == [(1,)]


# The values of cluster 0, then those of cluster 1.
READINGS = {
    "accounting": ("'(' || 1000 + n || ')'", "(1000 + n)::VARCHAR"),
    "currency": ("'$1,0' || 10 + n || '.50'", "'$2,0' || 10 + n"),
    "decimal commas": ("'1.0' || 10 + n || ',5'", "'9' || 10 + n || ',25'"),
    "markers": ("CASE WHEN n < 9 THEN 'n/a' ELSE (n + 100)::VARCHAR END", "n::VARCHAR"),
    "dates in text": ("13 + n % 9 || '/11/2023'", "13 + n % 9 || '/02/2024'"),
    "padding": ("[' Gold', 'gold ', 'GOLD'][1 + n % 3]", "['Free', '', NULL][1 + n % 3]"),
    "many spellings": ("repeat(' ', n) || 'gold'", "'free'"),
    "not finite": ("['NaN', 'inf', '1'][1 + n % 3]::DOUBLE", "n + 5.0"),
    "floats": ("0.7::FLOAT", "0.70001::FLOAT"),
    "huge": ("-1.7e308", "1.7e308"),
    "tiny": ("n * 1e-20", "(n + 60) * 1e-20"),
    "huge integers": ("10::HUGEINT * 1e18::BIGINT + n", "10::HUGEINT * 1e18::BIGINT + 50 + n"),
    "dates": ("if(n < 5, DATE 'infinity', DATE '2024-01-01' - n)", "DATE '2024-01-02' + n"),
    "moments": ("to_timestamp(1700000000 - n)", "to_timestamp(1700000000.5)"),
    "durations": ("to_minutes(n)", "to_hours(n + 2)"),
    "enums": ("'a'::ENUM('a', 'A')", "'A'::ENUM('a', 'A')"),
}  # fmt: skip


@pytest.mark.parametrize("kind", READINGS)
def test_rules_read_values_as_the_fit_does(con, kind):
    first, second = READINGS[kind]
    con.execute(
        f"CREATE TABLE t AS SELECT cluster, CASE cluster WHEN 0 THEN {first} ELSE {second} END "
        'AS "a {value}" '
        "FROM (SELECT range % 2 AS cluster, (range // 2 % 50)::INT AS n FROM range(400))"
    )
    assert_exact(con)


def test_a_collation_does_not_widen_a_rule(con):
    con.execute("CREATE TABLE t (word VARCHAR COLLATE NOACCENT, cluster INT)")
    con.execute(
        "INSERT INTO t SELECT ['cote', 'côte', 'coté'][1 + range % 3], range % 3 FROM range(90)"
    )
    assert_exact(con)


def test_limits_are_round_and_worded(con):
    random = np.random.default_rng(0)
    spend = np.r_[random.uniform(0, 183, 200), random.uniform(231, 900, 400)]
    plan = np.array(["Free", "Gold", "Staff"])[np.arange(600) % 3]
    create(
        con, "t", {"spend": spend, "plan": plan, "cluster": (spend > 200) * (1 + (plan == "Gold"))}
    )
    assert [(each["rule"], each["wording"]) for each in assert_exact(con)] == [
        ("spend < 200", "spend is under 200"),
        ("spend >= 200 AND plan <> 'Gold'", "spend is 200 or more, and plan is not Gold"),
        ("plan = 'Gold' AND spend >= 200", "plan is Gold, and spend is 200 or more"),
    ]


@pytest.mark.parametrize(
    ("predicate", "is_in_rule"),
    [("shop = 1 -- the first", True), ("shop IN (SELECT 1)", False), ("t.shop = 1", False)],
)
def test_rules_keep_to_the_filter_of_the_fit(con, predicate, is_in_rule):
    con.execute("CREATE TABLE t AS SELECT range % 2 AS shop, range % 3 * 9.5 AS x FROM range(90)")
    dbclust.kmeans(con, "t", 3, filter=predicate)
    for each in dbclust.cluster_rules(con, "t").to_pylist():
        assert (each["precision"], each["recall"]) == (1, 1)
        selected = con.sql(f"SELECT count(*) FROM t WHERE {each['rule']}").fetchall()
        assert selected == [(15 if is_in_rule else 30,)]


@pytest.mark.parametrize("seed", range(4))
def test_every_possible_row_meets_one_leaf(con, seed):
    random = np.random.default_rng(seed)
    columns = random_table(seed, 800, 2, 3)
    for name in ("n0", "c0")[: seed % 3]:
        columns[name] = np.where(random.random(800) < 0.15, None, columns[name]).tolist()
    create(con, "t", columns)
    dbclust.kmeans(con, "t", 7)
    leaves = con.sql("FROM cluster_tree('t', max_leaves := 15)").to_arrow_table().to_pylist()
    assert 7 <= len(leaves) <= 15
    for each in leaves:
        scores = (
            f"SELECT count(*), avg((cluster = {each['cluster']})::INT) FROM t WHERE {each['rule']}"
        )
        assert con.sql(scores).fetchall() == [(each["size"], pytest.approx(each["purity"]))]
    numbers = "[NULL, 'NaN', 'inf', '-inf', '-3', '-1', '0', '1', '2', '4']::DOUBLE[]"
    texts = "[NULL, '', 'new', 'V0 ', 'v0', 'v1', 'v2', 'v3']"
    sides = (
        f"(SELECT unnest({numbers if name[0] == 'n' else texts}) AS {name})" for name in columns
    )
    assert_partition(con, leaves, ", ".join(sides))


@pytest.mark.parametrize("seed", range(3))
def test_a_tree_is_as_pure_as_scikit_learns(con, seed):
    columns = random_table(seed, 2000, 4, 0)
    create(con, "t", columns)
    labels, points = dbclust.kmeans(con, "t", 6).labels, np.column_stack(list(columns.values()))
    leaves = dbclust.cluster_tree(con, "t", max_leaves=10).to_pylist()
    peer = DecisionTreeClassifier(max_leaf_nodes=10, random_state=0).fit(points, labels)
    assert (
        sum(each["size"] * each["purity"] for each in leaves) / 2000
        >= peer.score(points, labels) - 0.003
    )
    [whole] = dbclust.cluster_tree(con, "t", max_leaves=1).to_pylist()
    assert (whole["rule"], whole["size"], whole["cluster"]) == ("true", 2000, 0)


def test_a_tiny_cluster_gets_its_leaf(con):
    con.execute(
        "CREATE TABLE t AS SELECT range / 7 AS x, (range >= 9995)::INT AS cluster FROM range(10000)"
    )
    assert_exact(con)


def test_histograms_match_adding_row_by_row():
    from dbclust.udfs.histograms import histograms

    random = np.random.default_rng(0)
    bins = random.integers(8, size=(50, 3)).astype(np.uint8)
    rows, classes, weights = (
        random.permutation(50)[:30],
        random.integers(4, size=30),
        random.random(30),
    )
    expected = np.zeros((4, 3, 8))
    np.add.at(expected, (classes[:, None], np.arange(3), bins[rows]), weights[:, None])
    np.testing.assert_allclose(histograms(bins, rows, classes, weights, 4, 8), expected)
