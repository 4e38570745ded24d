"""The survey of a source: which columns are used, as what, and why the others are skipped."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from ..core.errors import DbclustError
from ..core.limits import MAX_LEVELS
from ..core.options import CATEGORICAL, GROUP_BY, MISSING, ORDINAL, K
from ..core.settings import Settings
from ..source.relation import Column, Source
from .blocks import Cycle, Vector
from .codes import is_code
from .complete_rows import complete_rows
from .identifiers import is_identifier_number, is_identifier_text
from .kinds import DAY
from .lists import element_family, hashed_tags_sql, list_lengths
from .meaning import as_written, read_levels
from .ordinals import check_levels
from .readings import EXACT_TYPES, INTEGER_TYPES, Reading
from .role import (
    CONSTANT,
    EMPTY,
    GROUPS,
    IDENTIFIER,
    LABELS,
    LEFT_OUT,
    ROW_WEIGHTS,
    roles_by_options,
)
from .role import Role as Role
from .row_weights import RowWeights, row_weights
from .statistics import Range, exact_minimum, measure_ranges

_UNREMARKABLE = (None, LEFT_OUT, LABELS, GROUPS, ROW_WEIGHTS)
_NAMES_IN_NOTE, _NAMES_IN_ERROR = 5, 20
_LOST_DIGITS = 2**30  # values this many times their range from 0 lose digits as doubles


@dataclass(frozen=True)
class Survey:
    source: Source  # narrowed to the rows that get a label
    roles: list[Role]
    notes: list[str]
    weights: RowWeights | None = None

    @property
    def used(self) -> list[Role]:
        return _used(self.roles)

    @property
    def counted(self) -> Source:
        """The rows that the roles were measured on, and that a fit sees: none of weight 0."""
        return _counted(self.source, self.weights)

    def require_columns(self) -> None:
        if not self.used:
            raise DbclustError(
                f"{self.source.name} has no usable column ({_reasons(self.roles, _NAMES_IN_ERROR)})"
                ". Add a column whose values vary, or name the ones to use in `columns`."
            )


def survey(
    source: Source, settings: Settings, our_outputs: Iterable[Collection[str]] = ()
) -> Survey:
    """A table that holds all the columns of one of `our_outputs` was saved from that output."""
    source = as_written(source, [*(settings[CATEGORICAL] or ()), *(settings[ORDINAL] or ())])
    roles = roles_by_options(source, settings, our_outputs)
    source.require_rows()
    weights = row_weights(source, settings)
    for role in _used(roles):
        _check(source, role)
    counted = _counted(source, weights)
    _measure(counted, _used(roles), weights)
    notes, all_rows = [], source.row_count
    incomplete = [role for role in _used(roles) if role.present != all_rows]
    if incomplete and settings[MISSING] == "skip":
        source = complete_rows(source, incomplete, settings[GROUP_BY])
        counted = _counted(source, weights)
        counted.require_rows()
        if source.row_count < all_rows:
            _measure(counted, _used(roles), weights)
            notes.append(f"skipped {all_rows - source.row_count:,} rows with missing values")
    if settings[K] == 1:
        keep_constants(roles)
    return Survey(source, roles, column_notes(roles, counted.row_count) + notes, weights)


def keep_constants(roles: list[Role]) -> None:
    """If nothing else is left: they still make one cluster."""
    if not _used(roles):
        for role in roles:
            role.reason = None if role.reason == CONSTANT else role.reason


def column_notes(roles: list[Role], rows: int) -> list[str]:
    notes = []
    if skipped := [role for role in roles if role.reason not in _UNREMARKABLE]:
        notes.append(f"skipped {_reasons(skipped, _NAMES_IN_NOTE)}")
    by_gaps = sorted(_used(roles), key=lambda role: role.present or 0)
    if gaps := [
        f"{role.name} ({rows - (role.present or 0):,}{role.words_taken_as_missing})"
        for role in by_gaps
        if role.present != rows
    ]:
        notes.append(f"filled missing values in {_some(gaps, _NAMES_IN_NOTE)}")
    return notes


def _used(roles: list[Role]) -> list[Role]:
    return [role for role in roles if role.reason is None]


def _counted(source: Source, weights: RowWeights | None) -> Source:
    return source.where([f"{weights.sql} > 0"]) if weights and weights.has_zeros else source


def _some(texts: list[str], most: int) -> str:
    return ", ".join(texts[:most]) + (f" and {len(texts) - most} more" if len(texts) > most else "")


def _reasons(roles: list[Role], most: int) -> str:
    return _some([f"{role.name} ({role.reason})" for role in roles], most)


def _check(source: Source, role: Role) -> None:
    if role.order:
        check_levels(source, role.column, role.order)
    elif isinstance(role.block, Vector):
        length, *others = list_lengths(source, role.column) or [1]
        role.block = replace(role.block, length=length)
        if others and not role.is_asked_for and element_family(role.column) in INTEGER_TYPES:
            role.reason = "lists of whole numbers that differ in length"  # ids, most likely
        elif others:
            role.block.check(source)
    elif role.block:
        role.block.check(source)


def _measure(source: Source, roles: list[Role], weights: RowWeights | None) -> None:
    _measure_levels(source, [role for role in roles if role.kind == "category"], weights)
    _measure_ranges(source, [role for role in roles if role.kind != "category"])
    codes = []
    for role in roles:
        if role.kind != "number" or role.is_role_given or role.numbers is None:
            continue
        if role.reading.kind == "time":
            role.block = Cycle(role.reading, DAY)
        elif is_code(source, role.column, role.reading, role.numbers):
            role.reading = Reading(role.name, "text", role.reading.weight)
            role.is_code, role.numbers = True, None
            codes.append(role)
    if codes:
        _measure_levels(source, codes, weights)
    for role in roles:
        if not role.is_asked_for:
            role.reason = lack_of_variety(role, source.row_count) or _identifier(source, role)
        if not role.reason and role.levels and role.levels.levels > MAX_LEVELS:
            raise DbclustError(
                f"Column {role.name!r} has {role.levels.levels:,} levels and the limit is "
                f"{MAX_LEVELS:,}. Group its rare levels, or name it in `exclude`."
            )
    if weights and not _used(roles):  # a frequency table lists each value once, as a key would
        for role in roles:
            role.reason = None if role.reason == IDENTIFIER else role.reason


def _measure_levels(source: Source, roles: list[Role], weights: RowWeights | None) -> None:
    settled = {role.column for role in roles if role.is_role_given or role.is_code}
    weight = weights.sql if weights else None
    found = read_levels(source, [role.pair for role in roles], settled, weight)
    for role, (reading, levels) in zip(roles, found, strict=True):
        role.reading, role.levels = reading, levels


def _measure_ranges(source: Source, roles: list[Role]) -> None:
    numbers = [role for role in roles if role.kind in ("number", "cyclic")]
    others = [role for role in roles if role.kind not in ("number", "cyclic")]
    ranges = measure_ranges(source, [role.pair for role in numbers]) + _ranges(source, others)
    for role, found in zip(numbers + others, ranges, strict=True):
        role.numbers = found
        is_far = abs(found.low) > max(_LOST_DIGITS * (found.high - found.low), 1e-300)
        is_exact = role.kind == "number" and role.column.type_id in EXACT_TYPES
        if is_far and is_exact and role.reading.origin is None:
            role.reading = replace(role.reading, origin=exact_minimum(source, role.column))
            [role.numbers] = measure_ranges(source, [role.pair])


def _ranges(source: Source, roles: list[Role]) -> list[Range]:
    """Of an ordinal column's positions. A block has no range, but its hash shows if it varies."""
    selected, pairs = ["chosen"], []
    for role in roles:
        value = ", ".join(role.values_sql(source))
        if role.block:
            value = hashed_tags_sql(value) if role.kind == "tags" else value
            value = f"CASE WHEN {role.present_sql(source)} THEN hash({value}) END"
        selected.append(f"({value})::DOUBLE AS {role.column.sql}")
        pairs.append(
            (Reading(role.name, "number"), Column(role.name, "DOUBLE", "double", role.column.sql))
        )
    relation = f"(SELECT {', '.join(selected)} FROM {source.rows})"
    return measure_ranges(replace(source, relation=relation), pairs)


def lack_of_variety(role: Role, rows: int) -> str | None:
    if not role.present:
        return EMPTY
    if role.numbers:
        return CONSTANT if role.numbers.low == role.numbers.high else None
    return CONSTANT if role.levels and role.levels.levels == 1 and role.present == rows else None


def _identifier(source: Source, role: Role) -> str | None:
    if role.levels:
        return IDENTIFIER if is_identifier_text(role.column, role.levels) else None
    if role.kind != "number" or role.numbers is None:
        return None
    is_key = is_identifier_number(source, role.column, role.reading, role.numbers)
    return IDENTIFIER if is_key else None
