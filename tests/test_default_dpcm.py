"""The default dpcm's decision graph, centres and halo agree with its clusters."""

import numpy as np
import pyarrow as pa
import pytest
from samples import column, create, same_partition

import dbclust
from benchmarks import generated
from benchmarks.plain_groups import KINDS

TABLES = {
    "business": lambda: generated.business("skewed", 1),
    "circles": lambda: generated.curved("circles", 1),
    "one cloud": lambda: generated.noise("income_3", 1),
    "small beside large": lambda: KINDS["small_beside_large"](np.random.default_rng(0))[0],
}


def table(name):
    return pa.table({name: values for name, values in TABLES[name]().items() if name != "class"})


def per_row(result):
    return {name: result.per_row[name].to_numpy() for name in result.per_row.column_names}


@pytest.mark.parametrize("k", [None, 5])
@pytest.mark.parametrize("name", TABLES)
def test_the_centres_are_the_densest_rows_and_lead_the_graph(con, name, k):
    result = dbclust.dpcm(con, table(name), k)
    rows = per_row(result)
    centres = np.flatnonzero(rows["is_centre"])
    assert sorted(rows["cluster"][centres]) == list(range(result.k))
    assert set(np.argsort(-rows["gamma"])[: result.k]) == set(centres)
    assert np.allclose(rows["gamma"], rows["rho"] * rows["delta"])
    for centre in centres:
        assert rows["rho"][centre] == rows["rho"][rows["cluster"] == rows["cluster"][centre]].max()
    assert rows["is_halo"].mean() < 1


@pytest.mark.parametrize("name", TABLES)
def test_thresholds_read_from_the_graph_give_the_same_clusters(con, name):
    first = dbclust.dpcm(con, table(name))
    rows = per_row(first)
    least = {f"{each}_min": rows[each][rows["is_centre"]].min() for each in ("rho", "delta")}
    assert np.array_equal(dbclust.dpcm(con, table(name), **least).labels, first.labels)


def test_lower_thresholds_make_exactly_the_rows_that_pass_them_centres(con):
    rows = per_row(dbclust.dpcm(con, table("business")))
    delta_min = np.sort(rows["delta"][rows["rho"] >= 5])[-9]
    result = dbclust.dpcm(con, table("business"), rho_min=5, delta_min=delta_min)
    assert np.array_equal(
        per_row(result)["is_centre"], (rows["rho"] >= 5) & (rows["delta"] >= delta_min)
    )
    assert result.k == 9


def test_the_cutoff_and_the_kernel_shape_the_densities(con):
    def densities(**options):
        return per_row(dbclust.dpcm(con, table("business"), 3, **options))["rho"]

    assert densities(p=0.05).mean() > 2 * densities().mean()
    assert densities(kernel="cutoff").mean() == pytest.approx(1 + 0.015 * 1500, rel=0.25)
    assert (densities(kernel="cutoff", dc=5) == 1500).all()


def test_a_recut_by_thresholds_or_by_k_equals_a_fresh_fit(con):
    create(con, "t", dict(zip(table("business").column_names, table("business"), strict=True)))
    rows = per_row(first := dbclust.dpcm(con, "t", 3, model="m"))
    least = {f"{each}_min": rows[each][rows["is_centre"]].min() for each in ("rho", "delta")}
    dbclust.cluster_recut(con, "m", new_model="same", **least)
    assert same_partition(column(con, "cluster_predict('same', 't')"), first.labels)
    dbclust.cluster_recut(con, "m", k=6, new_model="six")
    fresh = dbclust.dpcm(con, "t", 6, write=False).labels
    assert same_partition(column(con, "cluster_predict('six', 't')"), fresh)
