"""Groups, gaps, tags and descriptions, where they meet."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from samples import create

import dbclust
from dbclust.core.session import Session
from dbclust.core.work import Work
from dbclust.models.store import ModelStore


@pytest.fixture
def shops(con):
    """`rating` varies in the north, is empty in the south, and is constant in the NULL region."""
    con.execute(
        """CREATE TABLE shops AS SELECT i AS id, ['north', 'süd', NULL][i % 3 + 1] AS region,
            i % 2 * 100 + i % 7 AS spend,
            CASE WHEN i >= 30 THEN [i % 2 * 4 + i % 5 / 10, NULL, 3][i % 3 + 1] END AS rating
        FROM range(300) AS numbers(i)"""
    )


@pytest.mark.parametrize(("columns", "labelled"), [(None, 290), (["spend", "rating"], 280)])
def test_a_gap_counts_only_in_a_column_that_the_group_uses(con, shops, columns, labelled):
    options = {"group_by": ["region"], "missing": "skip", "columns": columns}
    dbclust.kmeans(con, "shops", 2, model="m", **options)
    labels = con.execute("SELECT id, cluster FROM shops ORDER BY id").fetchall()
    assert sum(label is not None for _, label in labels) == labelled
    predicted = "SELECT id, cluster FROM cluster_predict('m', 'shops') ORDER BY id"
    assert con.execute(predicted).fetchall() == labels
    [(compiled,)] = con.execute("FROM cluster_sql('m', 'shops')").fetchall()
    assert con.execute(f"SELECT id, cluster FROM ({compiled}) ORDER BY id").fetchall() == labels
    assert con.execute("SELECT sum(size) FROM cluster_tree('shops')").fetchone() == (labelled,)
    assert not con.execute("FROM cluster_drift('m', 'shops') WHERE drifted").fetchall()


def test_prediction_tells_of_a_group_that_the_fit_never_saw(con, shops):
    dbclust.kmeans(con, "shops", 2, group_by=["region"], model="m")
    con.execute("UPDATE shops SET region = 'west' WHERE id < 5")
    with pytest.warns(UserWarning, match="5 rows in groups that the fit never saw: 'west'"):
        assert dbclust.cluster_predict(con, "m", "shops")["cluster"].null_count == 5


def test_an_export_holds_no_tag_of_a_single_row(con, tmp_path):
    tags = [["jazz", "soul"], ["rock", "punk"]] * 20 + [["jazz", "ann@example.org"]]
    create(con, "fans", {"tags": tags})
    dbclust.kmeans(con, "fans", 2, model="m")
    dbclust.cluster_export(con, "m", str(tmp_path / "m.dbclust"))
    exported = str(pq.read_table(tmp_path / "m.dbclust").to_pylist())
    assert "jazz" in exported
    assert "example.org" not in exported


def test_encodings_with_blocks_can_be_compared(con):
    create(con, "fans", {"tags": [["a", "b"], ["c"]] * 9, "hour": [1, 12, 13] * 6})
    for name, period in (("m", 24), ("same", 24), ("other", 20)):
        dbclust.kmeans(con, "fans", 2, cyclic={"hour": period}, model=name)
    with Work(1) as work:
        store = ModelStore(Session(con, work))
        one, same, other = (
            store.load(name).segmentations[()].encoding for name in ("m", "same", "other")
        )
    assert one == same != other


def descriptions(columns, **options):
    return set(
        dbclust.kmeans(None, pa.table(columns), 2, **options).summary["description"].to_pylist()
    )


def test_a_description_tells_each_fact_once_and_gives_a_shared_value():
    minutes = np.r_[np.linspace(1, 20, 60), np.linspace(80, 99, 40)]
    columns = {"minutes": minutes, "charge": minutes * 0.17, "is_member": (minutes > 50) * 1}
    assert descriptions(columns) == {"low charge, is_member 0", "high charge, is_member 1"}


def test_a_description_gives_a_place_by_the_compass():
    columns = {"lat": [-33.9, 40.7] * 9, "lon": [151.2, -74.0] * 9}
    assert descriptions(columns, geo=["lat", "lon"]) == {
        "near 33.90S 151.20E",
        "near 40.70N 74.00W",
    }


def test_the_id_of_a_vanished_segment_never_returns(con):
    def month(places, **options):
        table = {"x": np.repeat(places, [50, 40, 30]) + np.linspace(0, 1, 120)}
        found = dbclust.kmeans(con, pa.table(table), 3, model="m", replace_model=True, **options)
        return found.labels[[0, 50, 90]].tolist()

    assert month([0, 100, 200]) == [0, 1, 2]
    assert month([400, 100, 200], align_to="m") == [3, 1, 2]
    assert month([-300, 100, 200], align_to="m") == [4, 1, 2]


def test_descriptions_that_differ_only_in_order_give_values():
    noise = np.random.default_rng(0).normal(size=(2, 600))
    centres = np.repeat([[0, 0], [100, 140], [140, 100]], [500, 50, 50], axis=0).T
    columns = dict(zip("ab", centres + noise, strict=True))
    texts = dbclust.kmeans(None, pa.table(columns), 3).summary["description"].to_pylist()
    assert len({frozenset(text.split(", ")) for text in texts}) == 3


def test_a_cluster_without_tags_is_not_given_the_tags_of_others():
    tags = [["jazz", "soul"], ["rock"], None] * 20
    texts = dbclust.kmeans(None, pa.table({"tags": tags}), 3).summary["description"].to_pylist()
    assert set(texts) == {"tags jazz + soul", "tags rock", "tags missing"}


def test_clusters_of_vectors_alone_have_distinct_descriptions():
    assert descriptions({"v": [[1.0, 0.0], [0.0, 2.0]] * 9}) == {"v like [1, 0]", "v like [0, 1]"}


def test_a_report_has_room_for_a_group_of_one_row(con, shops, tmp_path):
    con.execute("UPDATE shops SET region = 'lone' WHERE id = 40")
    con.execute("CREATE OR REPLACE TABLE shops AS SELECT *, ['tag ' || id % 4] AS tags FROM shops")
    dbclust.kmeans(con, "shops", 2, group_by=["region"])
    dbclust.cluster_report(con, "shops", str(tmp_path / "page.html"), outcomes=["spend"])
    assert "lone" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_tags_that_no_two_rows_share_describe_nothing():
    columns = {"x": [*range(20), *range(100, 120)], "tags": [[f"tag {at}"] for at in range(40)]}
    assert descriptions(columns) == {"low x", "high x"}


def test_an_explanation_says_that_the_model_needs_a_column(con, shops):
    dbclust.kmeans(con, "shops", 2, model="m")
    con.execute("ALTER TABLE shops DROP spend")
    with pytest.raises(dbclust.DbclustError, match="no column 'spend', which the model"):
        dbclust.cluster_profile(con, "shops", model="m")


def test_tags_whose_hashes_collide_are_not_taken_for_a_constant():
    assert len(descriptions({"tags": [["product0_colour2"], ["product9_colour9"]] * 9})) == 2
