"""ENCLUS (Cheng, Fu and Zhang, 1999): rank subspaces by entropy, then cluster in the best."""

from functools import partial

import numpy as np
import pyarrow as pa

from ...core.options import ROBUST, SEED, K
from ...core.rows import Rows, Space
from ...core.settings import Settings
from ...core.work import Work
from ..maxent.coding import CodedTable
from ..maxent.mixture import Coder, fit_mixtures, settle_k
from ..maxent.partitions import partition
from ..maxent.rule import cheapest_label, rule_arrays, without_rows
from ..method import Arrays, Assigner, Fit, Method, Table
from .grid import Columns
from .projection import first_with_k_rows, project
from .subspaces import Subspace, rank_subspaces

_STARTS = 8
_SUBSPACE_COLUMNS = {
    "rank": "INTEGER",
    "column_names": "VARCHAR[]",
    "entropy": "DOUBLE",
    "interest": "DOUBLE",
    "interest_gain": "DOUBLE",
    "score": "DOUBLE",
    "is_chosen": "BOOLEAN",
}


def _fit(rows: Rows, settings: Settings, work: Work) -> Fit:
    for_grid, for_sample, for_k, random = np.random.default_rng(settings[SEED]).spawn(4)
    with work.stage("subspaces"):
        subspaces = rank_subspaces(rows, for_grid, work)
        ranking = [each.columns for each in subspaces]
        columns, within = first_with_k_rows(rows, ranking, settings[K] or 1, work)
    coded_table = CodedTable.of(within)
    coder = Coder.of(coded_table, for_sample, work)
    k, notes = settle_k(coder, settings[K], for_k)
    with work.stage("mixture"):
        costs = fit_mixtures(coder, k, _STARTS, random)[0].costs
        arrays = rule_arrays(coded_table, costs, partition(coded_table.coded, costs, work), work)
    return Fit(
        k,
        arrays | {"subspace": np.array(columns)},
        [_subspace_note(ranking, columns), *notes],
        tables={"subspaces": partial(_subspace_table, subspaces, columns)},
    )


def _subspace_note(ranking: list[Columns], columns: Columns) -> str:
    if columns in ranking:
        rank = ranking.index(columns) + 1
        return f"clustered in {len(columns)} columns: rank {rank} of enclus_subspaces"
    reason = "has k distinct rows" if ranking else "stands out from chance"
    return f"no subspace {reason}: clustered in all columns"


def _subspace_table(subspaces: list[Subspace], chosen: Columns, names: list[str]) -> pa.Table:
    records = [
        each._asdict()
        | {
            "rank": rank,
            "column_names": sorted(names[column] for column in each.columns),
            "is_chosen": each.columns == chosen,
        }
        for rank, each in enumerate(subspaces, 1)
    ]
    return pa.table({name: [each[name] for each in records] for name in _SUBSPACE_COLUMNS})


def _assigner(arrays: Arrays, space: Space) -> Assigner:
    assign = cheapest_label(arrays, space)
    return lambda numbers, codes: assign(*project(numbers, codes, arrays["subspace"]))


ENCLUS = Method(
    name="enclus",
    summary="ENCLUS: finds the few columns that depend on one another, and clusters in those.",
    fit=_fit,
    assigner=_assigner,
    own_options=(ROBUST,),
    without_rows=without_rows,
    tables={
        "subspaces": Table(
            "The subspaces that `enclus` found, best first, with their entropy and interest.",
            _SUBSPACE_COLUMNS,
        )
    },
)
