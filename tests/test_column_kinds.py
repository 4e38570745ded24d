"""Orders, cycles, places, logarithms, tags and vectors."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from samples import column, create, same_partition

import dbclust
from dbclust.core.components import principal_components

TRUTH = np.arange(300) % 3


def distances(con, table, **options):
    """Euclidean, from the first row."""
    found = dbclust.cluster_distances(con, table, from_rows=[0], **options)
    return -np.log1p(-np.array(found["distance"]))


def centres(result, name):
    return [dict(centre)[name] for centre in result.summary["centre"].to_pylist()]


def roles(con, source, **options):
    found = dbclust.cluster_columns(con, source, **options).to_pylist()
    return {row["column_name"]: (row["role"], row["reason"]) for row in found}


@pytest.fixture
def kinds(con):
    """The table `t`, each of whose features alone shows `TRUTH`; returns their options."""
    random = np.random.default_rng(0)
    noise = random.normal(size=(4, 300))
    hours = (8 * TRUTH + noise[0] / 2) % 24
    columns = {
        "size": np.array(["S", "M", "L"])[TRUTH],
        "hour": hours,
        "lat": np.array([-17, -17, -20])[TRUTH] + noise[1] / 10,
        "lon": (np.array([180, 177, -178])[TRUTH] + noise[2] / 10 + 180) % 360 - 180,
        "spend": 10.0 ** (2 * TRUTH + noise[3] / 5),
        "tags": [[f"{'abc'[at]}{i}" for i in random.choice(5, 3, False)] for at in TRUTH],
        "vector": list(
            (random.normal(size=(3, 48))[TRUTH] + random.normal(0, 0.3, (300, 48)))
            * random.lognormal(0, 2, (300, 1))
        ),
    }
    create(con, "t", columns)
    con.execute("ALTER TABLE t ALTER vector TYPE FLOAT[48]")
    return {"ordinal": {"size": ["S", "M", "L"]}, "cyclic": {"hour": 24}, "geo": ["lat", "lon"]}


@pytest.mark.parametrize("names", ["size", "hour", "lat lon", "spend", "tags", "vector"])
def test_each_kind_alone_shows_its_groups(con, kinds, names):
    found = dbclust.kmeans(con, "t", 3, columns=names.split(), scale="log", model="m", **kinds)
    assert same_partition(found.labels, TRUTH)
    assert np.array_equal(column(con, "cluster_predict('m', 't')"), found.labels)


@pytest.mark.parametrize("sample", [None, 120])
def test_a_stored_model_of_every_kind_labels_as_the_fit_did(con, kinds, sample, tmp_path):
    for at, name in enumerate(["size", "hour", "lat", "tags", "vector"]):
        con.execute(f"UPDATE t SET {name} = NULL WHERE rowid % 50 = {at}")
    fitted = dbclust.kmeans(con, "t", 7, model="m", sample=sample, **kinds)
    assert np.array_equal(column(con, "cluster_predict('m', 't')"), fitted.labels)
    con.execute(f"COPY (SELECT * EXCLUDE cluster FROM t) TO '{tmp_path / 't.csv'}'")
    assert np.array_equal(
        column(con, f"cluster_predict('m', '{tmp_path / 't.csv'}')"), fitted.labels
    )
    skipping = dbclust.kmeans_labels(con, "t", 3, missing="skip", **kinds)
    assert skipping["cluster"].null_count == 30


def test_row_order_changes_nothing(con, kinds):
    con.execute("CREATE TABLE u AS FROM t ORDER BY rowid DESC")
    first, second = (dbclust.kmeans(con, name, 9, sample=200, **kinds) for name in "tu")
    assert np.array_equal(first.labels, second.labels[::-1])
    assert first.summary["centre"] == second.summary["centre"]


def test_centres_speak_in_the_users_terms(con, kinds):
    found = dbclust.kmeans(con, "t", 3, **kinds)
    centre = dict(found.summary["centre"][found.labels[0]].as_py())
    assert centre["size"] == "S"
    assert min(float(centre["hour"]), 24 - float(centre["hour"])) < 0.2
    assert float(centre["lat"]) == pytest.approx(-17, abs=0.05)
    assert abs(float(centre["lon"])) == pytest.approx(180, abs=0.05)
    assert sorted(centre["tags"].split(", ")) == [f"a{i}" for i in range(5)]


def test_levels_lie_in_their_order_however_it_is_given(con):
    sizes, order = ["M", "XL", "S", "L"], ["S", "M", "L", "XL"]
    con.execute(f"CREATE TABLE t AS SELECT unnest({sizes})::ENUM{tuple(order)} AS size")
    for table, options in [
        (pa.table({"size": ["M", " xl", "S", "l"]}), {"ordinal": {"size": order}}),
        (pa.table({"size": [30.0, 0.5, 20, 10]}), {"ordinal": {"size": [20, 30, 10, 0.5]}}),
        ("t", {"numerical": ["size"]}),
        (pd.DataFrame({"size": pd.Categorical(sizes, order, ordered=True)}), {}),
    ]:
        np.testing.assert_allclose(distances(con, table, **options), np.array([0, 2, 1, 1]) / 3)


def test_times_wrap_unless_named_numerical(con):
    con.execute("CREATE TABLE t AS SELECT unnest(['23:00', '01:00', '21:00', '11:00'])::TIME AS t")
    np.testing.assert_allclose(distances(con, "t"), np.sin(np.array([0, 2, 2, 12]) * np.pi / 24))
    np.testing.assert_allclose(distances(con, "t", numerical=["t"]), np.array([0, 22, 2, 12]) / 22)
    found = dbclust.kmeans(con, "t", 2, filter="t <> '21:00'")
    assert centres(found, "t") == ["00:00:00", "11:00:00"]


def test_months_are_described_from_one_to_twelve(con):
    found = dbclust.kmeans(con, pa.table({"month": [11, 12, 1, 6]}), 2, cyclic={"month": 12})
    assert centres(found, "month") == ["12", "6"]


@pytest.mark.parametrize("degrees", [0.001, 0.1, 25])
def test_places_keep_true_distances_and_fill_their_range(con, degrees):
    offsets = np.random.default_rng(0).uniform(-degrees, degrees, (2, 40))
    lat, lon = 60 + offsets[0], (offsets[1] + 360) % 360 - 180
    north, east = np.radians([lat, lon])
    haversine = np.sin((north[:, None] - north) / 2) ** 2
    haversine += np.outer(np.cos(north), np.cos(north)) * np.sin((east[:, None] - east) / 2) ** 2
    chords = np.sqrt(haversine)
    found = distances(con, pa.table({"a": lat, "b": lon}), geo=["a", "b"], weights={"b": 2})
    ratios = found[1:] / chords[0, 1:] * chords.max()
    np.testing.assert_allclose(ratios, ratios[0], rtol=1e-6)
    assert ratios[0] == pytest.approx(2, rel=0.1)


def test_a_few_far_places_do_not_shrink_a_city(con):
    noise = np.random.default_rng(0).normal(0, 0.003, (2, 300))
    lat, lon = 48.8 + TRUTH * 0.05 + noise[0], 2.3 + noise[1]
    lat[:2] = lon[:2] = 0
    table = pa.table({"lat": lat, "lon": lon, "other": noise[0][::-1]})
    found = dbclust.dpcm(con, table, 3, geo=["lat", "lon"])
    assert same_partition(found.labels[2:], TRUTH[2:])
    assert found.model.encoding.clipped == ["lat, lon"]


def test_the_log_scale_takes_zeros_and_negatives_in_any_unit(con):
    x = np.array([0, -100, -1, 1, 100, 1e4, 1e6, 1e8])
    found = distances(con, pa.table({"x": x}), scale="log")
    np.testing.assert_allclose(found, distances(con, pa.table({"x": x / 100}), scale="log"))
    assert found[1] == pytest.approx(found[4])
    assert found[7] - found[6] == pytest.approx(found[6] - found[5], rel=0.01)
    assert np.std(found * np.sign(x)) == pytest.approx(1)
    described = centres(dbclust.kmeans(con, pa.table({"x": x}), 8, scale="log"), "x")
    assert sorted(map(float, described)) == sorted(x)


def test_vectors_are_compared_by_direction(con):
    vectors = np.random.default_rng(0).normal(size=(30, 6))
    units = vectors / np.linalg.norm(vectors, axis=1)[:, None]
    found = distances(con, pa.table({"v": list(vectors)}), scale="none")
    np.testing.assert_allclose(found, np.linalg.norm(units - units[0], axis=1), atol=1e-12)


def test_tags_are_a_set_in_any_spelling(con):
    tags = [["a", "b"], ["B ", "a", "a", None, ""], ["a", "c"], ["c", "d"], ["d"], [], None]
    found = distances(con, pa.table({"tags": tags}))
    assert found[1] == 0 < found[2] < found[3]
    assert found[5] != found[6]


def test_rare_tags_neither_hide_groups_nor_enter_the_model(con):
    random = np.random.default_rng(0)
    tags = [
        [f"{at}/{i}" for i in random.choice(30, 4)] + [f"rare{i}" for i in random.choice(10**6, 8)]
        for at in np.tile(TRUTH, 4)
    ]
    create(con, "t", {"tags": tags})
    assert same_partition(dbclust.kmeans(con, "t", 3, model="m").labels, np.tile(TRUTH, 4))
    assert len(column(con, "dbclust_models.levels", "key")) < 200


@pytest.mark.parametrize("lists", ["[]::TEXT[]", "NULL::TEXT[]", "NULL::FLOAT[3]", "[1.0, 2]"])
def test_lists_that_say_nothing_do_no_harm(con, lists):
    con.execute(f"CREATE TABLE t AS SELECT i % 3 AS x, {lists} AS l FROM range(300) AS r(i)")
    assert roles(con, "t")["l"][0] == "skipped"
    found = dbclust.kmeans(con, "t", 3, columns=["x", "l"], model="m")
    assert same_partition(found.labels, TRUTH)
    assert np.array_equal(column(con, "cluster_predict('m', 't')"), found.labels)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("size = 'XXL'", "'size' holds 'XXL'"),
        ("lat = 200", "'lat' holds 200, but a latitude"),
        ("lon = -500", "'lon' holds -500, but a longitude"),
        ("vector = [1.5, 2]", r"'vector' holds \[1.5, 2\], of length 2, but .* 48"),
    ],
)
def test_a_value_that_cannot_be_is_named(con, kinds, change, message):
    dbclust.kmeans(con, "t", 3, model="m", **kinds)
    con.execute(f"ALTER TABLE t ALTER vector TYPE DOUBLE[]; UPDATE t SET {change} WHERE rowid = 7")
    with pytest.raises(dbclust.DbclustError, match=message):
        dbclust.kmeans(con, "t", 3, **kinds)
    with pytest.raises(dbclust.DbclustError, match=message):
        dbclust.cluster_predict(con, "m", "t")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"geo": ["lat"]}, "two columns"),
        ({"exclude": ["lon"]}, "one of them is left out"),
        ({"weights": {"lat": 2, "lon": 3}}, "one weight"),
        ({"categorical": ["hour"]}, "both `categorical` and `cyclic`"),
        ({"ordinal": {"size": ["S", "M", "L", "M"]}}, "'M' twice"),
        ({"cyclic": {"tags": 2}}, "'tags' is VARCHAR"),
    ],
)
def test_options_that_contradict_are_refused(con, kinds, options, message):
    with pytest.raises(dbclust.DbclustError, match=message):
        dbclust.kmeans(con, "t", 3, **kinds | options)


def test_whole_numbers_named_like_codes_are_categories(con):
    few, many = np.arange(60) % 7 + 10_001, np.arange(60) ** 2
    codes = ["zip", "Region", "productType", "type_of_meal", "store_no", "status_code"]
    measures = ["sales_by_region", "n_type", "lines_of_code", "zip_population", "age"]
    columns = dict.fromkeys(codes + measures, few) | {"industry": many, "area_code": few / 2}
    table = pa.table(columns | {"postcode": few.astype(str), "county": few.astype(float)})
    found = {name for name, (role, _) in roles(con, table).items() if role == "categorical"}
    assert found == {*codes, "postcode", "county"}
    assert "code" in roles(con, table)["zip"][1]
    assert roles(con, table, numerical=["zip"])["zip"][0] == "numeric"


@pytest.mark.parametrize("scale", ["minmax", "standard", "rank", "log", "none"])
def test_gaps_are_marked_but_never_show(con, kinds, scale):
    con.execute("""
        ALTER TABLE t ADD x DOUBLE; UPDATE t SET x = if(rowid = 0, 1e12, rowid % 10);
        CREATE OR REPLACE TABLE t AS SELECT if(rowid <> 4, COLUMNS(* EXCLUDE vector), NULL),
            CASE WHEN rowid <> 4 THEN vector::FLOAT[] END AS vector
        FROM t
    """)
    encoding = dbclust.dpcm(con, "t", 2, scale=scale, exclude=["spend"], **kinds).model.encoding
    for top in (9, 9 * 10**12):
        found = dbclust.dpcm(con, pa.table({"x": [0, 0, top, 0, None]}), 2, scale=scale).model
        [number] = found.encoding.numbers
        assert number.text(float(number.unscaled(found.encoding.space.gap_marks[0]))) == "0"
    values = con.sql("FROM t").to_arrow_table()
    values = values.set_column(0, "size", pa.array(TRUTH * 1.0, mask=np.arange(300) == 4))
    numbers, _ = encoding.encode([values[each.name].combine_chunks() for each in encoding.readings])
    rows, columns = np.nonzero(numbers == encoding.space.gap_marks)
    assert set(rows) == {4}
    assert len(columns) == numbers.shape[1]


@pytest.mark.parametrize("width", [5, 600])
def test_principal_components_are_those_of_the_repeated_rows(width):
    random = np.random.default_rng(0)
    points = random.normal(size=(80, 3)) * [9, 5, 3] @ random.normal(size=(3, width))
    points += random.normal(0, 0.1, points.shape)
    counts = random.integers(1, 5, 80)
    repeated = np.repeat(points, counts, axis=0)
    _, singular, axes = np.linalg.svd(repeated - repeated.mean(axis=0), full_matrices=False)
    found = principal_components(points, counts, 3)
    np.testing.assert_allclose(found.variances, singular[:3] ** 2 / len(repeated))
    np.testing.assert_allclose(abs(axes[:3] @ found.axes), np.eye(3), atol=1e-8)
