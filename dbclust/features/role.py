"""One column's role, and the roles that the options and the types give before any is measured."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from ..core.errors import DbclustError, listed
from ..core.options import (
    ALIGN_TO,
    COLUMNS,
    EXCLUDE,
    GROUP_BY,
    LABEL_COLUMN,
    ROW_WEIGHT,
    TRUTH,
    WEIGHTS,
)
from ..core.settings import Option, Settings
from ..source.names import fold_name
from ..source.relation import Column, Source
from .blocks import Block, Place
from .identifiers import is_identifier_by_name
from .kinds import Declarations
from .lists import list_kind
from .ordinals import position_sql
from .readings import Reading, natural_kind, number_sql, present_sql, text_sql
from .statistics import Levels, Range

# Reasons to skip a column.
LEFT_OUT, LABELS, GROUPS, ROW_WEIGHTS = "left out", "labels", "group_by", "row_weight"
CONSTANT, EMPTY, IDENTIFIER = "constant", "empty", "identifier"


@dataclass
class Role:
    """A column and what is known of it. It is used unless there is a `reason` to skip it."""

    column: Column  # of a place, the latitude
    reading: Reading
    reason: str | None = None
    is_asked_for: bool = False
    is_role_given: bool = False
    is_code: bool = False  # a category that is stored as numbers
    order: tuple[str, ...] = ()  # the levels of an ordinal column
    block: Block | None = None  # not yet learnt
    numbers: Range | None = None  # of all but categories; of a place or a list, of its hash
    levels: Levels | None = None

    @property
    def name(self) -> str:
        return self.block.name if self.block else self.column.name

    @property
    def kind(self) -> str:
        """As `Feature.kind`."""
        if self.block:
            return self.block.kind
        return "ordinal" if self.order else "number" if self.reading.is_numeric else "category"

    @property
    def readings(self) -> tuple[Reading, ...]:
        """One for each of `values_sql`."""
        return self.block.readings if self.block else (self.reading,)

    @property
    def pair(self) -> tuple[Reading, Column]:
        return self.reading, self.column

    @property
    def why_used(self) -> str:
        if self.is_role_given:
            return f"as asked{self.words_taken_as_missing}"
        if self.is_code:
            return "whole numbers named like a code"
        if self.reading.pattern:
            return f"text that holds {self.reading.kind}s{self.words_taken_as_missing}"
        return "by type"

    @property
    def words_taken_as_missing(self) -> str:
        """A clause that names words among the numbers, such as 'refused'; '' if there are none."""
        words = self.reading.blanks if self.reading.is_numeric else ()
        return f", with {listed(words)} as missing" if words else ""

    @property
    def present(self) -> int | None:
        found = self.numbers or self.levels
        return found.present if found else None

    def values_sql(self, source: Source) -> list[str]:
        """As its feature's part of `Encoding.values_sql`."""
        if self.block:
            return self.block.values_sql(source)
        if self.order:
            return [position_sql(self.order, self.column)]
        return [number_sql(*self.pair) if self.reading.is_numeric else text_sql(self.column)]

    def present_sql(self, source: Source) -> str:
        if self.block:
            return self.block.present_sql(source)
        return (
            f"{self.values_sql(source)[0]} IS NOT NULL" if self.order else present_sql(*self.pair)
        )


def roles_by_options(
    source: Source, settings: Settings, our_outputs: Iterable[Collection[str]]
) -> list[Role]:
    def named(option: Option[list[str] | None]) -> set[Column]:
        return {source.column(name, f"`{option.name}`") for name in settings[option] or ()}

    wanted, excluded, declared = named(COLUMNS), named(EXCLUDE), Declarations(source, settings)
    given = settings[WEIGHTS] or {}
    weights = {source.column(name, "`weights`"): weight for name, weight in given.items()}
    labels = _label_names(source, settings, our_outputs)
    set_aside = dict.fromkeys(named(GROUP_BY), GROUPS)
    if row_weight := settings[ROW_WEIGHT]:
        set_aside[source.column(row_weight, "`row_weight`")] = ROW_WEIGHTS
    place_weights = {weights[column] for column in declared.geo if column in weights}
    if len(place_weights) == 1:
        weights |= dict.fromkeys(declared.geo, *place_weights)
    roles = {}
    for column in source.columns:
        kind, weight = natural_kind(column), weights.get(column, 1.0)
        roles[column] = role = Role(column, Reading(column.name, kind or "text", weight))
        role.is_role_given = column in declared.options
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
        elif not role.is_asked_for and is_identifier_by_name(column):
            role.reason = IDENTIFIER
        elif not role.is_asked_for and not (kind or list_kind(column)):
            role.reason = f"unsupported type {column.type_id.upper()}"
        else:
            role.reading, role.order, role.block = declared.kind(column, role.reading)
    if declared.geo and _join_place(*(roles[column] for column in declared.geo)):
        del roles[declared.geo[1]]
    return list(roles.values())


def _label_names(
    source: Source, settings: Settings, our_outputs: Iterable[Collection[str]]
) -> set[str]:
    names = ["cluster", settings[LABEL_COLUMN], settings[ALIGN_TO], settings[TRUTH]]
    for outputs in our_outputs:
        names += outputs if all(map(source.find, outputs)) else ()
    return {fold_name(name) for name in names if name}


def _join_place(latitude: Role, longitude: Role) -> bool:
    """The latitude's role becomes that of both, unless both are left out."""
    if latitude.reason and longitude.reason:
        return False
    both = f"{latitude.name!r} and {longitude.name!r} are one place"
    if latitude.reason or longitude.reason:
        raise DbclustError(f"{both}, but one of them is left out. Use both, or drop `geo`.")
    if latitude.reading.weight != longitude.reading.weight:
        raise DbclustError(f"{both}, which has one weight. Name just one of them in `weights`.")
    latitude.block = Place(latitude.reading, longitude.reading)
    return True
