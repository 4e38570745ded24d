"""Reproduce the DPC_M and CBE papers: `python -m benchmarks.papers [--data FOLDER] [--quick]`.

Prints the tables of docs/papers.md. The defaults are the papers' own, and take days.
"""

import argparse
import warnings

import duckdb
import numpy as np
import pyarrow as pa
from sklearn.exceptions import ConvergenceWarning
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import minmax_scale, scale

import dbclust
from dbclust.core.agreement import accuracy, overlap, purity

from .problems import gaussians, polynomials, random_shape
from .reporting import header, row
from .tables import load_public, manifest

PAPERS = {"batches": 85, "problems": 36, "size": 1000, "runs": 100, "generations": 800}
QUICK = {"batches": 2, "problems": 3, "size": 100, "runs": 3, "generations": 40}
KINDS = ("disjoint", "overlapping", "concentric", "polynomial")
POLYNOMIAL_SIZE = 200
CHEBYSHEV = 3.1623  # deviations that hold 90% of any distribution

LITERAL = {"robust": False}
METHODS = {
    "cbe": (dbclust.cbe, LITERAL),
    "cbe, front": (dbclust.cbe, LITERAL | {"pick": "front"}),
    "enclus": (dbclust.enclus, LITERAL),
    "kmeans": (dbclust.kmeans, {}),
    "fuzzy_cmeans": (dbclust.fuzzy_cmeans, {}),
}
# The CBE paper's Tables 7, 9 and 10, in the order of METHODS.
PUBLISHED = {
    "disjoint": (0.980, 0.980, 0.981, 0.982, 0.983),
    "overlapping": (0.970, 0.970, 0.960, 0.576, 0.636),
    "concentric": (0.960, 0.960, 0.879, 0.475, 0.485),
    "polynomial": (0.920, 0.920, 0.870, 0.440, 0.460),
    "abalone": (0.596, 0.596, 0.563, 0.496, 0.511),
    "car": (0.917, 0.917, 0.896, 0.696, 0.712),
    "adult": (0.855, 0.855, 0.812, 0.774, 0.786),
    "hepatitis": (0.859, 0.859, 0.846, 0.782, 0.811),
    "yeast": (0.545, 0.545, 0.496, 0.470, 0.486),
}
PUBLISHED_MLP = {"abalone": 0.690, "car": 0.997, "adult": 1.0, "hepatitis": 0.987, "yeast": 0.750}


def heading(title, *columns):
    print(f"\n## {title}")
    header(*columns)


def agreement(labels, reference, measure=accuracy):
    """By default, the share of rows that match under the best one-to-one renaming of clusters."""
    return measure(overlap(labels, reference, np.ones(len(labels))))


def frame(numbers):
    return pa.table({f"x{at}": values.copy() for at, values in enumerate(numbers.T)})


def perceptron(numbers, classes):
    """The labels that an MLP gives the rows it was trained on, as in the paper."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = MLPClassifier(learning_rate_init=0.01, max_iter=100, random_state=0)
        return model.fit(scale(numbers), classes).predict(scale(numbers))


def public(con, folder, name, complete):
    """The options that fit a method to the table, and the class of each row."""
    options = load_public(con, folder, name, complete=complete)
    classes = con.sql("SELECT class FROM t").fetchnumpy()["class"]
    options |= {"k": manifest(folder)[name]["k"], "write": False}
    return options, np.unique(classes, return_inverse=True)[1]


def dpcm_accuracy(con, setting):
    heading("DPC_M", "Table", "Rows", "k", "k found", "dpcm, literal", "dpcm", "kprototypes")
    for name in ("statlog_heart", "cleveland", "credit", "australian", "acute", "adult"):
        options, classes = public(con, setting.data, name, complete=True)
        found = dbclust.dpcm(con, "t", **options | LITERAL | {"k": None}).k
        fits = [dbclust.dpcm(con, "t", **options, robust=robust) for robust in (False, True)]
        runs = (
            dbclust.kprototypes(con, "t", **options, starts=1, seed=seed)
            for seed in range(setting.runs)
        )
        mean = np.mean([agreement(run.labels, classes) for run in runs])
        scores = (agreement(fit.labels, classes) for fit in fits)
        row(name, f"{len(classes):,}", options["k"], found, *scores, mean)


def dpcm_ratio(con, setting):
    ratios = (0.005, 0.01, 0.015, 0.02, 0.03, 0.06, 0.08, 0.1, 0.15, 0.2)
    heading("DPC_M on credit", "p", *(f"{100 * p:g}%" for p in ratios))
    options, classes = public(con, setting.data, "credit", complete=True)
    fits = (dbclust.dpcm(con, "t", **options, **LITERAL, p=p) for p in ratios)
    row("Accuracy", *(agreement(fit.labels, classes) for fit in fits))


def one_problem(con, kind, size, random):
    """Every method's agreement with the trained classifier, and with the ideal one."""
    dimensions, k = random_shape(random)
    if kind == "polynomial":
        numbers, classes, ideal = polynomials(dimensions, k, min(size, POLYNOMIAL_SIZE), random)
        reference = perceptron(numbers, classes)
    else:
        numbers, classes, ideal = gaussians(kind, dimensions, k, size, random)
        # The columns of a class are independent, so this is the Bayes classifier.
        reference = GaussianNB().fit(numbers, classes).predict(numbers)
    fits = (method(con, frame(numbers), k, **own) for method, own in METHODS.values())
    return [(agreement(fit.labels, reference), agreement(fit.labels, ideal)) for fit in fits]


def synthetic(con, setting):
    """The paper's section 5.4: the deviation of problems is inferred from that of batch means."""
    heading(
        "Synthetic problems", "Problems", "Method", "Paper", "Mean", "Error", "Chebyshev", "Ideal"
    )
    for kind in setting.kinds:
        random = np.random.default_rng([setting.seed, KINDS.index(kind)])
        count = setting.batches * setting.problems
        both = np.array([one_problem(con, kind, setting.size, random) for _ in range(count)])
        scores, ideal = both[..., 0], both[..., 1].mean(axis=0)
        batch_means = scores.reshape(setting.batches, setting.problems, -1).mean(axis=1)
        deviations = batch_means.std(axis=0, ddof=1) * np.sqrt(setting.problems)
        bounds = np.maximum(scores.mean(axis=0) - CHEBYSHEV * deviations, 0)
        errors = scores.std(axis=0, ddof=1) / np.sqrt(count)
        for cells in zip(
            METHODS, PUBLISHED[kind], scores.mean(axis=0), errors, bounds, ideal, strict=True
        ):
            row(kind, *cells)


def dummy_coded(con, options):
    import pandas as pd

    table = con.sql("FROM t").df()[options["columns"]]
    table = pd.get_dummies(table, columns=options["categorical"]).astype(float)
    return minmax_scale(table.fillna(table.median()))


def real(con, setting):
    heading("Public tables", "Table", "Method", "Paper", "Accuracy", "Purity")
    for name, published_mlp in PUBLISHED_MLP.items():
        options, classes = public(con, setting.data, name, complete=False)
        for (title, (method, own)), paper in zip(METHODS.items(), PUBLISHED[name], strict=True):
            labels = method(con, "t", **options, **own).labels
            row(name, title, paper, agreement(labels, classes), agreement(labels, classes, purity))
        learnt = perceptron(dummy_coded(con, options), classes)
        row(name, "MLP", published_mlp, (learnt == classes).mean(), "")
        row(name, "one cluster", "", np.bincount(classes).max() / len(classes), "")


def dominates(first, second):
    """Or equals."""
    return first["entropy"] >= second["entropy"] and first["spread"] <= second["spread"]


def convergence(con, setting):
    heading(
        "The plain search",
        *("Rows", "Default: H", "g", "agreement", "ega: H", "g", "agreement"),
        *("Front dominates", "Choice dominates"),
    )
    for size in (10, 20, 50, 100, 300, 1000, 5000):
        random = np.random.default_rng(setting.seed)
        numbers, classes, _ = gaussians("disjoint", 5, 3, size, random)
        cells, fronts, choices = [], [], []
        for options in ({}, {"search": "ega", "generations": setting.generations}):
            fit = dbclust.cbe(con, frame(numbers), 3, **LITERAL, **options)
            fronts.append(fit.tables["front"].to_pylist())
            choices.append(next(point for point in fronts[-1] if point["is_chosen"]))
            cells += [choices[-1]["entropy"], choices[-1]["spread"], agreement(fit.labels, classes)]
        covered = sum(any(dominates(ours, plain) for ours in fronts[0]) for plain in fronts[1])
        verdict = "yes" if dominates(*choices) else "no"
        row(f"{len(classes):,}", *cells, f"{covered} of {len(fronts[1])} points", verdict)


PARTS = {part.__name__: part for part in (dpcm_accuracy, dpcm_ratio, synthetic, real, convergence)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", help="public tables, with manifest.json; some parts need them")
    parser.add_argument("--quick", action="store_true", help="a small run of every part")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--batches", type=int, help="of synthetic problems; at least 2")
    parser.add_argument("--problems", type=int, help="in a batch")
    parser.add_argument("--size", type=int, help="rows in a synthetic cluster")
    parser.add_argument("--runs", type=int, help="of k-prototypes")
    parser.add_argument("--generations", type=int, help="of the plain search")
    parser.set_defaults(**QUICK if parser.parse_args().quick else PAPERS)
    setting = parser.parse_args()
    with duckdb.connect() as con:
        for name in setting.only:
            if setting.data or PARTS[name] not in (dpcm_accuracy, dpcm_ratio, real):
                PARTS[name](con, setting)


if __name__ == "__main__":
    main()
