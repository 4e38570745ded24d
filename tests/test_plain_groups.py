"""What dpcm and autocluster must both get right, with no options."""

import numpy as np
import pyarrow as pa
import pytest
from samples import ari, same_partition

import dbclust
from benchmarks import generated
from benchmarks.plain_groups import KINDS

pytestmark = pytest.mark.parametrize("method", ["dpcm", "autocluster"])
NO_STRUCTURE, CONVENIENT = "no real cluster structure", "convenient division"


@pytest.fixture
def fit(con, method):
    def run(columns, k=None, **options):
        table = pa.table({name: values for name, values in columns.items() if name != "class"})
        return getattr(dbclust, method)(con, table, k, **options)

    return run


@pytest.mark.parametrize("kind", KINDS)
def test_plain_groups_are_found(fit, kind):
    columns, truth = KINDS[kind](np.random.default_rng(100))
    result = fit(columns)
    assert result.k == len(set(truth))
    assert ari(truth, result.labels) > 0.9
    assert CONVENIENT not in result.notes


@pytest.mark.parametrize("kind", generated.CURVED)
def test_curved_shapes_are_followed(fit, kind):
    columns = generated.curved(kind, 100)
    result = fit(columns, 2)
    assert ari(columns["class"], result.labels) > 0.97
    assert len(result.model.arrays["points"]) <= 510


@pytest.mark.parametrize("kind", ["uniform_2", "tilted_5", "income_3", "mixed_3"])
@pytest.mark.parametrize("copies", [1, 10, "varying"])
def test_one_cloud_is_divided_into_a_handful_and_called_so(fit, kind, copies):
    columns = generated.noise(kind, 100)
    rows = len(columns["class"])
    repeats = np.random.default_rng(0).integers(1, 20, rows) if copies == "varying" else copies
    result = fit(
        dict(zip(columns, pa.table(columns).take(np.arange(rows).repeat(repeats)), strict=True))
    )
    assert result.notes.startswith(NO_STRUCTURE)
    assert 4 <= result.k <= 6
    assert np.bincount(result.labels).min() > 0.02 * len(result.labels)


def test_a_continuum_of_customers_has_a_segment_of_top_spenders(fit):
    random = np.random.default_rng(0)
    rate = random.gamma(0.6, 5, 6000)
    orders = 1 + random.poisson(rate)
    spend = (
        orders
        * random.choice([9.99, 14.99, 19.99, 35.0], 6000)
        * random.lognormal(0, 0.3, 6000) ** (orders > 1)
    )
    recency = np.ceil(540 * random.beta(1, 0.3 + rate / 2))
    result = fit({"recency": recency, "frequency": orders, "monetary": spend.round(2)})
    assert 3 <= result.k <= 7
    assert CONVENIENT in result.notes
    rows, revenue = (
        np.bincount(result.labels) / 6000,
        np.bincount(result.labels, spend) / spend.sum(),
    )
    assert (revenue / rows).max() > 2.2


@pytest.mark.parametrize("seed", range(2))
def test_the_same_facts_give_the_same_partition_in_any_type(fit, seed):
    """Segments that overlap, so that any difference in treatment would move rows."""
    random = np.random.default_rng(seed)
    truth = random.integers(0, 3, 900)
    flags = random.random((6, 900)) < random.uniform(0.1, 0.9, (6, 3))[:, truth]
    amount = {"amount": truth + random.normal(size=900)}
    partitions = [
        fit(amount | {f"f{at}": spelt(flag) for at, flag in enumerate(flags)}, 3).labels
        for spelt in (
            np.copy,
            lambda flag: flag.astype(int),
            lambda flag: np.where(flag, "on", "off"),
        )
    ]
    assert same_partition(partitions[0], partitions[1])
    assert same_partition(partitions[0], partitions[2])


def test_notes_name_what_was_done_to_each_column(fit):
    columns = generated.business("skewed", 0)
    columns |= {"noise": np.random.default_rng(0).random(1500), "again": columns["c1"]}
    notes = fit(columns).notes
    assert "left out 'noise'" in notes
    assert "counted 'again' once" in notes or "counted 'c1' once" in notes
    assert "long tail of 'n0'" in notes


def test_a_sweep_gives_the_fits_that_single_calls_do(fit, method):
    columns = generated.business("plain", 3)
    fitted = fit(columns, 3).clustering.fitted
    with dbclust.core.work.Work() as work:
        *_, swept = dbclust.METHODS[method].fit_each(
            fitted.rows, fitted.settings, [None, 6, 3], work
        )
    assert np.array_equal(swept.arrays["slopes"], fitted.fit.arrays["slopes"])


def test_a_column_that_weights_names_is_never_left_out(fit):
    columns = generated.business("noise", 0)
    assert "'n5'" in fit(columns, 3).notes
    assert "'n5'" not in fit(columns, 3, weights={"N5": 1}).notes


def test_groups_that_cross_are_told_apart(fit):
    random = np.random.default_rng(0)
    truth = random.integers(0, 2, 1500)
    points = random.normal(size=(2, 1500)) * np.where(truth, [[5], [0.25]], [[0.25], [5]])
    assert ari(truth, fit({"x": points[0], "y": points[1]}, 2).labels) > 0.7


def test_missing_vectors_are_no_cluster_of_their_own(fit):
    random = np.random.default_rng(0)
    truth = random.integers(0, 3, 900)
    vectors = (random.normal(size=(3, 40))[truth] + random.normal(0, 0.5, (900, 40))).tolist()
    columns = {f"x{at}": 5 * ((truth + at) % 3) + random.normal(size=900) for at in range(2)}
    columns["vector"] = [each if at % 8 else None for at, each in enumerate(vectors)]
    assert ari(truth, fit(columns).labels) > 0.97


def segments_whose_spread_grows_with_spend(seed, rows):
    random = np.random.default_rng(seed)
    truth = random.choice(3, rows, p=[1 / 2, 1 / 3, 1 / 6])
    return truth, {
        "age": np.array([24, 41, 63])[truth] + random.triangular(-12, 0, 12, rows).round(),
        "spend": np.array([35, 240, 110])[truth] * random.triangular(0.6, 1, 1.4, rows),
        "plan": np.array(["Free", "Business", "Family"])[truth],
        "newsletter": random.random(rows) < 0.5,
    }


@pytest.mark.parametrize("seed", range(3))
def test_a_loose_group_is_not_sliced(fit, seed):
    truth, columns = segments_whose_spread_grows_with_spend(seed, 6000)
    assert ari(truth, fit(columns).labels) > 0.99
