"""How the segments were made, for a reader who wants to check them or make them again."""

from typing import Any

from ...core import options
from ...core.query import literal
from .evidence import RESAMPLES
from .subject import Subject
from .verdict import sentence

_MAX_COLUMNS = 60  # of each kind: a few lines
# These have lines of their own, or do not shape the segments.
_TOLD_ELSEWHERE = (
    *options.SOURCE_OPTIONS,
    options.COLUMNS,
    options.EXCLUDE,
    options.CATEGORICAL,
    options.NUMERICAL,
    options.ORDINAL,
    options.CYCLIC,
    options.GEO,
    options.ROW_WEIGHT,
    options.GROUP_BY,
    options.LABEL_COLUMN,
    options.ALIGN_TO,
    options.OVERWRITE,
    options.MODEL,
    options.REPLACE_MODEL,
)
_KINDS = {
    "number": "Numbers and dates",
    "ordinal": "Ordered levels",
    "category": "Categories",
    "cyclic": "Numbers that wrap",
    "geo": "Place",
    "tags": "Tags",
    "vector": "Vectors",
}


def making_of(subject: Subject) -> dict[str, list[str]]:
    """Lines of text, by heading."""
    warnings = (subject.parts[0].warnings or []) if len(subject.parts) == 1 else []
    return {
        "Rows": _rows(subject),
        "Columns": _columns(subject),
        "Method": _method(subject),
        "Notes": [sentence(each) for each in warnings + subject.remarks],
        "Checks": _checks(subject),
    }


def _rows(subject: Subject) -> list[str]:
    settings, parts = subject.settings, [each.labelled for each in subject.parts]
    count = sum(int(each.row_counts.sum()) for each in parts)
    where = "".join(f", where {each}" for each in subject.filters)
    lines = [f"{count:,} labelled rows of {subject.source}{where}."]
    if weight := settings[options.ROW_WEIGHT]:
        lines.append(f"Shares, medians, means and rules count each row by its {weight}.")
    if any(each.rows.is_sample for each in parts):
        drawn = sum(len(each.rows) for each in parts)
        lines.append(f"Medians, charts and rules come from a sample of {drawn:,} rows.")
    return lines


def _columns(subject: Subject) -> list[str]:
    features = (each for part in subject.parts for each in part.labelled.encoding.features)
    kinds = {each.name: each.kind for each in features}
    lines = []
    for kind, title in _KINDS.items():
        if names := sorted((name for name in kinds if kinds[name] == kind), key=str.casefold):
            more = f" and {len(names) - _MAX_COLUMNS:,} more" * (len(names) > _MAX_COLUMNS)
            lines.append(f"{title}: {', '.join(names[:_MAX_COLUMNS])}{more}.")
    outcomes = dict.fromkeys(
        each["column_name"] for part in subject.parts for each in part.outcomes
    )
    if used := [name for name in outcomes if name in kinds]:
        lines.append(f"Outcomes that also shaped the segments: {', '.join(used)}.")
    if unused := [name for name in outcomes if name not in kinds]:
        lines.append(f"Outcomes that played no part in forming the segments: {', '.join(unused)}.")
    return lines


def _method(subject: Subject) -> list[str]:
    method, settings = subject.method, subject.settings
    if method is None:
        return [f"The labels in {settings[options.LABEL_COLUMN]} carry no record of their making."]
    given = [
        f"{option.name} := {_written(settings[option])}"
        for option in method.options
        if option not in _TOLD_ELSEWHERE and settings[option] != option.default
    ]
    return [method.summary, f"Run as {method.name}{', with ' * bool(given)}{', '.join(given)}."]


def _written(value: Any) -> str:
    if isinstance(value, dict):
        entries = (f"{literal(key)}: {_written(each)}" for key, each in value.items())
        return f"MAP {{{', '.join(entries)}}}"
    if isinstance(value, float):
        return f"{value:.12g}"
    return literal(value) if isinstance(value, str) else str(value).lower()


def _checks(subject: Subject) -> list[str]:
    lines = [
        "Separation is the mean silhouette: how much nearer a row is to its own segment than to "
        "the next."
    ]
    if subject.method:
        lines.append(
            f"Stability is the mean adjusted Rand index of these segments with {RESAMPLES} refits, "
            "each on a random part of the rows."
        )
    return lines
