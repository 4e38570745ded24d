"""Generated tables with known segments, or with none. Each is its columns, with `class`."""

import numpy as np

BUSINESS = (
    "plain", "skewed", "zeros", "noise", "flags", "rare", "missing", "wild", "uneven", "redundant",
    "all",
)  # fmt: skip
BLOBS = ("round", "flat", "uneven", "tilted", "noise", "spreads", "small", "classes")
CURVED = ("moons", "circles", "arms", "moons_noise")
NOISE = (
    "uniform_1", "uniform_2", "uniform_3", "uniform_8", "gaussian_2", "gaussian_6", "tilted_2",
    "tilted_5", "skewed_2", "skewed_5", "zeros_4", "integers_3", "mixed_3", "mixed_0", "income_3",
)  # fmt: skip


def _random(kind, seed):
    return np.random.default_rng([seed, *kind.encode()])


def _table(numbers, categories, truth):
    columns = {f"n{at}": np.array(values, float) for at, values in enumerate(numbers)}
    for at, values in enumerate(categories):
        columns[f"c{at}"] = [None if value < 0 else f"level {value:d}" for value in values]
    return columns | {"class": truth}


def _segments(random, rows, is_uneven):
    k = int(random.integers(3, 7))
    shares = 0.5 ** np.arange(k) + 0.03 if is_uneven else np.ones(k)
    return k, random.choice(k, rows, p=shares / shares.sum())


def business(kind, seed, rows=1500):
    """Segments in four amounts and two categories, with one kind of mess or all of them."""

    def has(mess):
        return kind in (mess, "all")

    def chance(share):
        return random.random(rows) < share

    random = _random(kind, seed)
    k, truth = _segments(random, rows, has("uneven"))
    numbers = [2.2 * random.permutation(k)[truth] + random.normal(size=rows) for _ in range(4)]
    categories = [
        np.where(chance(0.7), random.permutation(max(k, levels))[truth], random.choice(60, rows))
        % levels
        for levels in (3, 5)
    ]
    if has("skewed") or has("zeros"):
        numbers[:3] = [np.exp(0.6 * each) for each in numbers[:3]]
    if has("zeros"):
        numbers[:2] = [each * chance(random.uniform(0.2, 0.7, k)[truth]) for each in numbers[:2]]
        numbers.append(random.lognormal(size=rows) * chance(0.15))
    if has("noise"):
        numbers += [*random.normal(size=(3, rows)), *random.random((3, rows))]
        numbers += [*random.lognormal(size=(2, rows))]
    if has("flags"):
        categories += [chance(share).astype(int) for share in (0.5, 0.5, 0.4, 0.1)]
    if has("rare"):
        categories += [random.zipf(1.4, rows) % 500, chance(0.02) * random.integers(1, 9, rows)]
    if has("missing"):
        numbers = [np.where(chance(0.12), np.nan, each) for each in numbers]
        categories = [np.where(chance(0.12), -1, each) for each in categories]
    if has("wild"):
        for each in numbers[1:4]:
            each[random.integers(0, rows, 3)] = 1e4 * np.nanmax(each)
    if kind == "redundant":  # irrelevant facts, each stored twice
        city, size = random.integers(0, 8, rows), random.normal(size=rows)
        categories += [city, city // 3]
        numbers += [size, size + 0.05 * random.normal(size=rows)]
    return _table(numbers, categories, truth)


def blobs(kind, seed, rows=1500):
    """Gaussian clusters at least five deviations apart, or latent classes of categories."""
    random = _random(kind, seed)
    k, truth = _segments(random, rows, kind == "uneven")
    if kind == "classes":
        is_random = random.random((6, rows)) < 0.4
        return _table([], np.where(is_random, random.integers(0, k, (6, rows)), truth), truth)
    width = 2 if kind in ("flat", "noise") else 6
    while True:
        centres = random.normal(size=(k, width)) * (5 if width == 2 else 3)
        if np.sort(np.linalg.norm(centres[:, None] - centres, axis=2))[:, 1].min() > 5:
            break
    spreads = np.geomspace(0.4, 2, k) if kind == "spreads" else np.ones(k)
    if kind == "small":
        truth, centres[0] = np.where(random.random(rows) < 0.015, 0, truth % (k - 1) + 1), 30
    points = centres[truth] + random.normal(size=(rows, width)) * spreads[truth, None]
    if kind == "tilted":
        points = points @ random.normal(size=(width, width))
    if kind != "noise":
        return _table(points.T, [], truth)
    numbers = [*points.T, *random.random((3, rows)), *random.normal(size=(2, rows))]
    return _table(numbers, random.integers(0, 2, (2, rows)), truth)


def curved(kind, seed):
    random = _random(kind, seed)
    rows, step = (300, 1000, 3000)[seed % 3], seed % 3
    truth, along = random.integers(0, 2, rows), random.random(rows)
    if kind == "arms":
        radius = np.sqrt(0.05 + 0.95 * along) * (6 + 2 * step)
        places, spread = radius * np.exp(1j * (radius + np.pi * truth)), 0.25
    elif kind == "circles":
        places, spread = np.exp(2j * np.pi * along) / (1 + truth), 0.05 + 0.015 * step
    else:
        arc = np.exp(1j * np.pi * along)
        places, spread = np.where(truth, 1 + 0.5j - arc, arc), 0.07 + 0.015 * step
    numbers = [*(np.array([places.real, places.imag]) + random.normal(0, spread, (2, rows)))]
    if kind == "moons_noise":
        return _table([*numbers, random.random(rows)], [random.integers(0, 2, rows)], truth)
    return _table(numbers, [], truth)


def noise(kind, seed):
    """One cloud; `kind` ends in its number of numeric columns."""
    random = _random(kind, seed)
    kind, width = kind.split("_")
    shape = width, rows = int(width), (150, 600, 2000)[seed % 3]
    normal, uniform = random.normal(size=shape), random.random(shape)
    numbers = {
        "gaussian": normal,
        "tilted": random.normal(size=(width, width)) @ normal,
        "skewed": np.exp(normal),
        "zeros": np.exp(normal) * (uniform < 0.5),
        "integers": np.floor(10 * uniform),
        "income": np.exp(0.7 * (normal + random.normal(size=rows))),
    }.get(kind, uniform)
    levels = (2, 3, 5, 12) if kind == "mixed" else ()
    return _table(numbers, [random.integers(0, each, rows) for each in levels], np.zeros(rows, int))
