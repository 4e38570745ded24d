"""From a source to a model whose labels have been counted: the steps that every run shares."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from ..core.errors import listed
from ..core.options import ALIGN_TO, GROUP_BY, MODEL
from ..features.groups import GroupKey, group_columns, group_key_sql, group_text
from ..features.survey import Survey
from ..methods.method import Method
from ..models.model import Model
from ..source.relation import Source
from .calls import Call
from .earlier import EarlierRun, aligned_model, earlier_runs
from .fitting import Fitted
from .grouping import Fitter
from .labeller import Labeller, Rule
from .labelling import Labelling, Tally
from .making import make_model, make_segmentation
from .preparing import survey_for_fit
from .private_levels import final_assigner
from .sizing import LeastSize

Labels = TypeVar("Labels")


class Run(NamedTuple, Generic[Labels]):
    fits: dict[GroupKey, Fitted]
    model: Model
    source: Source  # narrowed to the rows that take part
    labels: Labels  # as the last pass kept them


def fit_and_label(
    method: Method,
    call: Call,
    label: Callable[[Source, Labelling], tuple[Tally, Labels]],
    writes_labels: bool,
) -> Run[Labels]:
    """`label` makes a pass over all rows: one, unless that shows a cluster under `min_size`."""
    settings, work = call.settings, call.session.work
    aligned = aligned_model(call)
    found = survey_for_fit(call.source, settings | ({ALIGN_TO: None} if aligned else {}))
    source, fitter = found.source, Fitter(method, settings, aligned)
    groups = group_columns(source, settings[GROUP_BY])
    weight_sql = found.weights.sql if found.weights else None
    fits = fitter.fit_all(found)
    demands = dict.fromkeys(fits, least) if (least := LeastSize.of(settings)) else {}
    while True:
        runs = earlier_runs(call, source, aligned, {fit.k for fit in fits.values()}, writes_labels)
        rules = {key: Rule(fit.encoding, final_assigner(fit), fit.k) for key, fit in fits.items()}
        labeller = Labeller.of(source, rules, list(map(group_key_sql, groups)))
        tally, labels = label(source, Labelling(labeller, weight_sql, [run.labels for run in runs]))
        spans = labeller.spans
        stricter = {
            key: demand.raised(fits[key], tally.sizes[spans[key]], tally.weights[spans[key]])
            for key, demand in demands.items()
        }
        demands = {key: demand for key, demand in stricter.items() if demand}
        if not demands:
            break
        fits |= {
            key: fitter.fit(key, fits[key].prepared, each, work) for key, each in demands.items()
        }
    if skipped := 1 - source.row_count / call.source.row_count:
        fits = {key: _with_gaps(fit, skipped) for key, fit in fits.items()}
    model = _model(method, call, fits, labeller, tally, runs)
    if groups:
        model = replace(
            model,
            settings=settings | {GROUP_BY: [column.name for column in groups]},
            group_types=tuple(column.type for column in groups),
            shared_notes=_shared_notes(found, aligned, fits),
        )
    return Run(fits, model, source, labels)


def _shared_notes(found: Survey, aligned: Model | None, keys: Collection[GroupKey]) -> list[str]:
    # Each group counts its own gaps.
    notes = [note for note in found.notes if not note.startswith("filled")]
    if aligned and aligned.is_grouped and (gone := aligned.segmentations.keys() - set(keys)):
        notes.append(f"groups that vanished: {listed(sorted(map(group_text, gone)))}")
    return notes


def _with_gaps(fitted: Fitted, skipped: float) -> Fitted:
    """The fitted rows have no gaps, and no column had more than the rows that were skipped."""
    gaps = np.full(len(fitted.encoding.features), skipped)
    return replace(fitted, prepared=replace(fitted.prepared, gaps=gaps))


def _model(
    method: Method,
    call: Call,
    fits: dict[GroupKey, Fitted],
    labeller: Labeller,
    tally: Tally,
    runs: list[EarlierRun],
) -> Model:
    spans, unseen = labeller.spans, tally.level_notes()
    earlier = [
        run.predecessors(each, spans) for run, each in zip(runs, tally.overlaps, strict=True)
    ]
    segmentations = {
        key: make_segmentation(
            fitted,
            tally.sizes[spans[key]],
            tally.weights[spans[key]],
            [by_group[key] for by_group in earlier if key in by_group],
            unseen.get(key, ()),
        )
        for key, fitted in fits.items()
    }
    model = make_model(method, call.source.name, call.settings, segmentations)
    return replace(model, name=call.settings[MODEL] or model.name)
