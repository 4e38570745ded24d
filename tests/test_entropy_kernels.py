"""The kernels of cbe and enclus, against the written-out table."""

from collections import Counter

import numpy as np
import pytest

from dbclust import udfs
from dbclust.core.rows import Rows, Space, collapse
from dbclust.core.settings import Settings
from dbclust.core.work import CancelledError, Work
from dbclust.methods import METHODS
from dbclust.methods.cbe.eclectic import Evolution, couples
from dbclust.methods.cbe.memetic import renumbered
from dbclust.methods.cbe.objectives import Individual, evaluate, pareto_front
from dbclust.methods.cbe.polish import marginal_costs
from dbclust.methods.enclus.grid import Grid
from dbclust.methods.maxent.coding import CodedTable
from dbclust.methods.maxent.partitions import cheapest, empty_moments, moments_of
from dbclust.udfs.coded import Costs

K = 3


def numeric_rows(values):
    numbers, none = np.array(values, float)[:, None], np.zeros(0, np.int64)
    space = Space(none, none, none, np.ones(1))
    return Rows(numbers, np.zeros((len(numbers), 0), np.int32), np.ones(len(numbers)), space)


def random_rows(size, numeric, levels):
    """Noise, with uneven counts and column weights."""
    random, levels = np.random.default_rng(0), np.array(levels, np.int64)
    number_weights, weights = random.uniform(0.5, 2, numeric), random.uniform(0.5, 2, len(levels))
    return collapse(
        random.random((size, numeric)) * number_weights,
        random.integers(levels, size=(size, len(levels))).astype(np.int32),
        random.integers(1, 5, size).astype(float),
        Space(levels, weights, weights, number_weights),
    )


def coded_rows(rows):
    return CodedTable.of(rows).coded


def score(coded, labels, k=K):
    return evaluate(coded, np.array([labels], np.int32), k)[0]


def naive_prices(numbers, cells, costs):
    base, means, slopes, cell_costs = costs
    return np.array(
        [
            base + (slopes * (row - means) ** 2).sum(axis=1) + cell_costs[:, own[own >= 0]].sum(1)
            for row, own in zip(numbers, cells, strict=True)
        ]
    )


def random_costs(coded):
    random = np.random.default_rng(2)
    return Costs(*(random.random(array.shape) for array in empty_moments(coded, K)))


@pytest.fixture(params=[(3, []), (0, [4, 5, 6, 3]), (2, [3, 7])], ids=["numeric", "codes", "mixed"])
def case(request):
    """Coded rows, a random partition, and its clusters with every dummy and copy written out."""
    rows = random_rows(900, *request.param)
    labels = np.random.default_rng(1).integers(K, size=len(rows), dtype=np.int32)
    columns = zip(rows.codes.T, rows.space.levels, rows.space.category_weights, strict=True)
    dummies = [np.eye(levels)[codes] * weight for codes, levels, weight in columns]
    dense, copies = np.hstack([rows.numbers, *dummies]), rows.counts.astype(int)
    clusters = [np.repeat(dense, copies * (labels == cluster), 0) for cluster in range(K)]
    return coded_rows(rows), labels, dense, clusters


@pytest.mark.parametrize(
    ("labels", "entropy", "spread"),
    [
        ([0, 0, 0, 1, 1], 2.584, 1.316),
        ([0, 0, 0, 1, 0], 2.000, 3.960),
        ([1, 0, 0, 1, 1], 2.584, 4.059),
    ],
)
def test_tables_3_to_5(labels, entropy, spread):
    found = score(coded_rows(numeric_rows([9, 10, 11, 2, 1])), labels, 2)
    # The paper truncates to three decimals.
    assert found[1:] == pytest.approx((entropy, spread), abs=1e-3)


def test_objectives(case):
    coded, labels, _, clusters = case
    entropy = sum(np.log2(len(members)) for members in clusters)
    spread = sum(members.std(axis=0).sum() for members in clusters)
    assert score(coded, labels)[1:] == pytest.approx((entropy, spread))
    assert score(coded, (labels + 1) % K)[1:] == score(coded, labels)[1:]


def test_a_large_mean_does_not_swallow_the_spread():
    values = 1e12 + np.arange(999) % 3
    found = score(coded_rows(numeric_rows(values)), np.zeros(999), 1)
    assert found.spread == pytest.approx(values.std())


def test_cheapest_cluster_with_unseen_levels(case):
    coded = case[0]
    cells, costs = coded.cells.copy(), random_costs(coded)
    cells[::3, :1] = -1
    prices = naive_prices(coded.numbers, cells, costs)
    labels, least = cheapest(coded.numbers, cells, costs)
    assert (labels == prices.argmin(axis=1)).all()
    assert least == pytest.approx(prices.min(axis=1))


def test_soft_shares(case):
    coded = case[0]
    costs, moments = random_costs(coded), empty_moments(coded, K)
    densities = np.exp(-naive_prices(coded.numbers, coded.cells, costs))
    shares = densities * (coded.counts / densities.sum(axis=1))[:, None]
    length = udfs.pricing.share_rows(coded, costs, moments, np.empty(K))
    assert length == pytest.approx(-coded.counts @ np.log(densities.sum(axis=1)))
    assert moments.sizes == pytest.approx(shares.sum(axis=0))
    assert moments.squares == pytest.approx(shares.T @ coded.numbers**2)


def test_marginal_cost_is_close_to_the_exact_change(case):
    coded, labels, dense, clusters = case
    reward, costs = marginal_costs(coded, moments_of(coded, labels, K), 1.0)

    def objective(members):
        return members.std(axis=0).sum() - reward * np.log(len(members))

    exact = np.array(
        [
            [objective(np.vstack([members, row])) - objective(members) for members in clusters]
            for row in dense[:20]
        ]
    )
    found = naive_prices(coded.numbers[:20], coded.cells[:20], costs)
    assert found == pytest.approx(exact, abs=0.02 * np.abs(exact).max())


def test_moves_keep_the_moments_current_and_lower_the_objective(case):
    coded, labels, _, _ = case
    moments, before = moments_of(coded, labels, K), score(coded, labels)
    reward, costs = marginal_costs(coded, moments, 1.0)
    order = np.random.default_rng(3).permutation(len(labels))
    moves = udfs.local_search.move_rows(
        coded, order, reward, labels, moments, costs, *np.zeros((2, K))
    )
    assert moves == (labels != before.labels).sum() > 0
    for kept, fresh in zip(moments, moments_of(coded, labels, K), strict=True):
        assert kept == pytest.approx(fresh)
    after = score(coded, labels)
    assert after.spread - before.spread < reward * np.log(2) * (after.entropy - before.entropy)


@pytest.mark.parametrize(("length", "start"), [(1, 0), (2, 1), (7, 0), (7, 5), (8, 7), (8, -1)])
def test_annular_crossover(length, start):
    parents = np.arange(2 * length, dtype=np.int32).reshape(2, length)
    half_ring = [(start + step) % length for step in range(length // 2) if start >= 0]
    children = parents.copy()
    udfs.genetic.cross_rings(children, np.array([start]))
    assert (children == np.where(np.isin(range(length), half_ring), parents[::-1], parents)).all()


def test_mutation_by_expected_count():
    parent = np.arange(10_000, dtype=np.int32) % 50
    run = Evolution(None, 50, None, None, 0.9, 0.09, np.random.default_rng(0), None)
    children = run.breed([(parent, parent)])
    assert children.max() == 49
    # Two mutations can fall on one gene.
    assert (children != parent).mean() == pytest.approx(1 - np.exp(-0.09), abs=0.003)


def test_best_is_mated_with_worst():
    population = [Individual(rank, 0, 0) for rank in range(6)]
    assert list(couples(population)) == [(0, 5), (1, 4), (2, 3)]


def test_front_is_the_undominated_set():
    draws = np.random.default_rng(0).integers(12, size=(60, 2)).tolist()
    points = [(entropy, spread + entropy) for entropy, spread in draws]
    expected = {
        a for a in points if not any(b[0] >= a[0] and b[1] <= a[1] and b != a for b in points)
    }
    front = pareto_front([Individual(None, *point) for point in points])
    assert [individual[1:] for individual in front] == sorted(expected)


def test_renumbering_undoes_a_permutation():
    labels = np.arange(40, dtype=np.int32) % 4
    assert (renumbered(np.int32([2, 0, 3, 1])[labels], labels, np.ones(40), 4) == labels).all()


def test_grid_entropy():
    random = np.random.default_rng(0)
    bins, counts = random.integers(16, size=(500, 9), dtype=np.uint8), random.integers(1, 9, 500)
    asked = [(3,), (0, 8), (1, 2), (2, 4, 7), tuple(range(8)), (0,)]
    with Work(2) as work:
        grid = Grid(bins, counts, work)
        grid.measure(asked)
    for columns in asked:
        cells = Counter(map(tuple, np.repeat(bins[:, columns], counts, 0)))
        shares = np.array(list(cells.values())) / counts.sum()
        assert grid[columns] == pytest.approx((-shares @ np.log2(shares), len(cells)))


def with_one_heavy_row():
    rows = random_rows(15, 2, [2])
    rows.counts[3] = 1e9
    return rows


AWKWARD = {
    "one row": random_rows(1, 1, []),
    "two rows": random_rows(2, 1, []),
    "one category": random_rows(30, 0, [5]),
    "categories": random_rows(25, 0, [3, 4]),
    "many levels": random_rows(20, 2, [5000]),
    "heavy": with_one_heavy_row(),
    "nearly equal": numeric_rows([0, 1e-300, 2e-300, 1 - 1e-16, 1]),
    "huge": numeric_rows([-1e150, 0, 1, 2, 1e150]),
}
QUICK = {"generations": 2, "population": 5}
VARIANTS = [("cbe", QUICK), ("cbe", QUICK | {"pick": "front"}), ("cbe", QUICK | {"search": "ega"})]


def fit(name, rows, work, **options):
    method = METHODS[name]
    settings = Settings.checked(method.name, method.options, options)
    found = method.fit(rows, settings, work)
    return found, method.assigner(found.arrays, rows.space)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("name", "options"), [*VARIANTS, ("enclus", {})])
@pytest.mark.parametrize("table", AWKWARD)
def test_exactly_k_clusters(name, options, table):
    rows = AWKWARD[table]
    for k in {None, 1, min(2, len(rows)), max(len(rows) - 1, 1), len(rows)}:
        with Work(2) as work:
            found, assign = fit(name, rows, work, k=k, **options)
        clusters = set(range(k or found.k))
        assert set(assign(rows.numbers, rows.codes).labels) == clusters
        assert set(assign(rows.numbers + 1e150, np.full_like(rows.codes, -1)).labels) <= clusters
        assert len(assign(rows.numbers[:0], rows.codes[:0]).labels) == 0


@pytest.mark.parametrize(("name", "options"), [*VARIANTS, ("enclus", {})])
def test_threads_do_not_change_the_fit(name, options):
    with Work(1) as one, Work(3) as three:
        first, second = (
            fit(name, random_rows(400, 2, [4]), work, k=4, **options)[0].arrays
            for work in (one, three)
        )
    assert all(np.array_equal(first[key], second[key]) for key in first)


def test_an_endless_search_can_be_cancelled():
    class Impatient(Work):
        def advance(self, done):
            if 0 < done < 1:
                self.cancelled.set()
            super().advance(done)

    with pytest.raises(CancelledError), Impatient() as work:
        fit("cbe", random_rows(50, 2, []), work, k=2, search="ega", generations=10**9)
