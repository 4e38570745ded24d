"""CBE: clustering based on entropy (Aldana-Bobadilla and Kuri-Morales, 2015)."""

import numpy as np
import pyarrow as pa

from ...core.options import ROBUST, SEED, K
from ...core.rows import Array, Rows
from ...core.settings import INTEGER, NUMBER, TEXT, Option, Settings
from ...core.work import Work
from ..maxent.coding import CodedTable
from ..maxent.mixture import Coder, fit_mixtures, kmeans_start, settle_k
from ..maxent.partitions import partition
from ..maxent.rule import cheapest_label, rule_arrays, without_rows
from ..method import Fit, Method, Table
from .choice import Candidate, choose
from .eclectic import Evolution, plain_search
from .memetic import memetic_search
from .shells import fit_shells

SEARCH = Option(
    "search",
    TEXT,
    "memetic",
    "From good starts with local search, or the paper's plain genetic algorithm.",
    ("memetic", "ega"),
)
PICK = Option(
    "pick",
    TEXT,
    "shortest",
    "Take the shortest code of all, or of the Pareto front; 'ega' keeps to its front.",
    ("shortest", "front"),
)
POPULATION = Option("population", INTEGER, None, "Individuals: 16, or 100 for 'ega'.", (), 2, 1_000)
GENERATIONS = Option(
    "generations",
    INTEGER,
    None,
    "By default 1 to 10, by the table's size, or 800 for 'ega'.",
    minimum=1,
)
CROSSOVER = Option("crossover", NUMBER, 0.9, "The chance that a couple is crossed.", (), 0, 1)
MUTATION = Option("mutation", NUMBER, 0.09, "Mutations per gene of a child.", (), 0, 1)

_MIXTURE_STARTS = 6
_KEPT_MIXTURES = 3  # with one k-means, for tables that no mixture suits, they start the search
_OFF_THE_FRONT = (
    "the partition of shortest code lies off the Pareto front; pick := 'front' stays on it"
)


def _fit(rows: Rows, settings: Settings, work: Work) -> Fit:
    # Streams of their own, so that naming the k that was chosen gives the same fit.
    for_sample, for_k, random = np.random.default_rng(settings[SEED]).spawn(3)
    coded_table = CodedTable.of(rows)
    coded, coder = coded_table.coded, Coder.of(coded_table, for_sample, work)
    k, notes = settle_k(coder, settings[K], for_k)
    tuning = settings[POPULATION], settings[GENERATIONS], settings[CROSSOVER], settings[MUTATION]
    run, rivals = Evolution(coded, k, *tuning, random=random, work=work), []
    if settings[SEARCH] == "ega":
        with work.stage("search"):
            front = plain_search(run)
    else:
        with work.stage("starts"):
            mixtures = fit_mixtures(coder, k, _MIXTURE_STARTS, random)
            starts = [partition(coded, each.costs, work) for each in mixtures[:_KEPT_MIXTURES]]
            starts.append(kmeans_start(coded_table.rows, coded, k, random, work))
            if settings[PICK] == "shortest":
                rivals = mixtures + fit_shells(coder, k)
        with work.stage("search"):
            front = memetic_search(run, starts)
    with work.stage("pick"):
        candidates, chosen, costs = choose(coded, coder, k, front, rivals)
        arrays = rule_arrays(coded_table, costs, chosen.individual.labels, work)
    table = _front_table(candidates, chosen, rows.counts, coder.size)
    notes += [] if chosen.on_front else [_OFF_THE_FRONT]
    return Fit(k, arrays, notes, tables={"front": lambda names: table})


def _front_table(
    candidates: list[Candidate], chosen: Candidate, counts: Array, rows_coded: float
) -> pa.Table:
    records = [
        {
            "entropy": each.individual.entropy,
            "spread": each.individual.spread,
            "code_length": each.length / rows_coded / np.log(2),
            "shares": np.sort(np.bincount(each.individual.labels, counts))[::-1] / counts.sum(),
            "on_front": each.on_front,
            "is_chosen": each is chosen,
        }
        for each in candidates
    ]
    return pa.Table.from_pylist(records)


CBE = Method(
    name="cbe",
    summary="Clustering based on entropy (CBE): even clusters of small spread, by genetic search.",
    fit=_fit,
    assigner=cheapest_label,
    own_options=(
        SEARCH,
        PICK,
        POPULATION,
        GENERATIONS,
        CROSSOVER,
        MUTATION,
        ROBUST,
    ),
    without_rows=without_rows,
    tables={
        "front": Table(
            "The Pareto front of `cbe`, entropy against spread, and the partition that it chose.",
            {
                "entropy": "DOUBLE",
                "spread": "DOUBLE",
                "code_length": "DOUBLE",
                "shares": "DOUBLE[]",
                "on_front": "BOOLEAN",
                "is_chosen": "BOOLEAN",
            },
        )
    },
)
