"""dpcm and its kernels against the dense reference."""

import naive
import numpy as np
import pyarrow as pa
import pytest
from samples import ari, column, create, random_table, same_partition, segments
from scipy.optimize import linear_sum_assignment

import dbclust
from dbclust.core import agreement

SHAPES = {
    "wide numbers": (40, 0),
    "mixed": (3, 3),
    "numeric": (2, 0),
    "categorical": (0, 6),
    "wide": (40, 30),
    "one": (1, 0),
}


def graph(con, columns, **options):
    found = dbclust.dpcm_labels(con, pa.table(columns), robust=False, **options)
    return {name: found[name].to_numpy() for name in found.column_names}


@pytest.mark.parametrize("kernel", ["gaussian", "cutoff"])
@pytest.mark.parametrize("grid", [None, 12])
@pytest.mark.parametrize("shape", SHAPES)
def test_decision_graph_matches_the_reference(con, shape, grid, kernel):
    columns = random_table(len(shape), 1300, *SHAPES[shape], grid=grid)
    matrix = naive.distances(columns)
    dc = naive.cutoff(matrix, 0.015)
    found = graph(con, columns, k=3, kernel=kernel)
    np.testing.assert_allclose(found["rho"], naive.density(matrix, dc, kernel), rtol=1e-4)

    # Densities may tie, so delta lies between the nearest row as dense and the nearest denser.
    rho, stands_for_all = found["rho"], found["delta"] > 0
    assert stands_for_all.sum() == len(set(zip(*columns.values(), strict=True)))
    as_dense = np.where((rho >= rho[:, None]) & (matrix > 0), matrix, np.inf).min(axis=1)
    denser = np.where(rho > rho[:, None], matrix, np.inf).min(axis=1)
    followers = stands_for_all & (rho < rho.max())
    assert (found["delta"] >= as_dense - 1e-6)[followers].all()
    assert (found["delta"] <= denser + 1e-6)[followers].all()
    np.testing.assert_allclose(found["gamma"], rho * found["delta"])
    assert found["is_centre"].sum() == 3
    np.testing.assert_array_equal(found["is_halo"], naive.halo(matrix, dc, rho, found["cluster"]))


@pytest.mark.parametrize("seed", range(12))
def test_labels_match_the_reference_on_random_schemas(con, seed):
    random = np.random.default_rng(seed)
    numeric, categorical = random.integers(2, 6), random.integers(0, 5)
    columns = random_table(seed, int(random.integers(60, 700)), numeric, categorical)
    matrix, p = naive.distances(columns), float(random.choice([0.015, 0.05]))
    rho = naive.density(matrix, naive.cutoff(matrix, p), "gaussian")
    assert same_partition(
        graph(con, columns, k=4, p=p)["cluster"], naive.peaks(matrix, rho, 4).labels
    )


def test_isolated_rows_keep_their_tiny_densities(con):
    columns = {"x": np.r_[np.linspace(0, 1, 200), 1.3, 2.0]}
    expected = naive.density(naive.distances(columns), 0.0125, "gaussian")
    assert 0 < expected[-1] < 1e-200
    np.testing.assert_allclose(graph(con, columns, dc=0.0125)["rho"], expected, rtol=1e-4)


def test_estimated_cutoff_is_near_the_exact_one(con):
    columns = random_table(1, 5600, 3, 1, repeats=0.05)
    fitted = dbclust.dpcm(con, pa.table(columns), robust=False)
    assert len(fitted.model.arrays["counts"]) > 4096
    exact = naive.cutoff(naive.distances(columns), 0.015)
    assert fitted.model.arrays["cutoff"][0] == pytest.approx(exact, rel=0.03)


def test_pair_counts_beyond_32_bits(con):
    con.execute("CREATE TABLE t AS SELECT (range % 2) * 10 + range / 70000 AS x FROM range(70000)")
    found = dbclust.dpcm_labels(con, "t", k=2, dc=5.0, kernel="cutoff", robust=False)
    assert set(found["rho"].to_pylist()) == {69_999}
    assert same_partition(dbclust.dpcm(con, "t").labels, np.arange(70_000) % 2)


def test_centres_by_hand(con, customers):
    by_hand = {"rho_min": 2, "delta_min": 0.5, "robust": False}
    found = dbclust.dpcm(con, "customers", write=False, **by_hand)
    assert same_partition(found.labels, customers)
    with pytest.raises(dbclust.DbclustError, match="Lower rho_min or delta_min"):
        dbclust.dpcm(con, "customers", rho_min=2, delta_min=50)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("trouble", ["none", "yes/no", "wild", "identifiers"])
def test_clear_segments_survive_ordinary_trouble(con, trouble, seed):
    columns, segment = segments(900, seed)
    del columns["plan"]
    if trouble == "yes/no":
        columns["newsletter"] = np.random.default_rng(99).choice(["yes", "no"], 900)
    if trouble == "wild":
        columns["spend"][5] = 1e7 * (-1) ** seed
    if trouble == "identifiers":
        columns |= {"row": np.arange(900), "email": [f"u{at}@example.com" for at in range(900)]}
    found = dbclust.dpcm(con, pa.table(columns))
    assert ari(segment, found.labels) >= 0.95
    expected = {
        "none": "chose k",
        "yes/no": "newsletter",
        "wild": "clipped",
        "identifiers": "email",
    }
    assert expected[trouble] in found.notes


def test_sampled_fit_keeps_a_small_cluster_and_ignores_row_order(con):
    columns, segment = segments(60_000, shares=(0.5, 0.3, 0.195, 0.005))
    del columns["plan"]
    create(con, "t", {"id": range(60_000), **columns})
    found = dbclust.dpcm(con, "t", sample=10_000)
    assert found.k == 4
    assert ari(segment, found.labels) > 0.99
    assert set(found.summary["rows_fitted"].to_pylist()) == {10_000}
    assert "sample of 10,000 of 60,000" in found.notes
    assert "unstable" not in found.notes
    assert found.per_row["rho"].null_count == 50_000
    con.execute("CREATE TABLE u AS SELECT spend AS z, id, age FROM t ORDER BY hash(id)")
    again = dbclust.dpcm(con, "u", sample=10_000)
    assert np.array_equal(again.model.arrays["density"], found.model.arrays["density"])
    assert np.array_equal(column(con, "u ORDER BY id"), found.labels)


def test_an_unstable_sample_is_reported(con):
    noise = np.random.default_rng(0).random((4, 8_000))
    table = pa.table(dict(zip("abcd", noise, strict=True)))
    assert "unstable" in dbclust.dpcm(con, table, 5, sample=2_000).notes


def test_best_matching_is_optimal():
    random = np.random.default_rng(0)
    for _ in range(50):
        table = random.integers(0, 9, random.integers(1, 9, 2)).astype(float)
        best = table[linear_sum_assignment(table, maximize=True)].sum()
        assert table[agreement.best_matching(table)].sum() == best


LITERAL_ACCURACY = {
    "statlog_heart": 0.811,
    "cleveland": 0.798,
    "credit": 0.839,
    "australian": 0.833,
    "acute": 0.833,
    "adult": 0.809,
}


@pytest.mark.parametrize("name", LITERAL_ACCURACY)
@pytest.mark.parametrize("robust", [False, True])
def test_accuracy_on_the_papers_tables(con, public_data, name, robust):
    folder, manifest = public_data
    entry = manifest[name]
    con.execute("CREATE TABLE t AS FROM read_csv(?)", [str(folder / entry["file"])])
    roles = {"numerical": entry["numeric"], "categorical": entry["categorical"]}
    dbclust.dpcm(con, "t", entry["k"], exclude=["class"], missing="skip", robust=robust, **roles)
    scores = dict(
        con.sql(
            "SELECT metric, value FROM cluster_quality('t', truth := 'class', resamples := 0)"
        ).fetchall()
    )
    if not robust:
        assert scores["acc"] == pytest.approx(LITERAL_ACCURACY[name], abs=0.002)
    elif name != "adult":  # there the formulas leave 86% of the rows in one cluster
        assert scores["acc"] >= LITERAL_ACCURACY[name] - 0.025


@pytest.mark.parametrize(("values", "k"), [(["a", "b", "c"], 3), ([1, 2, 31, 32], 2)])
def test_automatic_k_on_a_few_repeated_rows(con, values, k):
    assert dbclust.dpcm(con, pa.table({"x": values * 50})).k == k
