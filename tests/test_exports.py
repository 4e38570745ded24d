"""What a model's file holds of its table."""

import duckdb
import numpy as np
import pytest
from samples import create, segments

import dbclust
from dbclust.methods import METHODS


def contents(con, path):
    return str(con.execute("FROM read_parquet(?)", [str(path)]).fetchall())


@pytest.mark.parametrize("method", METHODS)
def test_a_file_grows_with_the_rows_only_if_asked(con, tmp_path, method):
    create(con, "t", segments(3_000)[0])
    labels = getattr(dbclust, method)(con, "t", 3, model="m").labels
    path = tmp_path / "m.dbclust"
    try:
        dbclust.cluster_export(con, "m", path)
        [(arrays,)] = con.execute("SELECT arrays FROM read_parquet(?)", [str(path)]).fetchall()
        assert max(max(each["shape"], default=0) for each in arrays) < 1_000
    except dbclust.DbclustError as error:
        assert "with_rows := true" in str(error)  # noqa: PT017
        dbclust.cluster_export(con, "m", path, with_rows=True)
    dbclust.cluster_import(con, path, model="copy")
    assert np.array_equal(dbclust.cluster_predict(con, "copy", "t")["cluster"], labels)


def test_a_model_that_needs_its_rows_leaves_only_with_them(con, customers, tmp_path):
    con.sql("CALL dpcm('customers', 3, robust := false, model := 'm')")
    with pytest.raises(duckdb.Error, match="with_rows := true"):
        con.sql(f"CALL cluster_export('m', '{tmp_path}/m')")
    assert not list(tmp_path.iterdir())
    con.sql(f"CALL cluster_export('m', '{tmp_path}/m', with_rows := true)")
    con.sql(f"CALL cluster_import('{tmp_path}/m', model := 'copy')")
    assert len(con.sql("CALL cluster_recut('copy', k := 4, replace_model := true)")) == 4


def test_a_model_without_rows_says_why_it_cannot_be_recut(con, customers, tmp_path):
    dbclust.dpcm(con, "customers", 3, model="m")
    dbclust.cluster_export(con, "m", tmp_path / "m")
    dbclust.cluster_import(con, tmp_path / "m", model="copy")
    with pytest.raises(dbclust.DbclustError, match="without its rows"):
        dbclust.cluster_recut(con, "copy", k=2, new_model="two")


@pytest.mark.parametrize("method", ["kmeans", "dpcm"])
def test_a_file_holds_no_filter_folder_or_level_of_one_row(con, customers, tmp_path, method):
    con.execute("UPDATE customers SET plan = 'Ada Lovelace' WHERE id = 5")
    folder = tmp_path / "hidden folder"
    folder.mkdir()
    con.execute(f"COPY customers TO '{folder}/rows.parquet'")
    found = getattr(dbclust, method)(
        con, folder / "rows.parquet", 3, filter="plan <> 'a secret'", write=False
    )
    found.export(tmp_path / "m")
    found.export(tmp_path / "whole", with_rows=True)
    for text in ("lovelace", "a secret", "hidden folder"):
        assert text not in contents(con, tmp_path / "m").lower()
        assert text in contents(con, tmp_path / "whole").lower()
    dbclust.cluster_import(con, tmp_path / "m", model="m")
    assert np.array_equal(dbclust.cluster_predict(con, "m", "customers")["cluster"], found.labels)


@pytest.mark.parametrize("method", ["kmeans", "fuzzy_cmeans", "autocluster"])
def test_levels_that_a_sample_saw_once_change_no_label_on_the_way_out(con, tmp_path, method):
    random = np.random.default_rng(0)
    town = random.integers(300, size=4_000)
    x = town % 2 + random.normal(0, 0.6, 4_000)
    create(con, "t", {"x": x, "town": [f"town {each}" for each in town]})
    labels = getattr(dbclust, method)(con, "t", 4, sample=400, model="m").labels
    dbclust.cluster_export(con, "m", tmp_path / "m")
    dbclust.cluster_import(con, tmp_path / "m", model="copy")
    for name in ("m", "copy"):
        assert np.array_equal(dbclust.cluster_predict(con, name, "t")["cluster"], labels)
