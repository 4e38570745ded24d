import numpy as np
import pyarrow as pa
import pytest
from samples import ari, column, create

import dbclust

PLANTED = ["x03", "x10", "x17"]


def planted(names=PLANTED, width=20, rows=1200):
    """Four clusters in the named columns. The rest is uniform, normal or skewed noise."""
    random, classes = np.random.default_rng(0), np.arange(rows) % 4
    noises = [random.uniform, random.normal, random.exponential]
    columns = {f"x{at:02}": noises[at % 3](size=rows) for at in range(width)}
    columns |= {name: random.normal(random.permutation(4)[classes], 0.2) for name in names}
    return columns, classes


def best(result):
    return result.tables["subspaces"].to_pylist()[0]


def test_clusters_planted_in_3_of_20_columns(con):
    columns, classes = planted()
    create(con, "t", columns)
    ranked = con.sql("SELECT column_names, is_chosen FROM enclus_subspaces('t') ORDER BY rank")
    first, *others = ranked.fetchall()
    assert first == (PLANTED, True)
    assert all(set(names) < set(PLANTED) and not is_chosen for names, is_chosen in others)
    assert len(con.sql("CALL enclus('t')").fetchall()) == 4
    assert ari(column(con, "t"), classes) > 0.98


@pytest.mark.parametrize("options", [{}, {"sample": 600}])
def test_a_wild_value_hides_nothing(options):
    columns, classes = planted()
    columns["x03"][0] = 1e6
    result = dbclust.enclus(None, pa.table(columns), 4, **options)
    assert best(result)["column_names"] == PLANTED
    assert ari(result.labels, classes) > 0.98


def test_a_subspace_of_numbers_and_categories():
    columns, classes = planted(["x03"], 8)
    random = np.random.default_rng(1)
    for name, loyalty in [("plan", 0.95), ("region", 0.95), ("noise", 0)]:
        codes = np.where(random.random(1200) < loyalty, classes, random.integers(4, size=1200))
        columns[name] = np.array(list("abcd"))[codes]
    result = dbclust.enclus(None, pa.table(columns), robust=False)
    assert best(result)["column_names"] == ["plan", "region", "x03"]
    assert ari(result.labels, classes) > 0.95


def test_three_columns_of_which_no_two_are_dependent():
    columns = dict(zip("abcd", np.random.default_rng(0).random((4, 2000)) < 0.5, strict=True))
    table = pa.table(columns | {"e": columns["a"] ^ columns["c"]})
    found = best(dbclust.enclus(None, table, 4, robust=False))
    assert found["column_names"] == ["a", "c", "e"]
    measures = found["entropy"], found["interest"], found["interest_gain"]
    assert measures == pytest.approx((2, 1, 1), abs=0.01)
    assert "no subspace has k distinct rows" in dbclust.enclus(None, table, 5).notes


@pytest.mark.parametrize("sample", [0, 200])
def test_noise_has_no_subspace(con, sample):
    create(con, "t", planted([], 10)[0])
    assert con.sql(f"FROM enclus_subspaces('t', 2, sample := {sample})").fetchall() == []
    assert "clustered in all columns" in dbclust.enclus(con, "t", 2, sample=sample).notes
