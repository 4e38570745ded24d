"""Which columns are numbers, which are categories, and which are skipped, and why."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from ..core.errors import DbclustError, listed
from ..core.limits import MAX_LEVELS
from ..core.options import (
    ALIGN_TO,
    CATEGORICAL,
    COLUMNS,
    EXCLUDE,
    GROUP_BY,
    LABEL_COLUMN,
    MISSING,
    NUMERICAL,
    ROW_WEIGHT,
    TRUTH,
    WEIGHTS,
    K,
)
from ..core.settings import Option, Settings
from ..source.names import fold_name
from ..source.relation import Column, Source
from .identifiers import is_identifier_by_name, is_identifier_number, is_identifier_text
from .readings import EXACT_TYPES, MARKERS, Reading, holds_text, natural_kind, present_sql
from .statistics import Levels, Range, count_levels, exact_minimum, measure_ranges
from .text_values import read_text, refuse_total_row

LEFT_OUT, LABELS, CONSTANT = "left out", "labels", "constant"
GROUPS, ROW_WEIGHTS = "group_by", "row_weight"
_UNREMARKABLE = (None, LEFT_OUT, LABELS, GROUPS, ROW_WEIGHTS)
_IDENTIFIER = "identifier"
_OUR_OUTPUTS = (
    ("rho", "delta", "gamma", "is_centre", "is_halo"),
    ("membership", "memberships"),
    ("distance", "is_outlier", "cluster_name"),
)
_MOSTLY = 0.9
_LOST_DIGITS = 2**30  # values this many times their range from 0 lose digits as doubles


@dataclass
class Role:
    """A column and what is known of it. It is used unless there is a `reason` to skip it."""

    column: Column
    reading: Reading
    reason: str | None = None
    is_asked_for: bool = False
    is_role_given: bool = False
    numbers: Range | None = None
    levels: Levels | None = None

    @property
    def pair(self) -> tuple[Reading, Column]:
        return self.reading, self.column

    @property
    def kind(self) -> str:
        """As `Feature.kind`."""
        return "number" if self.reading.is_numeric else "category"

    @property
    def why_used(self) -> str:
        if self.is_role_given:
            return "as asked"
        return f"text that holds {self.reading.kind}s" if self.reading.pattern else "by type"

    @property
    def present(self) -> int | None:
        found = self.numbers or self.levels
        return found.present if found else None


@dataclass(frozen=True)
class Survey:
    source: Source  # narrowed to the rows that take part
    roles: list[Role]
    notes: list[str]

    @property
    def used(self) -> list[Role]:
        return _used(self.roles)

    def require_columns(self) -> None:
        if not self.used:
            raise DbclustError(
                f"{self.source.name} has no usable column ({_reasons(self.roles)}). "
                "Add a column whose values vary, or name the ones to use in `columns`."
            )


def survey(
    source: Source, settings: Settings, our_outputs: Iterable[Collection[str]] = _OUR_OUTPUTS
) -> Survey:
    """A table that holds all the columns of one of `our_outputs` was saved from that output."""
    roles = _roles_by_options(source, settings, our_outputs)
    source.require_rows()
    if source.is_text_file:
        refuse_total_row(source)
    _measure(source, _used(roles))
    notes = []
    all_rows = source.row_count
    incomplete = [role for role in _used(roles) if role.present != all_rows]
    if incomplete and settings[MISSING] == "skip":
        source = source.where(present_sql(*role.pair) for role in incomplete)
        source.require_rows()
        _measure(source, _used(roles))
        notes.append(f"skipped {all_rows - source.row_count:,} rows with missing values")
    elif incomplete:
        gaps = (f"{role.column.name} ({all_rows - (role.present or 0):,})" for role in incomplete)
        notes.append(f"filled missing values in {_some(gaps)}")
    if settings[K] == 1 and not _used(roles):
        for role in roles:
            role.reason = None if role.reason == CONSTANT else role.reason
    skipped = [role for role in roles if role.reason not in _UNREMARKABLE]
    return Survey(source, roles, [f"skipped {_reasons(skipped)}"] * bool(skipped) + notes)


def _used(roles: list[Role]) -> list[Role]:
    return [role for role in roles if role.reason is None]


def _some(texts: Iterable[str], most: int = 20) -> str:
    shown = list(texts)
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if len(shown) > most else "")


def _reasons(roles: list[Role]) -> str:
    return _some(f"{role.column.name} ({role.reason})" for role in roles)


def _roles_by_options(
    source: Source, settings: Settings, our_outputs: Iterable[Collection[str]]
) -> list[Role]:
    def named(option: Option[list[str] | None]) -> set[Column]:
        return {source.column(name, f"`{option.name}`") for name in settings[option] or ()}

    wanted, excluded = named(COLUMNS), named(EXCLUDE)
    categorical, numerical = named(CATEGORICAL), named(NUMERICAL)
    given = settings[WEIGHTS] or {}
    weights = {source.column(name, "`weights`"): weight for name, weight in given.items()}
    if both := categorical & numerical:
        names = listed(sorted(column.name for column in both))
        raise DbclustError(f"{names} cannot be both `categorical` and `numerical`. Name it in one.")
    label_names = ["cluster", settings[LABEL_COLUMN], settings[ALIGN_TO], settings[TRUTH]]
    labels = {fold_name(name) for name in label_names if name}
    for outputs in our_outputs:
        labels |= set(outputs) if all(map(source.find, outputs)) else set()
    set_aside = dict.fromkeys(named(GROUP_BY), GROUPS)
    if row_weight := settings[ROW_WEIGHT]:
        set_aside[source.column(row_weight, "`row_weight`")] = ROW_WEIGHTS
    roles = []
    for column in source.columns:
        kind, weight = natural_kind(column), weights.get(column, 1.0)
        role = Role(column, Reading(column.name, kind or "text", weight))
        role.is_role_given = column in categorical or column in numerical
        role.is_asked_for = role.is_role_given or column in wanted or column in weights
        name = fold_name(column.name)
        is_left_out = settings[COLUMNS] is not None and column not in wanted
        if column in set_aside:
            role.reason = set_aside[column]
        elif is_left_out or column in excluded or not weight:
            role.reason = LEFT_OUT
        elif column not in wanted and (
            column.is_ours or name in labels or name.startswith("dbclust_")
        ):
            role.reason = LABELS
        elif column in categorical and role.reading.is_numeric:
            role.reading = replace(role.reading, kind="text")
        elif column in numerical and not role.reading.is_numeric:
            role.reading = _as_numbers(source, role)
        elif not role.is_asked_for and is_identifier_by_name(column):
            role.reason = _IDENTIFIER
        elif not role.is_asked_for and kind is None:
            role.reason = f"unsupported type {column.type_id.upper()}"
        roles.append(role)
    return roles


def _as_numbers(source: Source, role: Role) -> Reading:
    column, reading = role.column, replace(role.reading, kind="number")
    if column.type_id == "boolean":
        return reading
    if not holds_text(column):
        raise DbclustError(
            f"Column {column.name!r} is {column.type}, which cannot be read as a number. "
            "Take it out of `numerical`."
        )
    dates = read_text(source, column, reading, dates=True, required=False)
    return dates or read_text(source, column, reading, dates=False, required=True) or reading


def _measure(source: Source, roles: list[Role]) -> None:
    _measure_levels(source, [role for role in roles if not role.reading.is_numeric])
    for role in roles:
        if role.levels and role.column.type_id == "varchar":
            _reconsider_text(source, role, role.levels)
    _measure_ranges(source, [role for role in roles if role.reading.is_numeric])
    for role in roles:
        if not role.is_asked_for:
            role.reason = _reason_to_skip(source, role)
        if not role.reason and role.levels and role.levels.levels > MAX_LEVELS:
            raise DbclustError(
                f"Column {role.column.name!r} has {role.levels.levels:,} levels and the limit is "
                f"{MAX_LEVELS:,}. Group its rare levels, or name it in `exclude`."
            )


def _measure_levels(source: Source, roles: list[Role]) -> None:
    for role, found in zip(roles, count_levels(source, [each.pair for each in roles]), strict=True):
        role.levels = found


def _reconsider_text(source: Source, role: Role, found: Levels) -> None:
    """Text may hold numbers, and in a file also dates and markers for missing values."""
    reading = None
    if not role.is_role_given:
        if source.is_text_file:
            reading = read_text(source, role.column, role.reading, dates=True, required=False)
        if not reading and found.like_numbers > _MOSTLY * (found.present - found.markers):
            reading = read_text(source, role.column, role.reading, dates=False, required=False)
    if reading:
        role.reading, role.levels = reading, None
    elif source.is_text_file and found.markers:
        words = ("none", "-", "--", ".", *(["na"] if found.has_codes else []))
        blanks = tuple(marker for marker in MARKERS if marker not in words)
        role.reading = replace(role.reading, blanks=blanks)
        _measure_levels(source, [role])


def _measure_ranges(source: Source, roles: list[Role]) -> None:
    for role, found in zip(
        roles, measure_ranges(source, [each.pair for each in roles]), strict=True
    ):
        role.numbers = found
        is_far = abs(found.low) > max(_LOST_DIGITS * (found.high - found.low), 1e-300)
        if is_far and role.column.type_id in EXACT_TYPES and role.reading.origin is None:
            role.reading = replace(role.reading, origin=exact_minimum(source, role.column))
            [role.numbers] = measure_ranges(source, [role.pair])


def _reason_to_skip(source: Source, role: Role) -> str | None:
    if not role.present:
        return "empty"
    if role.numbers:
        if role.numbers.low == role.numbers.high:
            return CONSTANT
        is_key = is_identifier_number(source, role.column, role.reading, role.numbers)
        return _IDENTIFIER if is_key else None
    assert role.levels
    if role.levels.levels == 1 and role.present == source.row_count:
        return CONSTANT
    return _IDENTIFIER if is_identifier_text(role.column, role.levels) else None
