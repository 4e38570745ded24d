"""Public cluster ids: by size, or taken over from an earlier run. Names follow the same way."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
import pyarrow as pa

from ..core.agreement import best_matching
from ..core.errors import DbclustError
from ..core.limits import MAX_CLUSTERS
from ..core.options import ALIGN_TO, LABEL_COLUMN, MODEL
from ..core.rows import Array
from ..features.readings import INTEGER_TYPES
from ..features.statistics import count_distinct
from ..models.model import Model
from ..source.relation import Column, Source
from .calls import Call
from .labelling import Earlier, Tally

Overlap = Counter[tuple[int, int]]

# A model puts even a new group in some old cluster. As outliers, its rows must not win that id.
_USUAL_ROW_WEIGHT = 100


@dataclass(frozen=True)
class Predecessor:
    """An earlier run, and what the new clusters take from it."""

    gives_ids: bool
    model: Model | None = None


def predecessors(
    call: Call, source: Source, k: int, writes_labels: bool
) -> list[tuple[Predecessor, Earlier]]:
    """In order of precedence: `align_to`, the label column that is replaced, the model that is."""
    settings, found = call.settings, []
    if name := settings[ALIGN_TO]:
        if column := source.find(name):
            found.append((Predecessor(True), _from_column(source, column)))
        elif model := call.models.find(name):
            found.append((Predecessor(True, model), _from_model(source, model)))
        else:
            raise DbclustError(
                f"align_to names {name!r}, which is neither a column of {source.name} nor a stored "
                "model. See cluster_models() for the models."
            )
    column = source.find(settings[LABEL_COLUMN])
    if writes_labels and not found and column and column.fitted_k == k:
        found.append((Predecessor(True), _from_column(source, column)))
    replaced = call.models.find(name) if (name := settings[MODEL]) else None
    if replaced and all(source.find(name) for name in replaced.encoding.names):
        gives_ids = not found and replaced.k == k
        if gives_ids or any(replaced.names):
            found.append((Predecessor(gives_ids, replaced), _from_model(source, replaced)))
    return found


def _from_column(source: Source, column: Column) -> Earlier:
    is_whole = column.type_id in INTEGER_TYPES | {"double", "float"}
    if not is_whole or (
        not column.is_ours and count_distinct(source, column.sql)[0] > MAX_CLUSTERS
    ):
        raise DbclustError(
            f"Column {column.name!r} does not hold cluster ids (at most {MAX_CLUSTERS:,} whole "
            "numbers). Set align_to to a label column or a stored model."
        )
    ids = f"coalesce(try_cast({column.sql} AS INTEGER), -1)"
    return Earlier([ids], lambda values: (values[0].to_numpy(), 1))


def _from_model(source: Source, model: Model) -> Earlier:
    encoding, _ = model.encoding.adapt(source)

    def ids(values: Sequence[pa.Array]) -> tuple[Array, Array]:
        found = model.only.predict(*encoding.encode(values))
        return model.ids[found.labels], np.where(found.extras["is_outlier"], 1, _USUAL_ROW_WEIGHT)

    return Earlier(encoding.values_sql(source), ids)


def number_clusters(tally: Tally, earlier: list[Predecessor]) -> tuple[Array, list[str | None]]:
    """Each cluster's id and name."""
    k = len(tally.sizes)
    ids: dict[int, int] = {}
    names: dict[int, str | None] = {}
    taken: set[int] = set()
    for predecessor, overlap in zip(earlier, tally.overlaps, strict=True):
        old_ids = {old for _, old in overlap}
        model = predecessor.model
        matches = _matches(overlap, k, old_ids | set(model.ids.tolist() if model else ()))
        if predecessor.gives_ids:
            ids, taken = matches, old_ids | set(matches.values())
        if model:
            name_of = dict(zip(model.ids.tolist(), model.names, strict=True))
            shared = {new: old for new, old in matches.items() if overlap[new, old]}
            names = {new: name_of[old] for new, old in shared.items()} | names
    unused = (number for number in count() if number not in taken)
    for cluster in np.argsort(-tally.sizes, kind="stable").tolist():
        if cluster not in ids:
            ids[cluster] = next(unused)
    return np.array([ids[at] for at in range(k)], np.int32), [names.get(at) for at in range(k)]


def _matches(overlap: Overlap, k: int, old_ids: set[int]) -> dict[int, int]:
    olds = sorted(old_ids)
    place = {old: at for at, old in enumerate(olds)}
    table = np.zeros((k, len(olds)))
    for (cluster, old), rows in overlap.items():
        table[cluster, place[old]] = rows
    return {int(new): olds[at] for new, at in zip(*best_matching(table), strict=True)}
