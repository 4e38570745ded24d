import numpy as np
import pyarrow as pa
import pytest
from samples import ari, column, create, same_partition, segments

import dbclust


def frame(numbers):
    return pa.table({f"x{at}": values.copy() for at, values in enumerate(numbers.T)})


def blobs(k=3, size=150, dimensions=4):
    random, classes = np.random.default_rng(0), np.arange(k * size) % k
    return frame(random.normal(random.uniform(0, 8, (k, dimensions))[classes])), classes


def noisy_copies(classes, columns, random):
    """Text columns that each repeat the class nine times in ten."""
    noise = random.integers(classes.max() + 1, size=(columns, len(classes)))
    copies = np.where(random.random(noise.shape) < 0.9, classes, noise)
    return {f"c{at}": np.char.add("level ", each.astype(str)) for at, each in enumerate(copies)}


def test_call_chooses_k(con):
    columns, segment = segments()
    create(con, "t", columns)
    summary = con.sql("CALL cbe('t')").fetchall()
    assert len(summary) == 3
    assert same_partition(column(con, "t"), segment)
    assert (column(con, "cbe_labels('t', 3)") == column(con, "t")).all()


@pytest.mark.parametrize("search", ["memetic", "ega"])
def test_the_papers_example(con, search):
    create(con, "t", {"x": [9, 10, 11, 2, 1]})
    call = f"('t', 2, search := '{search}', scale := 'none', columns := ['x'])"
    assert column(con, f"cbe_labels{call}").tolist() == [0, 0, 0, 1, 1]
    (chosen,) = con.sql(
        f"SELECT entropy, spread, on_front FROM cbe_front{call} WHERE is_chosen"
    ).fetchall()
    assert chosen == pytest.approx((2.584, 1.316, True), abs=1e-3)


def test_the_front_trades_entropy_for_spread():
    table, classes = blobs()
    result = dbclust.cbe(None, table, 3, pick="front")
    front = result.tables["front"]
    assert ari(result.labels, classes) > 0.95
    assert all(front["on_front"].to_pylist())
    assert (np.diff(front["entropy"]) > 0).all()
    assert (np.diff(front["spread"]) > 0).all()
    (chosen,) = front.filter(front["is_chosen"]).to_pylist()
    assert chosen["code_length"] == min(front["code_length"].to_pylist())
    assert chosen["entropy"] == pytest.approx(np.log2(np.bincount(result.labels)).sum())
    assert chosen["shares"] == pytest.approx(result.summary["share"].to_pylist())


def test_default_front_dominates_the_plain_front():
    table, _ = blobs()
    default, plain = (
        dbclust.cbe(None, table, 3, **options).tables["front"].to_pylist()
        for options in ({}, {"search": "ega", "generations": 100})
    )
    assert all(point["on_front"] for point in plain)
    for point in plain:
        assert any(
            a["entropy"] >= point["entropy"] and a["spread"] < point["spread"] for a in default
        )


def test_concentric_clusters_lie_off_the_front():
    classes = np.arange(900) % 2
    table = frame(np.random.default_rng(0).normal(0, 1 + classes[:, None], (900, 4)))
    result = dbclust.cbe(None, table, 2)
    front = result.tables["front"]
    assert max((result.labels == classes).mean(), (result.labels != classes).mean()) > 0.8
    assert front.filter(front["is_chosen"])["on_front"].to_pylist() == [False]
    assert "off the Pareto front" in result.notes


def test_only_text():
    classes = np.arange(900) % 3
    result = dbclust.cbe(None, pa.table(noisy_copies(classes, 6, np.random.default_rng(0))))
    assert result.k == 3
    assert ari(result.labels, classes) > 0.97


def test_a_noise_column_of_many_levels_does_not_split_the_table():
    random, classes = np.random.default_rng(0), np.arange(6000) % 4
    columns = noisy_copies(classes, 2, random) | {"shop": random.integers(2000, size=6000)}
    columns |= {name: random.normal(classes, 0.3) for name in "xyz"}
    options = {"categorical": ["shop"], "robust": False, "generations": 1}
    assert ari(dbclust.cbe(None, pa.table(columns), 4, **options).labels, classes) > 0.95


def test_a_wild_value_does_not_take_a_cluster():
    table, classes = blobs()
    table = table.set_column(0, "x0", [np.r_[1e7, table["x0"][1:]]])
    assert ari(dbclust.cbe(None, table, 3).labels, classes) > 0.95


@pytest.mark.parametrize("heavy", ["x0", "x1"])
def test_a_weight_decides_which_column_is_split(heavy):
    table = frame(np.array([[a, b] for a in (0, 0.1, 0.9, 1) for b in (0, 0.1, 0.9, 1)]))
    labels = dbclust.cbe(None, table, 2, weights={heavy: 3}).labels
    assert same_partition(labels, np.round(table[heavy]))


def test_rows_outside_the_sample_join_their_own_cluster():
    columns, segment = segments(3000)
    assert same_partition(dbclust.cbe(None, pa.table(columns), sample=300).labels, segment)


@pytest.mark.parametrize("option", [{"population": 1}, {"mutation": 2}, {"search": "fast"}])
def test_bad_options(option):
    with pytest.raises(dbclust.DbclustError, match=f"{next(iter(option))} must be"):
        dbclust.cbe(None, blobs()[0], **option)


@pytest.mark.parametrize(
    ("name", "options"), [("cbe", "search := 'ega', generations := 3"), ("enclus", "seed := 1")]
)
def test_a_stored_model_repeats_the_fit(con, name, options):
    create(con, "t", segments()[0])
    con.execute(f"CALL {name}('t', 5, model := 'm', {options})")
    assert (column(con, "cluster_predict('m', 't')") == column(con, "t")).all()
