"""autocluster's kernels and steps, against slow and obvious references."""

import itertools

import numpy as np
import pytest
from dbclust.methods.autocluster.columns import learn_columns
from dbclust.methods.autocluster.curves import fit_curve, fit_curve_off_pile
from dbclust.methods.autocluster.graph import NEIGHBOURS, Graph
from dbclust.methods.autocluster.mixture import improve, merge_down, totals_of_labels
from dbclust.methods.autocluster.screening import has_valley
from scipy.spatial.distance import cdist
from scipy.special import entr, logsumexp, softmax
from scipy.stats import chi2_contingency, multivariate_normal, norm
from sklearn.metrics import mutual_info_score

from dbclust import udfs
from dbclust.core.rows import Rows, Space
from dbclust.core.work import Work


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def work():
    with Work() as each:
        yield each


def as_rows(numbers, codes):
    space = Space(codes.max(axis=0) + 1, *np.ones((2, codes.shape[1])), np.ones(numbers.shape[1]))
    return Rows(numbers, codes.astype(np.int32), np.ones(len(numbers)), space)


@pytest.mark.parametrize(("numeric", "categorical", "k"), [(3, 2, 4), (0, 3, 2), (2, 0, 1)])
def test_mixture_kernels_match_a_softmax(random, numeric, categorical, k):
    mixture = udfs.mixture.Mixture(
        *(3 * random.normal(size=shape) for shape in (k, (numeric, k), (7, k)))
    )
    numbers, counts = random.normal(size=(50, numeric)), random.random(50)
    cells = random.integers(0, 7, (50, categorical), np.uint32)
    dummies = np.eye(7)[cells].sum(axis=1)
    scores = mixture.bias + numbers @ mixture.slopes + dummies @ mixture.cell_scores
    chances = softmax(scores, axis=1)

    labels, confidence = udfs.mixture.classify(mixture, numbers, cells)
    assert np.array_equal(labels, scores.argmax(axis=1))
    assert np.allclose(confidence, chances.max(axis=1))

    totals = udfs.mixture.empty_totals(numeric, 7, k)
    udfs.mixture.accumulate(mixture, numbers, cells, counts, totals)
    mass = chances * counts[:, None]
    logs = counts @ logsumexp(scores, axis=1), counts @ entr(chances).sum(axis=1)
    wins = np.bincount(labels, counts, k)
    expected = mass.sum(axis=0), numbers.T @ mass, dummies.T @ mass, wins, logs
    for found, wanted in zip(totals, expected, strict=True):
        assert np.allclose(found, wanted, atol=1e-6)


def test_recoding_interpolates_pools_and_marks_piles(random, work):
    numbers = np.c_[random.lognormal(size=900), random.random(900) * (random.random(900) < 0.6)]
    rows = as_rows(numbers, np.minimum(random.geometric(0.5, (900, 1)) - 1, 11))
    columns = learn_columns(rows, work).with_piles(rows, work)
    new = np.r_[numbers, [[-1e150, 1e150]]]
    codes = np.r_[rows.codes, [[-1]]].astype(np.int32)
    bent, cells = udfs.recoding.recode(columns.recoding, new, codes)

    skewed, piled = columns.curves.values()
    assert np.allclose(bent[:, 0], np.interp(new[:, 0], skewed.knots, skewed.heights))
    off_pile = np.interp(new[:, 1], piled.knots, piled.heights)
    assert np.allclose(bent[:, 1], np.where(new[:, 1] == 0, 0, off_pile))
    count = columns.cell_counts[0]
    assert count < 12
    assert np.array_equal(cells[:, 0], np.minimum(codes[:, 0] + 1, count))
    assert np.array_equal(cells[:, 1], 1 + count + (new[:, 1] == 0))


def test_dependence_matches_scipy(random):
    bins = random.integers(0, [[2], [3], [5]], (3, 400)).astype(np.uint8)
    bins[2, :150] = bins[1, :150]
    margins = np.array([np.bincount(each, minlength=5) / 400 for each in bins])
    found = udfs.dependence.with_earlier_columns(bins, np.full(400, 1 / 400), margins, 2)
    for other in range(2):
        table = np.eye(5)[bins[2]].T @ np.eye(2 + other)[bins[other]]
        assert found[0, other] == pytest.approx(chi2_contingency(table).statistic / 400)
        assert found[1, other] == pytest.approx(mutual_info_score(bins[2], bins[other]))


@pytest.mark.parametrize("side", [1, -1])
def test_a_curve_rises_and_standardises(random, side):
    values = side * random.lognormal(0, 2, 2000)
    curve = fit_curve(values, np.ones(2000))
    bent = np.interp(values, curve.knots, curve.heights)
    assert (np.diff(curve.heights) > 0).all()
    assert (bent.mean(), bent.std()) == pytest.approx((0, 1), abs=1e-9)
    assert abs((bent**3).mean()) < 0.5


def test_counts_stand_for_repeated_values(random):
    values, counts = random.lognormal(size=80), random.integers(1, 5, 80)
    counted = fit_curve(values, counts.astype(float))
    repeated = fit_curve(values.repeat(counts), np.ones(counts.sum()))
    assert np.allclose(counted.heights, repeated.heights)


def test_the_mode_of_a_short_scale_is_no_pile(random):
    ratings = random.choice(5, 500, p=[0.8, 0.05, 0.05, 0.05, 0.05]).astype(float)
    assert fit_curve_off_pile(ratings, np.ones(500)) is None


def test_valleys(random):
    one = random.normal(size=1000)
    assert not has_valley(one, np.ones(1000))
    assert has_valley(one + 6 * (np.arange(1000) % 2), np.ones(1000))


def test_likelihoods_differ_as_the_densities_do(random, work):
    """Two correlated numbers, one with a pile, and a category."""
    truth = random.integers(0, 2, 600)
    numbers = random.normal(size=(600, 3)) @ random.normal(size=(3, 3)) + 3 * truth[:, None]
    numbers[random.random(600) < 0.3, 2] = 0
    source = as_rows(numbers, (truth[:, None] + random.integers(0, 2, (600, 1))))
    rows = learn_columns(source, work).with_piles(source, work).recode(source)
    x, floors, is_off = rows.numbers, rows.columns.floors, numbers[:, 2] != 0

    def reference(labels):
        members = [labels == cluster for cluster in range(labels.max() + 1)]
        means = np.array([[*x[at, :2].mean(axis=0), x[at & is_off, 2].mean()] for at in members])
        residuals = x - means[labels]
        covariance = np.cov(residuals[:, :2].T, bias=True) + np.diag(floors[:2])
        variance = (residuals[is_off, 2] ** 2).mean() + floors[2]
        logs = []
        for at, mean in zip(members, means, strict=True):
            log = np.log(at.mean()) + multivariate_normal(mean[:2], covariance).logpdf(x[:, :2])
            log += is_off * norm(mean[2], variance**0.5).logpdf(x[:, 2])
            for cells in rows.cells.T:
                held = np.bincount(cells[at], minlength=cells.max() + 1) + np.bincount(cells) / 600
                log += np.log(held[cells] / (at.sum() + 1))
            logs.append(log)
        blur = np.linalg.inv(covariance).diagonal() @ floors[:2]
        blur += is_off.mean() * floors[2] / variance
        return logsumexp(logs, axis=0).mean() - blur / 2

    def found(labels):
        totals = totals_of_labels(rows, labels, labels.max() + 1)
        return improve(rows, totals, work, steps=1, shrinkage=0).likelihood

    assert found(truth) - found(0 * truth) == pytest.approx(reference(truth) - reference(0 * truth))


def test_merging_rejoins_the_pieces_of_a_cluster(random, work):
    pieces = random.integers(0, 9, 900)
    source = as_rows(
        random.normal(size=(900, 2)) + 6 * (pieces // 3)[:, None], np.zeros((900, 0), int)
    )
    rows = learn_columns(source, work).recode(source)
    merged = merge_down(rows, totals_of_labels(rows, pieces, 9), 3)
    assert np.allclose(merged.numbers, totals_of_labels(rows, pieces // 3, 3).numbers)


def test_the_graph_links_nearest_neighbours_and_its_cuts_nest(random, work):
    points = random.normal(size=(300, 3))
    graph = Graph.of(points)
    nearest = np.argsort(cdist(points, points))[:, 1 : NEIGHBOURS + 1]
    assert np.array_equal(graph.neighbours, nearest)
    cuts = graph.cuts(6, work)
    assert [len(set(cuts[k])) for k in range(2, 7)] == [2, 3, 4, 5, 6]
    for coarse, fine in itertools.pairwise(range(2, 7)):
        assert len(set(zip(cuts[coarse], cuts[fine], strict=True))) == fine
