"""Generated tables whose groups are plain to see, each with one trait that trips methods up.

Each function takes a random generator and returns the columns and every row's group.
"""

import numpy as np

KINDS = {}


def kind(function):
    KINDS[function.__name__] = function
    return function


def _named(points, prefix="x"):
    return {f"{prefix}{at}": values.copy() for at, values in enumerate(np.transpose(points))}


def _apart(random, k, width, distance):
    """Centres, of which the nearest two are that far apart."""
    centres = [random.normal(size=width)]
    while len(centres) < k:
        tries = random.normal(size=(20, width))
        gaps = np.linalg.norm(tries[:, None] - centres, axis=2).min(axis=1)
        centres.append(tries[gaps.argmax()])
    gaps = np.linalg.norm(np.array(centres)[:, None] - centres, axis=2)
    return np.array(centres) * distance / gaps[gaps > 0].min()


def _round_groups(random, sizes, width, distance=8, spreads=None):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    spread = 1 if spreads is None else np.array(spreads)[truth, None]
    noise = random.normal(size=(len(truth), width)) * spread
    return _named(_apart(random, len(sizes), width, distance)[truth] + noise), truth


def _levels(codes):
    return np.char.add("level ", np.asarray(codes).astype(str))


@kind
def small_beside_large(random):
    return _round_groups(random, [2800, 90, 40, 25], 3, 10)


@kind
def a_few_rows_in_ten_thousand(random):
    return _round_groups(random, [9950, 50], 2, 12)


@kind
def tight_beside_loose(random):
    columns, truth = _round_groups(random, [300] * 3, 3, 2.5, [0.25] * 3)
    loose = random.normal(14, 3, (400, 3))
    return _named(np.r_[np.transpose([*columns.values()]), loose]), np.r_[truth, [3] * 400]


@kind
def cities(random):
    """Three pairs of near cities, far from each other."""
    regions = _apart(random, 3, 2, 30).repeat(2, axis=0)
    angles = random.uniform(0, 2 * np.pi, 3).repeat(2) + np.tile([0, np.pi], 3)
    truth = random.choice(6, 1800, p=[0.3, 0.1, 0.2, 0.15, 0.15, 0.1])
    centres = regions + 0.6 * np.c_[np.cos(angles), np.sin(angles)]
    return _named(centres[truth] + random.normal(0, 0.1, (1800, 2))), truth


@kind
def sixty_groups_in_a_plane(random):
    return _round_groups(random, [80] * 60, 2, 9)


@kind
def sixty_groups_in_eight_columns(random):
    return _round_groups(random, [60] * 60, 8, 9)


@kind
def twenty_kinds_of_answers(random):
    truth = random.integers(0, 20, 3000)
    usual = random.integers(0, 6, (20, 14))[truth]
    answers = np.where(random.random(usual.shape) < 0.1, random.integers(0, 6, usual.shape), usual)
    return _named(_levels(answers), "q"), truth


@kind
def groups_in_one_column(random):
    truth = random.integers(0, 4, 800)
    return {"x": 8 * truth + random.normal(size=800)}, truth


@kind
def skewed_amounts(random):
    columns, truth = _round_groups(random, [900, 450, 150], 3, 6)
    return {name: np.exp(0.5 * values).round(3) for name, values in columns.items()}, truth


@kind
def product_mixes(random):
    """Groups differ in what they buy, and rows far more in how much."""
    truth = random.integers(0, 4, 1600)
    tastes = 2 + 25 * (np.arange(8) // 2 == truth[:, None])
    shares = random.gamma(tastes)
    totals = random.lognormal(5, 1.2, (1600, 1))
    return _named((totals * shares / shares.sum(axis=1, keepdims=True)).round(2), "spend"), truth


@kind
def ratings(random):
    truth = random.integers(0, 4, 1000)
    means = np.where(np.arange(12) // 3 == truth[:, None], 4.4, 2.0)
    return _named(np.rint(random.normal(means, 0.8)).clip(1, 5).astype(int), "q"), truth


@kind
def sparse_flags(random):
    truth = random.integers(0, 5, 1500)
    chances = np.where(np.arange(75) // 15 == truth[:, None], 0.35, 0.01)
    return _named((random.random(chances.shape) < chances).astype(int), "has"), truth


@kind
def half_missing(random):
    truth = random.integers(0, 3, 1200)
    points = 2.5 * np.array([random.permutation(3) for _ in range(14)]).T[truth]
    points += random.normal(size=points.shape)
    return _named(np.where(random.random(points.shape) < 0.5, np.nan, points)), truth


@kind
def a_size_in_five_units(random):
    columns, truth = _round_groups(random, [300] * 3, 2)
    size = random.lognormal(0, 0.4, 900)
    return columns | _named(np.outer(size, [1, 2.54, 12, 100, 0.3]).round(2), "size"), truth


@kind
def dummy_columns(random):
    columns, truth = _round_groups(random, [300] * 4, 2)
    shop = random.choice(6, 1200, p=[0.55, 0.15, 0.1, 0.1, 0.05, 0.05])
    return columns | _named(np.eye(6, dtype=int)[shop], "shop"), truth


@kind
def a_category_and_its_code(random):
    columns, truth = _round_groups(random, [300] * 3, 2)
    state = random.integers(0, 7, 900)
    return columns | {"state": _levels(state), "nr": state, "area": _levels(state // 3)}, truth


@kind
def two_weakly_related_categories(random):
    columns, truth = _round_groups(random, [300] * 3, 2)
    channel = random.integers(0, 3, 900)
    device = np.where(random.random(900) < 0.4, channel, random.integers(0, 3, 900))
    return columns | {"channel": _levels(channel), "device": _levels(device)}, truth


@kind
def telling_codes(random):
    """Codes that follow the group, in no useful order."""
    truth = random.integers(0, 4, 1200)
    usual = np.array([random.permutation(6)[:4] for _ in range(7)]).T[truth]
    codes = np.where(random.random(usual.shape) < 0.2, random.integers(0, 6, usual.shape), usual)
    return _named(codes + 1, "answer"), truth


@kind
def a_small_table(random):
    return _round_groups(random, [12, 10, 8], 2, 12)


@kind
def rows_repeated_by_a_join(random):
    columns, truth = _round_groups(random, [100] * 3, 3)
    copies = random.integers(1, 20, 300)
    return {name: values.repeat(copies) for name, values in columns.items()}, truth.repeat(copies)
