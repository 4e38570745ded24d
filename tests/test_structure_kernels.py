"""The kernels and steps that dpcm and autocluster share, against slow and obvious references."""

import itertools

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import entr, logsumexp, softmax
from scipy.stats import chi2_contingency, multivariate_normal, norm
from sklearn.metrics import mutual_info_score

from dbclust import udfs
from dbclust.core.rows import Rows, Space, priority_sample
from dbclust.core.work import Work
from dbclust.methods.prototypes.problem import Problem
from dbclust.methods.prototypes.search import lloyd, seed_rows
from dbclust.methods.structure.columns import learn_columns
from dbclust.methods.structure.curves import first_valley, fit_curve
from dbclust.methods.structure.graph import NEIGHBOURS, Graph
from dbclust.methods.structure.mixture import merge_down, run_em, valleys


@pytest.fixture
def random():
    return np.random.default_rng(0)


def as_rows(numbers, codes=None, gap_marks=None):
    codes = np.zeros((len(numbers), 0), int) if codes is None else codes
    weights = np.ones((2, codes.shape[1]))
    space = Space(codes.max(axis=0) + 1, *weights, np.ones(numbers.shape[1]), gap_marks)
    return Rows(numbers, codes.astype(np.int32), np.ones(len(numbers)), space)


def recoded(numbers, codes=None):
    rows = as_rows(numbers, codes)
    return learn_columns(rows, True).recode(rows)


@pytest.mark.parametrize(("numeric", "categorical", "k"), [(3, 2, 4), (0, 3, 2), (2, 1, 40)])
def test_classifying_matches_a_softmax(random, numeric, categorical, k):
    table = 3 * random.normal(size=(1 + numeric + 7, k))
    amounts = random.normal(size=(50, numeric)).astype(np.float32)
    cells = random.integers(0, 7, (50, categorical), np.uint32)
    scores = np.c_[np.ones(50), amounts, np.eye(7)[cells].sum(axis=1)] @ table
    labels, confidence, _ = udfs.mixture.classify(udfs.mixture.to_costs(table), amounts, cells)
    assert np.array_equal(labels, scores.argmax(axis=1))
    assert np.allclose(confidence, softmax(scores, axis=1).max(axis=1), atol=1e-4)


@pytest.mark.parametrize("k", [3, 35])
def test_a_step_shares_the_rows_by_their_chances(random, k):
    rows = recoded(random.normal(size=(700, 2)), random.integers(0, 3, (700, 2)))
    found = run_em(rows, rows.sums(np.argsort(rows.amounts[:, 0]) % k, k), 1.0, steps=1)
    terms = np.c_[np.ones(700), rows.amounts, np.eye(7)[rows.cells].sum(axis=1)]
    chances = softmax(terms @ udfs.mixture.to_scores(found.costs, k), axis=1)
    assert np.allclose(found.sums, chances.T @ terms, atol=2e-3)
    assert found.overlap == pytest.approx(entr(chances).sum(axis=1).mean(), abs=1e-4)


def test_likelihoods_differ_as_the_densities_do(random):
    """Two correlated numbers, one with a point mass, and a category."""
    truth = random.integers(0, 2, 600)
    numbers = random.normal(size=(600, 3)) @ random.normal(size=(3, 3)) + 3 * truth[:, None]
    numbers[random.random(600) < 0.3, 2] = 0
    rows = recoded(numbers, truth[:, None] + random.integers(0, 2, (600, 1)))
    x, floors, is_off = rows.amounts.astype(float), rows.margins.floors, numbers[:, 2] != 0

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
        return run_em(rows, rows.sums(labels, labels.max() + 1), 1.0, steps=1).likelihood

    expected = reference(truth) - reference(0 * truth)
    assert found(truth) - found(0 * truth) == pytest.approx(expected, abs=1e-4)


def test_recoding_interpolates_pools_and_marks_point_masses(random):
    zeros = random.random(900) * (random.random(900) < 0.6)
    numbers = np.c_[random.lognormal(size=900), zeros, random.integers(0, 2, 900)]
    numbers[:50, 1] = gap = 0.123
    codes = np.minimum(random.geometric(0.5, (900, 1)) - 1, 11)
    columns = learn_columns(as_rows(numbers, codes, np.full(3, gap)), True)
    new = np.r_[numbers, [[-1e150, 1e150, 1]]]
    codes = np.r_[codes, [[-1]]].astype(np.int32)
    amounts, cells = udfs.recoding.recode(columns.recoding, new, codes)

    skewed, with_zeros, _ = columns.curves.values()
    assert amounts.shape[1] == 2
    assert np.allclose(amounts[:, 0], np.interp(new[:, 0], skewed.knots, skewed.heights))
    mass = (new[:, 1] == 0) + 2 * (new[:, 1] == gap)
    off_mass = np.interp(new[:, 1], with_zeros.knots, with_zeros.heights)
    assert np.allclose(amounts[:, 1], np.where(mass, 0, off_mass))
    count = columns.cell_counts[0]
    assert count < 12
    expected = np.c_[np.minimum(codes[:, 0] + 1, count), 1 + count + mass, 5 + count + new[:, 2]]
    assert np.array_equal(cells, expected)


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
    curve = fit_curve(values, np.ones(2000), np.nan)
    bent = np.interp(values, curve.knots, curve.heights)
    assert (np.diff(curve.heights) > 0).all()
    assert (bent.mean(), bent.std()) == pytest.approx((0, 1), abs=1e-9)
    assert abs((bent**3).mean()) < 0.5


def test_a_far_group_is_no_long_tail(random):
    values = random.normal(size=2000) + 12 * (np.arange(2000) < 100)
    assert not fit_curve(values, np.ones(2000), np.nan).is_bent


def test_counts_stand_for_repeated_values(random):
    values, counts = random.lognormal(size=80), random.integers(1, 5, 80)
    counted = fit_curve(values, counts.astype(float), np.nan)
    repeated = fit_curve(values.repeat(counts), np.ones(counts.sum()), np.nan)
    assert np.allclose(counted.heights, repeated.heights)


def test_the_mode_of_a_short_scale_is_no_point_mass(random):
    ratings = random.choice(5, 500, p=[0.8, 0.05, 0.05, 0.05, 0.05]).astype(float)
    assert not fit_curve(ratings, np.ones(500), np.nan).point_masses


def test_a_histograms_valley(random):
    one = random.normal(size=1000)
    assert first_valley(np.sort(one), np.ones(1000)) == np.inf
    assert 1 < first_valley(np.sort(one + 6 * (np.arange(1000) % 2)), np.ones(1000)) < 5


@pytest.mark.parametrize(("apart", "low", "high"), [(1.5, 0.9, 1), (4, 0.25, 0.5), (9, 0, 0.1)])
def test_the_valley_between_clusters_deepens_with_their_distance(random, apart, low, high):
    truth = np.arange(2000) % 2
    rows = recoded(random.normal(size=(2000, 2)) + apart * truth[:, None] / np.sqrt(2))
    assert low <= valleys(rows, run_em(rows, rows.sums(truth, 2), 1.0, 1))[0, 1] <= high


def test_merging_rejoins_the_pieces_of_a_cluster(random):
    pieces = random.integers(0, 9, 900)
    rows = recoded(random.normal(size=(900, 2)) + 6 * (pieces // 3)[:, None])
    *_, three, _ = merge_down(rows, rows.sums(pieces, 9), 0.8)
    assert np.allclose(three, rows.sums(pieces // 3, 3), atol=1e-6)


def test_the_graph_links_nearest_neighbours_and_its_cuts_nest(random):
    points = random.normal(size=(300, 3))
    with Work() as work:
        graph = Graph.of(points, work)
    assert np.array_equal(
        graph.neighbours, np.argsort(cdist(points, points))[:, 1 : NEIGHBOURS + 1]
    )
    assert [len(set(graph.cut(k))) for k in range(2, 7)] == [2, 3, 4, 5, 6]
    for coarse, fine in itertools.pairwise(range(2, 7)):
        assert len(set(zip(graph.cut(coarse), graph.cut(fine), strict=True))) == fine


def test_parts_merge_by_the_greatest_normalised_cut(random):
    links = random.random((12, 12)) ** 4
    links += links.T
    parts, expected = [[at] for at in range(12)], []

    def cut(pair):
        return links[np.ix_(*pair)].sum() * sum(1 / links[part].sum() for part in pair)

    while len(parts) > 1:
        first, second = max(itertools.combinations(parts, 2), key=cut)
        expected.append(cut((first, second)))
        parts = [part for part in parts if part not in (first, second)] + [first + second]
    assert np.allclose(udfs.merging.merge_parts(links, np.zeros(12))[1], expected)


@pytest.mark.parametrize("gaussian", [True, False])
def test_density_against_a_sample(random, gaussian):
    numbers, codes = random.random((90, 3)), random.integers(0, 3, (90, 2), np.int32)
    weights, counts = np.array([0.3, 0.1]), random.random(40).astype(np.float32)
    distances = -np.expm1(-cdist(numbers, numbers[:40])) + (codes[:, None] != codes[:40]) @ weights
    points = udfs.strips.to_points(numbers, codes, np.zeros(3))
    sample = udfs.strips.to_strips(points.take(slice(40)), weights)
    lanes = udfs.strips.to_lanes(counts, 0)
    closeness = np.exp(-((distances / 0.5) ** 2)) if gaussian else distances < 0.5
    found = udfs.sampled_density.densities(sample, lanes, 0.5, gaussian, points)
    assert np.allclose(found, closeness @ counts, rtol=1e-4)


def test_seeds_and_lloyds_iterations_find_far_groups(random):
    truth = np.arange(500) % 40
    points = 30 * random.normal(size=(40, 3))[truth] + random.normal(0, 0.1, (500, 3))
    problem = Problem.of_points(points, np.ones(500))
    seeds = seed_rows(problem, 40, random)
    cost, labels = lloyd(problem, seeds, 10)
    assert np.array_equal(truth[seeds][labels], truth)
    means = np.array([points[truth == group].mean(axis=0) for group in range(40)])
    assert cost == pytest.approx(((points - means[truth]) ** 2).sum(), rel=1e-2)


def test_a_sample_by_importance_keeps_the_totals(random):
    counts, importance = random.integers(1, 4, 400).astype(float), 1 + 20 * (np.arange(400) < 10)
    totals = np.zeros(400)
    for _ in range(300):
        places, held = priority_sample(counts, 100, random, importance)
        totals[places] += held / 300
    assert totals[:10] == pytest.approx(counts[:10])
    assert totals.sum() == pytest.approx(counts.sum(), rel=0.02)
