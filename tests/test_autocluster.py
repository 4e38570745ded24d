"""autocluster, through SQL and Python."""

import numpy as np
import pyarrow as pa
import pytest
from samples import ari, column, create, same_partition, segments
from sklearn.datasets import load_iris, make_circles, make_moons

import dbclust
from benchmarks import generated

NO_STRUCTURE = "no real cluster structure"


def fit(columns, /, k=None, **options):
    table = pa.table({name: values for name, values in columns.items() if name != "class"})
    return dbclust.autocluster(None, table, k, **options)


def numbered(points):
    return {f"x{at}": values.copy() for at, values in enumerate(points.T)}


def moons():
    points, truth = make_moons(600, noise=0.06, random_state=0)
    return numbered(points), truth


def test_call_finds_segments_and_says_why(con):
    columns, truth = segments()
    create(con, "t", columns)
    summary = con.sql("CALL autocluster('t')").to_arrow_table()
    assert same_partition(column(con, "t"), truth)
    notes = summary["notes"][0].as_py()
    assert "chose k = 3" in notes
    assert "latent-class mixture" in notes
    assert NO_STRUCTURE not in notes


def test_confidence_is_low_where_labels_are_wrong(con):
    random = np.random.default_rng(0)
    truth = random.integers(0, 2, 1500)
    create(con, "t", numbered(random.normal(size=(1500, 3)) + 2 * truth[:, None]))
    found = con.sql("FROM autocluster_labels('t', 2)").to_arrow_table()
    confidence, agrees = found["confidence"].to_numpy(), found["cluster"].to_numpy() == truth
    is_right = agrees == (agrees.mean() > 0.5)
    assert ((confidence >= 0.5) & (confidence <= 1)).all()
    assert confidence[~is_right].mean() < confidence[is_right].mean() - 0.1


@pytest.mark.parametrize("kind", generated.BUSINESS)
def test_business_tables(kind):
    columns = generated.business(kind, 100)
    result = fit(columns, columns["class"].max() + 1 if kind == "all" else None)
    assert ari(result.labels, columns["class"]) > 0.9
    assert NO_STRUCTURE not in result.notes


def test_iris():
    points, truth = load_iris(return_X_y=True)
    assert ari(fit(numbered(points), 3).labels, truth) > 0.85


@pytest.mark.parametrize("k", [None, 2])
@pytest.mark.parametrize("make", [make_moons, make_circles])
def test_curved_shapes(make, k):
    extra = {"factor": 0.5} if make is make_circles else {}
    points, truth = make(800, noise=0.05, random_state=0, **extra)
    result = fit(numbered(points), k)
    assert ari(result.labels, truth) > 0.99
    assert "near neighbours" in result.notes
    assert result.per_row["confidence"].to_numpy().mean() > 0.95


def test_filled_gaps_do_not_draw_shapes():
    columns = generated.blobs("round", 0)
    random = np.random.default_rng(0)
    for name in sorted(columns.keys() - {"class"}):
        columns[name][random.random(1500) < 0.1] = np.nan
    assert ari(fit(columns, columns["class"].max() + 1).labels, columns["class"]) > 0.95


@pytest.mark.parametrize("kind", generated.NOISE)
def test_one_cloud_has_no_structure(kind):
    assert NO_STRUCTURE in fit(generated.noise(kind, 100)).notes


@pytest.mark.parametrize("options", [{"k": 4}, {"sample": 300}, {}])
def test_a_large_uniform_table_has_no_structure(options):
    points = np.random.default_rng(0).random((20_000, 3))
    assert NO_STRUCTURE in fit(numbered(points), **options).notes


def test_too_large_a_k_is_not_blamed_on_the_table():
    assert NO_STRUCTURE not in fit(segments(90)[0], 40).notes


@pytest.mark.parametrize("seed", range(6))
def test_chance_gaps_in_a_small_square_are_no_structure(seed):
    assert NO_STRUCTURE in fit(generated.noise("uniform_2", 3 * seed)).notes


def test_one_amount_in_two_units_has_no_structure():
    amounts = np.random.default_rng(1).normal(size=500)
    assert NO_STRUCTURE in fit({"metres": amounts, "feet": amounts * 3.28}).notes


def test_signal_names_copies_and_noise(con):
    columns = generated.business("plain", 0)
    random = np.random.default_rng(0)
    city = random.integers(0, 8, 1500)
    del columns["class"]
    extra = {"city": city.astype(str), "region": (city // 3).astype(str), "x": random.random(1500)}
    create(con, "t", columns | extra)
    sql = "FROM autocluster_signal('t', categorical := ['city', 'region'])"
    findings = dict(con.sql(sql).fetchall())
    assert [findings[name] for name in ("n0", "region", "x")] == ["signal", "copy", "noise"]


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize("favoured", [0, 1])
def test_weights_choose_between_two_groupings(favoured, as_text):
    random = np.random.default_rng(0)
    groupings = random.integers(0, 2, (2, 800))
    columns = {}
    for at in range(8):
        values = 4 * groupings[at % 2] + random.normal(size=800)
        columns[f"x{at}"] = np.where(values > 2, "high", "low") if as_text else values
    weights = {f"x{at}": 3 for at in range(favoured, 8, 2)}
    assert ari(fit(columns, 2, weights=weights).labels, groupings[favoured]) > 0.95


ODD_TABLES = {
    "two rows": lambda random: {"x": [1.5, 7.0], "y": ["a", "b"]},
    "one number": lambda random: {"x": random.normal(size=40)},
    "one flag": lambda random: {"x": random.random(40) < 0.5},
    "only text": lambda random: {name: random.choice(list("abc"), 60) for name in "xyz"},
    "rare levels": lambda random: {"x": [f"v{at % 300}" for at in range(3000)]},
    "nearly constant": lambda random: {"x": np.r_[np.zeros(5000), 1.0, 2.0]},
    "wild": lambda random: {"x": np.r_[random.random(30), 1e300, -1e300], "y": random.random(32)},
    "repeated": lambda random: numbered(random.normal(size=(60, 2)).repeat(50, axis=0)),
}


@pytest.mark.parametrize("name", ODD_TABLES)
def test_any_k_gives_that_many_clusters(name):
    columns = ODD_TABLES[name](np.random.default_rng(0))
    distinct = len(set(zip(*columns.values(), strict=True)))
    for k in None, *sorted({1, 2, min(5, distinct), distinct // 2, distinct}):
        result = fit(columns, k, columns=list(columns))
        assert len(set(result.labels)) == result.k == (k or result.k)
        confidence = result.per_row["confidence"].to_numpy()
        assert ((confidence > 0) & (confidence <= 1)).all()


def test_a_wide_table_keeps_the_columns_that_matter():
    random = np.random.default_rng(0)
    truth = random.integers(0, 3, 400)
    points = random.normal(size=(400, 500))
    points[:, :20] += 2.5 * random.normal(size=(3, 20))[truth]
    result = fit(numbered(points), 3)
    assert same_partition(result.labels, truth)
    assert "very wide" in result.notes


def test_thousands_of_levels_do_not_hide_segments():
    columns, truth = segments(9000)
    shops = [f"shop {at}" for at in np.random.default_rng(0).integers(0, 3000, 9000)]
    result = fit(columns | {"shop": shops}, columns=[*columns, "shop"], robust=False)
    assert same_partition(result.labels, truth)


@pytest.mark.parametrize(("make", "k"), [(segments, None), (moons, None), (segments, 150)])
def test_a_rows_label_is_its_own(con, make, k):
    """In any batch, in a stored model, and with a level that the fit never saw."""
    create(con, "t", make()[0])
    result = dbclust.autocluster(con, "t", k, model="m")
    predicted = dbclust.cluster_predict(con, "m", "t")["cluster"].to_numpy()
    assert np.array_equal(predicted, result.labels)

    fitted = result.clustering.fitted
    numbers, codes = fitted.rows.numbers + 0.01, fitted.rows.codes.copy()
    codes[::3] = -1
    whole = fitted.assign(numbers, codes)
    for part in slice(0), slice(5, 6), slice(100, 133):
        found = fitted.assign(numbers[part], codes[part])
        assert np.array_equal(found.labels, whole.labels[part])
        assert np.array_equal(found.extras["confidence"], whole.extras["confidence"][part])


def test_order_and_threads_do_not_matter(con):
    columns = generated.business("all", 0, rows=3000)
    del columns["class"]
    order = np.random.default_rng(0).permutation(3000)
    create(con, "t", columns)
    create(con, "u", {name: pa.array(columns[name]).take(order) for name in reversed(columns)})
    con.execute("SET threads = 1")
    first = dbclust.autocluster(con, "t", write=False).labels
    con.execute("SET threads = 4")
    assert np.array_equal(dbclust.autocluster(con, "u", write=False).labels, first[order])
