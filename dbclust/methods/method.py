"""What a method declares. Its SQL, Python and command-line forms are all made from this."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pyarrow as pa

from ..core import options
from ..core.rows import Array, Rows, Space
from ..core.settings import Option, Settings
from ..core.work import Work

Arrays = dict[str, Array]
# Given row numbers in the source, the per-row columns of those rows.
RowColumns = Callable[[Array], Mapping[str, Array]]


class Assignment(NamedTuple):
    labels: Array  # 0..k-1 in the method's own order; public ids are given later
    extras: Arrays  # a value per row, or one per row and cluster


Assigner = Callable[[Array, Array], Assignment]


@dataclass(frozen=True)
class Fit:
    k: int
    arrays: Arrays  # numeric arrays, stored in the model: all that `assigner` gets
    notes: list[str] = field(default_factory=list)
    centres: tuple[Array, Array] | None = None  # numbers and codes; else means and modes
    # Results beside the labels, by name; `names` lists the encoded columns, numbers first.
    tables: Mapping[str, Callable[[list[str]], pa.Table]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)  # these come first in `notes`
    has_structure: bool | None = None  # whether the clusters are real, if the method can tell


class Table(NamedTuple):
    """Declares one of `Fit.tables`. Users query it as `<method>_<name>(source)`."""

    summary: str
    columns: Mapping[str, str]  # name to SQL type


def extras_as_columns(arrays: Arrays, space: Space, extras: Arrays, work: Work) -> RowColumns:
    return lambda rows: {name: values[rows] for name, values in extras.items()}


@dataclass(frozen=True)
class Method:
    name: str
    summary: str
    # Must give `settings[K]` clusters if that is set, none of them empty.
    fit: Callable[[Rows, Settings, Work], Fit]
    # Every label, of fitted rows too, comes from the assigner: predicting cannot disagree with
    # fitting. It is called from several threads at once.
    assigner: Callable[[Arrays, Space], Assigner]
    own_options: tuple[Option[Any], ...] = ()
    row_columns: Mapping[str, str] = field(default_factory=dict)  # name to SQL type
    # From the extras of the rows that took part, in source order, to `row_columns`.
    present: Callable[[Arrays, Space, Arrays, Work], RowColumns] = extras_as_columns
    check: Callable[[Settings], None] = lambda settings: None
    tables: Mapping[str, Table] = field(default_factory=dict)
    # Whether it leaves out unrelated columns by itself, so that the guard of `robust` need not.
    screens_columns: bool = False
    # The arrays without any rows of the table; None if the assigner needs those.
    without_rows: Callable[[Arrays], Arrays | None] = lambda arrays: arrays
    # For a method whose costly stages do not depend on k: runs those, and returns the rest.
    staged: Callable[[Rows, Settings, Work], Callable[[int | None], Fit]] | None = None

    def fit_each(
        self, rows: Rows, settings: Settings, ks: Iterable[int | None], work: Work
    ) -> list[Fit]:
        """The fit that each k gives; None is the automatic one."""
        if self.staged:
            return list(map(self.staged(rows, settings, work), ks))
        return [self.fit(rows, settings | {options.K: k}, work) for k in ks]

    @property
    def options(self) -> tuple[Option[Any], ...]:
        return (
            options.K,
            options.MIN_SIZE,
            *self.own_options,
            *options.COLUMN_OPTIONS,
            options.SCALE,
            options.SAMPLE,
            options.ALIGN_TO,
            options.SEED,
            options.OVERWRITE,
            options.MODEL,
            options.REPLACE_MODEL,
        )
