"""The fit that wrote a label column, whose options hold unless the call says otherwise."""

from dataclasses import dataclass, replace
from typing import Any

from ...core.options import (
    CATEGORICAL,
    COLUMN_OPTIONS,
    COLUMNS,
    CYCLIC,
    EXCLUDE,
    FILTER,
    GEO,
    GROUP_BY,
    LABEL_COLUMN,
    MISSING,
    MODEL,
    NUMERICAL,
    ORDINAL,
    ROW_WEIGHT,
    SCALE,
    SEED,
    WEIGHTS,
)
from ...core.settings import Option, Settings
from ...methods.method import Method
from ...models.model import Model
from ...pipeline.calls import Call
from ...pipeline.provenance import Provenance, provenance_of
from ...source.names import fold_name
from ...source.relation import Source

_ROLES: tuple[Option[Any], ...] = (NUMERICAL, CATEGORICAL, ORDINAL, CYCLIC, GEO)
_INHERITED: tuple[Option[Any], ...] = (
    *(COLUMNS, EXCLUDE, *_ROLES, WEIGHTS),
    *(ROW_WEIGHT, GROUP_BY, MISSING, SCALE),
)
_OPTIONS: tuple[Option[Any], ...] = (*COLUMN_OPTIONS, SCALE, MODEL, SEED)
# Without a default, so that leaving one out differs from asking for its default.
LABELLED_OPTIONS = tuple(
    replace(each, default=None, help=f"{each.help} By default as the fit did.")
    if each in _INHERITED and each.default is not None
    else each
    for each in _OPTIONS
)


@dataclass(frozen=True)
class Origin:
    settings: Settings  # the fit's, with the call's over them
    fit: Provenance | None = None  # None if the labels are not known to be ours
    model: Model | None = None  # the one that the call names, or else the one that wrote the labels
    is_changed: bool = False  # whether the call chose other columns, roles or weights

    @property
    def method(self) -> Method | None:
        return self.fit.method if self.fit else None

    @property
    def fit_filter(self) -> str | None:
        return self.fit.settings[FILTER] if self.fit else None


def origin_of(call: Call) -> Origin:
    column = call.source.find(call.settings[LABEL_COLUMN])
    fit, model = provenance_of(column) if column else None, None
    if name := call.settings[MODEL]:
        model = call.models.load(name)
        fit = fit if fit and fit.fit_id == model.fit_id else Provenance.of(model, True)
        for needed in () if call.settings[COLUMNS] else fit.settings[COLUMNS] or ():
            call.source.column(needed, "the model")
    elif fit and fit.model:
        found = call.models.find(fit.model)
        model = found if found and found.fit_id == fit.fit_id else None
    given = {each: call.settings[each] for each in _INHERITED if call.settings[each] is not None}
    fitted = fit.settings if fit else Settings({})
    inherited = {each: fitted[each] for each in _INHERITED}
    kept = inherited if name else _still_there(inherited, call.source)
    settings = Settings({**fitted.by_name, **call.settings.by_name}) | _merged(kept, given)
    return Origin(settings, fit, model, any(settings[each] != fitted[each] for each in _INHERITED))


def _still_there(options: dict[Option[Any], Any], source: Source) -> dict[Option[Any], Any]:
    """Columns may have been dropped since the fit. The others still explain it."""
    by_column = (COLUMNS, EXCLUDE, *_ROLES, WEIGHTS)
    gone = {name for each in by_column for name in options[each] or () if not source.find(name)}
    return options | {each: _without(each, options[each], gone) for each in by_column if gone}


def _merged(
    fitted: dict[Option[Any], Any], given: dict[Option[Any], Any]
) -> dict[Option[Any], Any]:
    """A role or weight in the call changes that column alone, and brings it in."""
    recast = {name for each in _ROLES for name in given.get(each, ())}
    merged = fitted | given
    for each in (*_ROLES, WEIGHTS):
        kept = _without(each, fitted[each], set(given.get(each, ())) if each is WEIGHTS else recast)
        if each not in given:
            merged[each] = kept
        elif kept and each is not GEO:
            merged[each] = kept | given[each] if isinstance(kept, dict) else kept + given[each]
    if COLUMNS not in given and fitted[COLUMNS]:
        asked = [*fitted[COLUMNS], *sorted(recast), *given.get(WEIGHTS, ())]
        merged[COLUMNS] = list({fold_name(name): name for name in asked}.values())
    if GEO not in given and merged[GEO]:
        used = set(map(fold_name, merged[COLUMNS] or merged[GEO]))
        used -= set(map(fold_name, merged[EXCLUDE] or ()))
        merged[GEO] = merged[GEO] if used >= set(map(fold_name, merged[GEO])) else None
    return merged


def _without(option: Option[Any], value: Any, names: set[str]) -> Any:
    """An option's list or map of columns without some. Half a place is no place."""
    folded = set(map(fold_name, names))
    kept = [name for name in value or () if fold_name(name) not in folded]
    if len(kept) == len(value or ()):
        return value
    if not kept or option is GEO:
        return None
    return {name: value[name] for name in kept} if isinstance(value, dict) else kept
