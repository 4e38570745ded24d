"""Profiles: outcomes, directions, wording, weights, groups, names and the fit's own options."""

import numpy as np
import pyarrow as pa
import pytest
from samples import create, random_table, segments

import dbclust
from dbclust.functions.explain.distributions import distribution
from dbclust.functions.explain.labelled import from_fit


def cells(con, source, **options):
    found = dbclust.cluster_profile(con, source, **options).to_pylist()
    return {(row["cluster"], row["column_name"]): row for row in found}


def rounded(values):
    return [round(each, 7) if isinstance(each, float) else each for each in values]


def quality(con, source, **options):
    found = dbclust.cluster_quality(con, source, **options).to_pylist()
    return {row["metric"]: row["value"] for row in found}


@pytest.mark.parametrize("rows", [900, 160_000])
def test_means_and_outcomes_cover_all_rows(con, rows):
    con.execute(
        f"""CREATE TABLE t AS SELECT range % 3 AS cluster,
            range % 3 * 10 + hash(range) % 100 / 25 AS x,
            CASE WHEN range % 11 > 0 THEN hash(range, 1) % 100 < 4 + 20 * (range % 3) END AS churn,
            CASE WHEN churn THEN ['Yes', ' yes'][1 + range % 2]
                WHEN NOT churn THEN 'No' END AS gone,
            (hash(range, 2) % 1000)::INTEGER * (3 - range % 3) - 100 AS profit,
            '$' || (profit + 100) AS price
        FROM range({rows})"""
    )
    same = {
        "churn": "churn::INT",
        "gone": "churn::INT",
        "profit": "profit",
        "price": "profit + 100",
    }
    outcomes = cells(con, "t", columns=["x"], outcomes=list(same))
    features = cells(con, "t")
    assert (features[0, "x"]["rows_used"] < rows) == (rows > 900)
    for name, value in same.items():
        expected = con.sql(
            f"SELECT avg({value}), (SELECT avg({value}) FROM t), "
            f"sum({value}) / (SELECT sum({value}) FROM t) FROM t GROUP BY cluster ORDER BY cluster"
        ).fetchall()
        for cluster, figures in enumerate(expected):
            row, feature = outcomes[cluster, name], features[cluster, name]
            assert (row["mean"], row["overall_mean"], row["share_of_total"]) == pytest.approx(
                figures
            )
            assert (feature["mean"], feature["overall_mean"]) == pytest.approx(figures[:2])
            assert (row["is_outcome"], row["rows_used"]) == (True, rows)
    assert [outcomes[at, "churn"]["direction"] for at in (0, 2)] == ["lower", "higher"]
    assert [outcomes[at, "profit"]["direction"] for at in (0, 2)] == ["higher", "lower"]
    [(median,)] = con.sql("SELECT median(profit) FROM t").fetchall()
    assert float(outcomes[0, "profit"]["overall"]) == median


def test_a_yes_that_the_sample_misses_still_counts(con):
    con.execute(
        "CREATE TABLE t AS SELECT range % 2 AS cluster, range % 7 / 2 AS x, "
        "if(range = 4, 'yes', 'no') AS fraud FROM range(400000)"
    )
    assert cells(con, "t", columns=["x", "fraud"])[0, "fraud"]["mean"] == 1 / 200_000


def test_an_outcome_of_two_words_is_told_by_the_rarer(con):
    loans = ["bad"] * 6 + ["good"] * 4 + ["bad"] * 1 + ["good"] * 19
    table = pa.table({"x": np.arange(30) / 7, "loan": loans, "cluster": [0] * 10 + [1] * 20})
    found = cells(con, table, outcomes=["LOAN"])
    told = [(found[at, "loan"]["level"], found[at, "loan"]["level_share"]) for at in (0, 1)]
    assert told == [("bad", 0.6), ("bad", 0.05)]
    with pytest.raises(dbclust.DbclustError, match=r"no column 'lone'.*`outcomes`"):
        cells(con, table, outcomes=["lone"])


def test_summaries_say_what_differs(con):
    con.execute(
        """CREATE TABLE t AS SELECT (range < 100)::INT AS cluster,
            CASE WHEN range < 100 AND range % 10 > 0 THEN 'firm ' || chr((97 + range % 20)::INT)
                ELSE 'none at all' END AS company,
            CASE WHEN range < 100 OR range % 3 > 0 THEN 2017 ELSE 2016 END AS year,
            CASE WHEN range < 100 THEN 497 ELSE range % 7 + 62 END AS recency,
            CASE WHEN range < 100 THEN 50 ELSE range % 2 * 100 END AS middling,
            CASE WHEN range >= 100 THEN range % 9 END AS score,
            range % 2 * 5 AS noise
        FROM range(1000)"""
    )
    found = {name: row["summary"] for (at, name), row in cells(con, "t").items() if at == 1}
    assert found == {
        "company": "rarely none at all: 10% (overall 91%)",
        "year": "always 2017: 100% (overall 70%)",
        "recency": "higher: median 497 (overall 65)",
        "middling": "always 50: 100% (overall 10%)",
        "score": "always missing: 100% (overall 10%)",
        "noise": "like the other rows",
    }


@pytest.mark.parametrize("unit", [1, 0.01])
def test_weights_are_repeated_rows(con, unit):
    columns, segment = segments(300)
    copies = np.random.default_rng(1).integers(0, 5, 300)
    noisy = np.where(np.arange(300) % 9, segment, 0)
    create(con, "t", columns | {"cluster": noisy, "w": copies * unit})
    create(
        con,
        "u",
        {name: each.repeat(copies) for name, each in (columns | {"cluster": noisy}).items()},
    )
    for function, options in (
        (dbclust.cluster_profile, {"outcomes": ["spend"]}),
        (dbclust.cluster_rules, {}),
        (dbclust.cluster_tree, {}),
        (dbclust.cluster_quality, {"resamples": 0, "truth": "plan"}),
    ):
        weighted = function(con, "t", row_weight="w", **options).to_pylist()
        for own, repeated in zip(weighted, function(con, "u", **options).to_pylist(), strict=True):
            for name in ("rows_used", "size", "name", *["importance"] * own.get("is_outcome", 0)):
                own.pop(name, None), repeated.pop(name, None)
            assert rounded(own.values()) == rounded(repeated.values())


def test_a_weighted_sample_stands_for_the_weights(con):
    con.execute(
        "CREATE TABLE t AS SELECT range % 2 AS cluster, hash(range) % 1000 / 10 AS x, "
        "CASE WHEN x < 1 THEN 10000 ELSE 1 END AS w FROM range(200000)"
    )
    row = cells(con, "t", row_weight="w")[0, "x"]
    [(mean,)] = con.sql("SELECT sum(x * w) / sum(w) FROM t WHERE cluster = 0").fetchall()
    assert row["mean"] == pytest.approx(mean)
    assert float(row["typical"]) < 1


def test_explanations_use_the_fit_that_wrote_the_labels(con):
    columns = {name: np.exp(each / 3) for name, each in random_table(0, 500, 3, 0).items()}
    create(con, "t", columns | {"kind": np.arange(500) % 3 * 7, "unused": np.arange(500) % 11})
    options = {
        "scale": "rank",
        "weights": {"n0": 3},
        "categorical": ["kind"],
        "exclude": ["unused"],
    }
    dbclust.kmeans(con, "t", 4, **options)
    con.execute("CREATE TABLE bare AS FROM t")
    told = quality(con, "bare", method="kmeans", **options)
    assert quality(con, "t") == pytest.approx(told)
    assert told["stability"] > 0.6
    assert quality(con, "t", scale="minmax")["silhouette"] != pytest.approx(told["silhouette"])
    assert {name for _, name in cells(con, "t")} == {"n0", "n1", "n2", "kind"}
    assert cells(con, "t")[0, "kind"]["statistic"] == "commonest"
    assert cells(con, "t", numerical=["KIND"])[0, "kind"]["statistic"] == "median"
    assert {name for _, name in cells(con, "t", columns=["unused"])} == {"unused"}
    near = [
        dbclust.cluster_distances(con, "t", nearest=1),
        dbclust.cluster_distances(con, "bare", nearest=1, **options),
    ]
    assert near[0] == near[1]
    con.execute("ALTER TABLE t DROP n0")
    assert {name for _, name in cells(con, "t", exclude=["n1"])} == {"n2", "kind"}


def test_names_come_from_the_model_that_wrote_the_labels(con, customers):
    described = dbclust.kmeans(con, "customers", 3, model="m").summary["description"].to_pylist()
    dbclust.cluster_name(con, "m", {1: "Gold <diggers>"})

    def names():
        functions = (dbclust.cluster_profile, dbclust.cluster_rules, dbclust.cluster_tree)
        tables = [each(con, "customers").to_pylist() for each in functions]
        [found] = {tuple({row["cluster"]: row["name"] for row in each}.values()) for each in tables}
        return list(found)

    assert names() == [described[0], "Gold <diggers>", described[2]]
    dbclust.kmeans(con, "customers", 3, model="m", replace_model=True, label_column="other")
    assert names() == described


def test_each_group_is_explained_on_its_own(con):
    parts = []
    for at, store in enumerate([7, 12, None]):
        columns, segment = segments(200, at)
        columns["spend"] = columns["spend"] * 100**at
        stores = pa.array([store] * 200, pa.int32())
        parts.append(pa.table(columns | {"store": stores, "cluster": (segment + at) % 3}))
    create(con, "t", pa.concat_tables(parts))
    for function in ("profile", "rules", "tree", "quality"):
        options = "method := 'kmeans', " * (function == "quality")
        together = con.sql(
            f"FROM cluster_{function}('t', {options}group_by := ['store'])"
        ).fetchall()
        apart = [
            (store, *row)
            for store in (7, 12, None)
            for row in con.sql(
                f"FROM cluster_{function}('t', {options}"
                f"filter := 'store IS NOT DISTINCT FROM {store or 'NULL'}')"
            ).fetchall()
        ]
        for own, expected in zip(together, apart, strict=True):
            assert rounded(own) == rounded(expected)
    reasons = dbclust.cluster_reasons(con, "t", group_by=["store"])["reasons"].to_pylist()
    assert reasons[200:400] == dbclust.cluster_reasons(con, parts[1])["reasons"].to_pylist()


@pytest.mark.parametrize("model", [None, "m"])
def test_a_grouped_fit_is_remembered(con, model):
    con.execute(
        "CREATE TABLE t AS SELECT range % 2 AS shop, "
        "(range % 3 * 9 + range / 200) * 100 ** shop AS x, "
        "range % 3 * 4 + range % 5 / 3 AS y, 1 + range % 4 AS w FROM range(300)"
    )
    dbclust.kmeans(con, "t", 3, group_by=["shop"], row_weight="w", model=model)
    sql = (
        "SELECT shop, cluster, mean FROM cluster_profile('t') WHERE column_name = 'x' ORDER BY ALL"
    )
    means = "SELECT shop, cluster, sum(x * w) / sum(w) FROM t GROUP BY ALL ORDER BY ALL"
    np.testing.assert_allclose(con.sql(sql).fetchall(), con.sql(means).fetchall())
    scores = con.sql("SELECT value FROM cluster_quality('t') WHERE shop = 1").fetchall()
    dbclust.kmeans(
        con, "t", 3, filter="shop = 1", exclude=["shop"], row_weight="w", label_column="one"
    )
    assert [value for (value,) in scores] == pytest.approx(
        list(quality(con, "t", label_column="one").values())
    )
    with pytest.raises(dbclust.DbclustError, match="group_by"):
        dbclust.cluster_compare(con, "t", "cluster", "one")
    flows = "cluster_compare('t', 'cluster', 'one', group_by := ['shop'])"
    sql = f"SELECT DISTINCT shop, change FROM {flows}"
    assert sorted(con.sql(sql).fetchall()) == [(0, "unlabelled"), (1, "kept")]


def test_distributions_count_every_row_in_round_bins():
    random = np.random.default_rng(0)
    age, spend = random.uniform(18, 80, 900), np.round(random.lognormal(3, 2, 900), 2)
    table = pa.table({"age": np.where(np.arange(900) % 10, age, None).tolist(), "spend": spend})
    result = dbclust.kmeans(None, table, 2)
    labelled = from_fit(result.clustering.fits[()], result.model)
    ages, spends = (distribution(labelled, name) for name in table.column_names)
    assert ages.bins[:2] + ages.bins[-1:] == ["under 20", "20 to 30", "missing"]
    assert ages.overall[-1] == pytest.approx(0.1)
    assert spends.overall.max() < 0.2
    first = float(spends.bins[0].removeprefix("under "))
    assert spends.shares[:, 0] == pytest.approx(
        [(spend[result.labels == at] < first).mean() for at in (0, 1)]
    )
    assert ages.shares.sum(axis=1) == pytest.approx(1)
