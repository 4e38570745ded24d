"""What a page is about. A table and a `Result` both give this, and so the same page."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from ...core.options import FILTER, OUTCOMES
from ...core.settings import Settings
from ...features.groups import GroupKey
from ...methods.method import Method
from ...models.model import GROUP, Model
from ..explain.labelled import LabelledRows
from ..explain.profile import Record, table_profile
from ..explain.reading import LabelledTable


@dataclass(frozen=True)
class Part:
    """The labelled rows of one group, or of the whole table."""

    labelled: LabelledRows
    warnings: list[str] | None  # None if the fit left no record of them
    has_structure: bool | None
    outcomes: list[Record] = field(default_factory=list)


@dataclass(frozen=True)
class Subject:
    source: str  # of a file, the name alone: the page is passed around
    method: Method | None  # None for labels that were made elsewhere
    settings: Settings
    remarks: list[str]
    parts: list[Part]
    filters: list[str]


def subject_of(table: LabelledTable, source: str) -> Subject:
    fit, model = table.origin.fit, table.model
    parts = []
    for labelled in table.groups:
        if model and (stored := model.segmentations.get(labelled.key)):
            parts.append(Part(labelled, stored.warnings, stored.has_structure))
        elif fit:  # a label column's record has no room for each group's warnings
            parts.append(Part(labelled, None if labelled.key else fit.warnings, fit.has_structure))
        else:
            parts.append(Part(labelled, None, None))
    filters = list(dict.fromkeys(filter(None, (table.origin.fit_filter, table.settings[FILTER]))))
    remarks = fit.remarks if fit else []
    subject = Subject(PurePath(source).name, table.method, table.settings, remarks, parts, filters)
    return with_outcomes(subject, table)


def subject_of_model(model: Model, groups: Iterable[LabelledRows]) -> Subject:
    """Of the rows that a model was fitted on."""
    fits = model.segmentations
    parts = [Part(each, fits[each.key].warnings, fits[each.key].has_structure) for each in groups]
    filters = list(filter(None, [model.settings[FILTER]]))
    source = PurePath(model.source).name
    return Subject(source, model.method, model.settings, model.remarks, parts, filters)


def with_outcomes(subject: Subject, table: LabelledTable) -> Subject:
    """The outcomes that the table's settings name, in that order, over all its rows."""
    if not (names := table.settings[OUTCOMES]):
        return subject
    bare = [replace(each, attributes=[], given_names=[*each.names]) for each in table.groups]
    order = [table.labels.source.column(name, "`outcomes`").name for name in names]
    records = table_profile(replace(table, groups=bare))
    by_group: dict[GroupKey, list[Record]] = {}
    for each in sorted(records, key=lambda each: order.index(each["column_name"])):
        by_group.setdefault(tuple(each[GROUP] or ()), []).append(each)
    parts = [replace(each, outcomes=by_group[each.labelled.key]) for each in subject.parts]
    return replace(subject, parts=parts)
