"""How a label column was made. It is kept in the column's comment, after `label_comment`."""

import json
from dataclasses import dataclass, field
from typing import Any, Self

from ..core.options import ALIGN_TO, MODEL, OVERWRITE, REPLACE_MODEL
from ..core.settings import Option, Settings
from ..features.encoding import Encoding
from ..methods import METHODS
from ..methods.method import Method
from ..models.model import Model
from ..source.relation import Column, label_comment

_SEPARATOR = "; "
_DETAILS = ("fit_id", "model", "has_structure", "warnings", "remarks")
_OF_THE_CALL = (ALIGN_TO, MODEL, OVERWRITE, REPLACE_MODEL)  # these do not shape the clusters


@dataclass(frozen=True)
class Provenance:
    """A column that dbclust 0.1 wrote has only the method and k; its settings are the defaults."""

    method: Method
    k: int  # with groups, the largest
    settings: Settings  # `columns` and their roles are resolved; `filter` is the writing call's
    fit_id: str | None = None
    model: str | None = None  # it may since have been dropped or replaced: compare `fit_id`
    has_structure: bool | None = None
    warnings: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, model: Model, is_stored: bool) -> Self:
        settings = model.settings | roles_of(*(s.encoding for s in model.segmentations.values()))
        return cls(
            model.method,
            model.k,
            settings | {option: option.default for option in _OF_THE_CALL},
            model.fit_id,
            model.name if is_stored else None,
            model.has_structure,
            [] if model.is_grouped else model.warnings,
            model.remarks,
        )

    @property
    def comment(self) -> str:
        given = {
            option.name: self.settings[option]
            for option in self.method.options
            if self.settings[option] != option.default
        }
        details = {name: getattr(self, name) for name in _DETAILS} | {"settings": given}
        prefix = label_comment(self.method.name, self.k)
        return prefix + _SEPARATOR + json.dumps(details, ensure_ascii=False)


def provenance_of(column: Column) -> Provenance | None:
    """None unless one of this version's methods wrote the column."""
    method, k = METHODS.get(column.fitted_by or ""), column.fitted_k
    if method is None or k is None:
        return None
    try:
        # The user may have added to the comment.
        details = json.JSONDecoder().raw_decode(column.comment.partition(_SEPARATOR)[2])[0]
        settings = Settings.checked(method.name, method.options, details["settings"])
        return Provenance(method, k, settings, **{name: details[name] for name in _DETAILS})
    except (AttributeError, KeyError, TypeError, ValueError):
        return Provenance(method, k, Settings.checked(method.name, method.options, {}))


def roles_of(*encodings: Encoding) -> dict[Option[Any], Any]:
    """The options that choose these encodings' columns, in their roles."""
    merged: dict[Option[Any], Any] = {}
    for encoding in encodings:
        for option, own in encoding.role_options.items():
            known = merged.get(option) or type(own)()
            if isinstance(own, list):
                merged[option] = list(dict.fromkeys(known + own))
            else:
                merged[option] = known | own if own else merged.get(option)
    return merged
