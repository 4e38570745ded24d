"""The earlier runs that a fit takes its k, ids and names from."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ..core.errors import DbclustError
from ..core.limits import MAX_CLUSTERS
from ..core.options import ALIGN_TO, GROUP_BY, LABEL_COLUMN, MODEL
from ..core.rows import Array
from ..core.settings import Settings
from ..features.groups import GroupKey
from ..features.readings import INTEGER_TYPES
from ..features.statistics import count_distinct
from ..models.model import Model
from ..models.segmentation import Segmentation
from ..source.names import fold_name
from ..source.relation import Column, Source
from .calls import Call
from .labeller import Labeller
from .labelling import Earlier, Overlap
from .numbering import Predecessor
from .provenance import provenance_of

# A model puts even a new group in some old cluster. As outliers, its rows must not win that id.
_USUAL_ROW_WEIGHT = 100


@dataclass(frozen=True)
class EarlierRun:
    labels: Earlier
    is_asked_for: bool = False
    model: Model | None = None
    k: int | None = None  # of a label column without groups

    def predecessors(
        self, overlap: Overlap, spans: Mapping[GroupKey, slice]
    ) -> dict[GroupKey, Predecessor]:
        """For each group that this run knew, from the overlap of all groups' clusters."""
        owners = [
            (key, span.start) for key, span in spans.items() for _ in range(span.start, span.stop)
        ]
        overlaps: dict[GroupKey, Overlap] = {}
        for (cluster, old), rows in overlap.items():
            key, first = owners[cluster]
            overlaps.setdefault(key, Counter())[cluster - first, old] = rows
        found = {}
        for key, own in overlaps.items():
            old_fit = segmentation_for(self.model, key)
            names = dict(zip(old_fit.ids.tolist(), old_fit.names, strict=True)) if old_fit else {}
            found[key] = Predecessor(own, names, self.is_asked_for, self.k)
        return found


def segmentation_for(model: Model | None, key: GroupKey) -> Segmentation | None:
    """A model without groups stands for every group."""
    return model.segmentations.get(key if model.is_grouped else ()) if model else None


def aligned_model(call: Call) -> Model | None:
    """The model that `align_to` names, unless it means a column."""
    if not (name := call.settings[ALIGN_TO]):
        return None
    column = call.source.find(name)
    model = call.models.find(name)
    if not (model or column):
        raise DbclustError(
            f"align_to names {name!r}, which is neither a column of {call.source.name} nor a "
            "stored model. See cluster_models() for the models."
        )
    if not model:
        return None
    if column and not _is_model_meant(model, column, call.settings):
        if column.is_ours:
            return None
        raise DbclustError(
            f"align_to names {name!r}, which is both a stored model and a column of "
            f"{call.source.name}. Rename the column, or import the model under another name."
        )
    if model.is_grouped and not _have_same_groups(model.settings, call.settings):
        raise DbclustError(
            f"Model {name!r} has ids within groups, so align_to needs the same "
            f"group_by := {model.settings[GROUP_BY]}."
        )
    return model


def _is_model_meant(model: Model, namesake: Column, settings: Settings) -> bool:
    """If it wrote the column, was fitted on it, or is being replaced."""
    made = provenance_of(namesake)
    wrote_it = made is not None and made.fit_id == model.fit_id
    return wrote_it or namesake.name in model.column_names or model.name == settings[MODEL]


def earlier_runs(
    call: Call, source: Source, aligned: Model | None, ks: Collection[int], writes_labels: bool
) -> list[EarlierRun]:
    """In order of precedence: `align_to`, the label column that is replaced, the model that is."""
    settings, found = call.settings, []
    if aligned:
        found.append(EarlierRun(_from_model(source, aligned), True, aligned))
    elif name := settings[ALIGN_TO]:
        found.append(EarlierRun(_from_column(source, source.column(name, "`align_to`")), True))
    elif writes_labels and (column := source.find(settings[LABEL_COLUMN])):
        made = provenance_of(column)
        if made and _have_same_groups(made.settings, settings):
            k = None if settings[GROUP_BY] else made.k
            found += [EarlierRun(_from_column(source, column), k=k)] if k in (None, *ks) else []
    replaced = call.models.find(name) if (name := settings[MODEL]) else None
    if not replaced or (aligned and replaced.name == aligned.name):
        return found
    old = replaced.segmentations.values()
    may_give_ids = (not found or replaced.is_grouped) and any(each.k in ks for each in old)
    has_names = any(name for each in old for name in each.names)
    if (may_give_ids or has_names) and _have_same_groups(replaced.settings, settings):
        with suppress(DbclustError):  # the table has changed too much for the old model to read
            found.append(EarlierRun(_from_model(source, replaced), model=replaced))
    return found


def _have_same_groups(first: Settings, second: Settings) -> bool:
    ours, theirs = ([fold_name(name) for name in each[GROUP_BY] or ()] for each in (first, second))
    return ours == theirs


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
    return Earlier([ids], lambda values: (values[0].to_numpy(), None))


def _from_model(source: Source, model: Model) -> Earlier:
    labeller, _ = Labeller.of_model(model, source, predicts=True, check=False)
    public = np.r_[model.all_ids, -1]

    def ids(values: Sequence[pa.Array]) -> tuple[Array, Array]:
        found = labeller(values)
        is_outlier = found.extras.get("is_outlier", np.ones(len(found.clusters), bool))
        return public[found.clusters], np.where(is_outlier, 1, _USUAL_ROW_WEIGHT)

    return Earlier(labeller.values_sql, ids)
