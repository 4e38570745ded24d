"""Models that earlier releases stored; tests/fixtures/make.py writes a folder for each format."""

import json
import shutil
from pathlib import Path

import pytest

import dbclust

FIXTURES = Path(__file__).parent / "fixtures"
FOLDERS = sorted(FIXTURES.glob("format_*"))


def labels_in(folder):
    return json.loads((folder / "labels.json").read_text())


def predicted(con, folder, name):
    return dbclust.cluster_predict(con, name, folder / "rows.parquet")


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        pytest.param(folder, name, id=f"{folder.name}-{name}")
        for folder in FOLDERS
        for name in labels_in(folder)
    ],
)
def test_a_released_file_still_gives_its_labels(con, folder, name):
    dbclust.cluster_import(con, folder / f"{name}.dbclust")
    assert predicted(con, folder, name)["cluster"].to_pylist() == labels_in(folder)[name]
    assert not any(dbclust.cluster_drift(con, name, folder / "rows.parquet")["drifted"].to_pylist())


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_released_tables_still_open_read_only(con, folder):
    con.execute(f"ATTACH '{folder / 'models.duckdb'}' AS stored (READ_ONLY)")
    found = predicted(con, folder, "dpcm")
    assert found["cluster"].to_pylist() == labels_in(folder)["dpcm"]
    assert "first" in found["cluster_name"].to_pylist()


@pytest.mark.parametrize("drops_first", [False, True])
def test_a_new_model_joins_tables_of_format_1(tmp_path, drops_first):
    folder = FIXTURES / "format_1"
    database = shutil.copy(folder / "models.duckdb", tmp_path)
    with dbclust.connect(database) as con:
        con.execute(f"CREATE TABLE fresh AS FROM '{folder / 'rows.parquet'}'")
        con.execute("BEGIN")
        if drops_first:
            dbclust.cluster_drop(con, "dpcm")
        labels = dbclust.kmeans(con, "fresh", 3, model="new").labels
        con.execute("COMMIT")
    with dbclust.connect(database) as con:
        versions = dict(con.sql("SELECT model, format_version FROM cluster_models()").fetchall())
        assert versions["new"] == 2
        assert predicted(con, folder, "new")["cluster"].to_pylist() == labels.tolist()
        if not drops_first:
            assert versions["dpcm"] == 1
            before = predicted(con, folder, "dpcm")
            assert before["cluster"].to_pylist() == labels_in(folder)["dpcm"]
            named = dbclust.cluster_name(con, "dpcm", {1: "second"})
            assert named["name"].to_pylist()[:2] == ["first", "second"]
            assert predicted(con, folder, "dpcm")["distance"] == before["distance"]
