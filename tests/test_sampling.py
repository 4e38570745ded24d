"""Row weights, and the sample of a large table or of each group."""

import numpy as np
import pyarrow as pa
import pytest
from samples import create, random_table

import dbclust
from dbclust.core.options import COLUMN_OPTIONS
from dbclust.core.session import Session
from dbclust.core.settings import Settings
from dbclust.core.work import Work
from dbclust.features import priorities
from dbclust.features.encoding import learn_encoding
from dbclust.features.group_samples import draw_group_samples
from dbclust.features.sample import draw_sample
from dbclust.features.survey import survey
from dbclust.source.opening import open_source


@pytest.fixture
def surveyed(con):
    with Work() as work:
        session = Session(con, work)

        def run(table, predicate=None, **options):
            settings = Settings.checked("a test", COLUMN_OPTIONS, options)
            return survey(open_source(session, table, predicate), settings)

        yield run


@pytest.fixture
def weighted(con):
    """The table `t` with whole weights `w`, and `repeated`, which has each row that often."""
    random = np.random.default_rng(0)
    columns = random_table(0, 400, 2, 2)
    columns["n0"][:3] = 1e4, np.nan, -1e6
    columns["v"] = list(random.normal(size=(400, 4)))
    columns["tags"] = [list(random.choice(list("abcdefg"), 2)) for _ in range(400)]
    create(con, "t", columns | {"w": np.r_[1, 2, 0, random.integers(0, 6, 397)]})
    con.execute("CREATE TABLE repeated AS SELECT t.* EXCLUDE w FROM t, range(w)")


def encoded(found, most, scale="minmax"):
    sample = draw_sample(found, most, 0)
    encoding, numbers, codes = learn_encoding(found, sample, scale, True, False)
    return numbers, codes, sample.counts, encoding.space.mismatch_weights


@pytest.mark.parametrize("scale", ["minmax", "standard", "rank", "log"])
@pytest.mark.parametrize("most", [None, 100])
def test_weights_in_any_unit_are_repeated_rows(con, surveyed, weighted, scale, most):
    expected = encoded(surveyed("repeated"), most, scale)
    for unit in (1, 0.01, 1e-9 / 7, 1e12):
        con.execute(
            f"CREATE OR REPLACE TABLE u AS SELECT * REPLACE (w * {unit}::DOUBLE AS w) FROM t"
        )
        numbers, codes, counts, weights = encoded(surveyed("u", row_weight="w"), most, scale)
        for found, wanted in zip((numbers, codes, counts / unit, weights), expected, strict=True):
            np.testing.assert_allclose(found, wanted, rtol=1e-7, atol=1e-9)


def test_rows_of_weight_zero_take_no_part_but_get_a_label(con, weighted):
    found = dbclust.kmeans_labels(con, "t", 3, row_weight="w")
    others = dbclust.kmeans_labels(con, "t", 3, row_weight="w", filter="w > 0")
    assert found["cluster"].null_count == 0
    pairs = set(zip(found["cluster"].to_pylist(), others["cluster"].to_pylist(), strict=True))
    assert len({pair for pair in pairs if pair[1] is not None}) == 3


def test_a_frequency_table_is_no_list_of_keys(con):
    table = pa.table({"age": range(20, 80), "people": [50] * 20 + [1] * 40})
    assert dbclust.kmeans(con, table, 2, row_weight="people").k == 2


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1, -2.5, 3], "'w' holds -2.5"),
        ([1, None, 3], "'w' holds NULL"),
        ([1, np.inf, 3], "'w' holds inf"),
        ([0, 0, 0], "'w' is 0 in every row"),
        (["a", "b", "c"], "'w'"),
    ],
)
def test_bad_weights_are_named(con, weights, message):
    with pytest.raises(dbclust.DbclustError, match=message):
        dbclust.kmeans(con, pa.table({"x": [1, 2, 4], "w": weights}), 2, row_weight="w")


def test_a_large_table_is_filtered_to_the_sample_that_grouping_gives(con, surveyed, monkeypatch):
    con.execute("""
        CREATE TABLE t AS SELECT if(i < 100_000, -(i % 20) - 1, i) / 7 AS x
        FROM range(600_000) AS r(i);
        CREATE TABLE shuffled AS FROM t ORDER BY hash(rowid);
        CREATE TABLE counted AS SELECT x, count(*) / 100 AS w FROM t GROUP BY x
    """)
    sample = draw_sample(surveyed("t"), 3_000, 1)
    is_heavy = sample.values["x"][0].to_numpy() < 0
    assert sample.counts[is_heavy].tolist() == [5_000] * 20
    assert sample.counts[~is_heavy].sum() == pytest.approx(500_000, rel=0.06)
    others = [draw_sample(surveyed("counted", row_weight="w"), 3_000, 1)]
    monkeypatch.setattr(priorities, "_ONE_SCAN_ROWS", 10**6)
    others.append(draw_sample(surveyed("shuffled"), 3_000, 1))
    for other, unit in zip(others, (0.01, 1), strict=True):
        assert other.values == sample.values
        np.testing.assert_allclose(other.counts / unit, sample.counts, rtol=1e-5)


@pytest.mark.parametrize("most", [None, 10_000])
@pytest.mark.parametrize("value", ["name", "[name]"])
def test_texts_that_duckdb_hashes_alike_stay_apart(con, surveyed, most, value):
    name = "format('store_{:02}_dept_{:02}', i % 100, i // 100 % 100)"
    names = f"SELECT {name} AS name FROM range(20_000) AS r(i)"
    con.execute(f"CREATE TABLE t AS SELECT {value} AS value FROM ({names})")
    assert draw_sample(surveyed("t"), most, 0).counts.tolist() == [2] * 10_000


def test_spelling_does_not_change_the_sample(con, surveyed):
    con.execute("""
        CREATE TABLE t AS SELECT i / 3 AS x, 'é b' || i % 4 AS c FROM range(500) AS r(i);
        CREATE TABLE u AS SELECT x, [' ' || c, upper(c), c || chr(9), replace(c, ' ', '  '),
            c || chr(160), 'e' || chr(769) || c[2:]][rowid % 6 + 1] AS c FROM t;
        UPDATE t SET c = c[2:] WHERE rowid % 5 = 0;
        UPDATE u SET c = [' b', 'B', chr(10) || 'b'][rowid % 3 + 1] || rowid % 4
        WHERE rowid % 5 = 0
    """)
    clean, messy = (draw_sample(surveyed(name), 50, 0) for name in "tu")
    assert (clean.values["x"], clean.keys) == (messy.values["x"], messy.keys)


@pytest.mark.parametrize("most", [None, 60])
def test_each_groups_sample_is_that_of_its_rows(con, surveyed, weighted, most):
    con.execute("""
        ALTER TABLE t ADD g TEXT;
        UPDATE t SET g = CASE WHEN rowid = 5 THEN 'one' WHEN rowid < 300 THEN 'big' END;
        UPDATE t SET g = 'weightless', w = 0 WHERE rowid > 390;
        UPDATE t SET c1 = 'same' WHERE g IS NULL
    """)
    whole = surveyed("t", row_weight="w", group_by=["g"])
    groups = draw_group_samples(whole, [whole.source.find("g").sql], most, 0)
    found = {key: (own, sample) for (key,), own, sample in groups}
    assert set(found) == {"one", "big", "weightless", None}
    assert found["weightless"][1].counts.sum() == 9
    assert "skipped c1 (constant)" in found[None][0].notes
    for own, sample in found.values():
        assert np.isfinite(learn_encoding(own, sample, "minmax", True, False)[1]).all()
    own, sample = found["big"]
    numbers, _, counts, weights = encoded(surveyed("t", "g = 'big'", row_weight="w"), None)
    if most:
        assert (len(sample.counts), sample.is_partial) == (most, True)
        assert sample.counts.sum() == pytest.approx(counts.sum(), rel=0.3)
        return
    encoding, own_numbers, _ = learn_encoding(own, sample, "minmax", True, False)
    np.testing.assert_allclose(encoding.space.mismatch_weights, weights)
    np.testing.assert_allclose(np.sort(own_numbers, axis=0), np.sort(numbers, axis=0), atol=1e-9)
    assert sorted(sample.counts) == sorted(counts)
