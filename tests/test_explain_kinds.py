"""Orders, cycles, places, tags and vectors, each as one column in the user's terms."""

import numpy as np
import pyarrow as pa
import pytest
from samples import create
from test_explain_profile import cells, quality
from test_explain_rules import assert_exact, assert_partition

import dbclust

ROWS = 450
GROUP = np.arange(ROWS) % 3


def noise(seed=0):
    return np.random.default_rng(seed).uniform(-1, 1, ROWS)


def fit(con, columns, **options):
    """Clusters that are the groups, and that are known by their group's number."""
    create(con, "t", columns | {"other": noise(9), "group": GROUP})
    weights = {"other": 0.01}
    labels = dbclust.kmeans(
        con, "t", 3, exclude=["group"], align_to="group", weights=weights, **options
    ).labels
    assert (labels == GROUP).all()


def assert_leads(con, name, role):
    found = dbclust.cluster_profile(con, "t").to_pylist()
    assert [row["column_name"] for row in found] == [name, "other"] * 3
    assert min(row["importance"] for row in found[::2]) > 0.9
    assert {each[0] for each in dbclust.cluster_reasons(con, "t")["reasons"].to_pylist()} == {name}
    assert quality(con, "t")["stability"] == 1
    roles = con.sql("SELECT column_name, role FROM cluster_columns('t', model := 'm')").fetchall()
    assert (name, role) in roles
    return found[::2]


def test_ordered_levels(con):
    order = ["XS", "S", "a", "b", "c", "M", "L", "d", "e", "f", "XL", "XXL"]
    sizes = np.array(order)[5 * GROUP + (noise() > 0.2)]
    fit(con, {"size": sizes}, ordinal={"size": order}, model="m")
    found = assert_leads(con, "size", "ordinal")
    assert [(row["typical"], row["mean"]) for row in found] == [
        ("XS", None),
        ("M", None),
        ("XL", None),
    ]
    assert (found[0]["direction"], found[2]["direction"]) == ("lower", "higher")
    rule = assert_exact(con)[1]["rule"]
    assert rule.startswith("size IN (")
    assert "'M', 'L'" in rule
    leaves = dbclust.cluster_tree(con, "t").to_pylist()
    assert_partition(con, leaves, f"(SELECT unnest({[*order, 'new', 'xs ']}) AS size)")


@pytest.mark.parametrize("kind", ["hours", "unwrapped", "times"])
def test_a_range_of_hours_wraps_past_midnight(con, kind):
    hours = 8 * GROUP + 2 * noise()
    times = pa.array((hours % 24 * 3600e6).astype(np.int64), pa.time64("us"))
    values = {"hours": hours % 24, "unwrapped": hours, "times": times}[kind]
    fit(con, {"hour": values}, cyclic=None if kind == "times" else {"hour": 24}, model="m")
    found = assert_leads(con, "hour", "cyclic")
    assert found[0]["statistic"] == "centre"
    assert found[0]["typical"].startswith(("23", "0"))
    night = assert_exact(con)[0]
    if kind == "hours":
        assert night["rule"] == "(hour >= 20 OR hour < 4)"
        assert night["wording"] == "hour is from 20 to under 4"
    if kind == "times":
        assert night["rule"] == "(hour >= TIME '20:00:00' OR hour < TIME '04:00:00')"


def test_a_box_on_the_map_crosses_the_date_line(con):
    north = np.array([-17, -17, 48])[GROUP] + noise(1)
    east = (np.array([180, 30, 30])[GROUP] + 3 * noise(2) + 180) % 360 - 180
    fit(con, {"lat": north, "lon": east}, geo=["lat", "lon"], model="m")
    found = assert_leads(con, "lat, lon", "geo")
    assert [round(abs(float(each))) for each in found[0]["typical"].split(",")] == [17, 180]
    fiji, inland, _ = assert_exact(con)
    assert " OR " in fiji["rule"]
    assert {"lat", "lon"} <= set(inland["rule"].split())
    assert dbclust.cluster_rules(con, "t", most_columns=1)["precision"].to_pylist() == [1] * 3
    assert {name for _, name in cells(con, "t", exclude=["lon"])} == {"lat", "other"}


def test_tags_that_a_row_holds(con):
    random = np.random.default_rng(0)
    pools = [
        ["Jazz", "jazz ", "blues", "soul"],
        ["rock", "punk", "o'metal"],
        ["pop", "dance", "disco"],
    ]
    tags = [
        [*random.choice(pools[group], len(pools[group]) - 1, False), "music"] for group in GROUP
    ]
    fit(con, {"genres": tags}, model="m")
    found = assert_leads(con, "genres", "tags")
    assert found[0]["level"].lower() == "jazz"
    assert found[0]["level_share"] == 1
    assert assert_exact(con)[0]["rule"] == "list_has_any(genres, ['Jazz', 'jazz '])"
    leaves = dbclust.cluster_tree(con, "t").to_pylist()
    odd = "[[], [NULL], ['new'], ['pop', 'rock', NULL, 'Jazz']]"
    assert_partition(con, leaves, f"(SELECT unnest({odd}) AS genres)")


def test_a_vector_counts_once_and_gives_no_rule(con):
    random = np.random.default_rng(0)
    vectors = random.normal(size=(3, 48))[GROUP] + random.normal(0, 0.3, (ROWS, 48))
    fit(con, {"embedding": vectors.tolist()}, model="m")
    assert_leads(con, "embedding", "vector")
    assert not any(
        "embedding" in rule for rule in dbclust.cluster_rules(con, "t")["rule"].to_pylist()
    )
    assert dbclust.cluster_tree(con, "t", columns=["embedding"])["rule"].to_pylist() == ["true"]
    create(con, "u", {"embedding": random.normal(size=(ROWS, 48)).tolist(), "cluster": GROUP})
    assert max(row["importance"] for row in cells(con, "u").values()) < 0.15
