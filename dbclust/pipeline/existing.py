"""What a write does to the labels that a column already holds on rows that get no new one.

A write never erases a label unasked, and a column never mixes the ids of two fits.
"""

import re
from dataclasses import dataclass
from typing import Self

from ..core.errors import DbclustError
from ..core.options import FILTER, LABEL_COLUMN, OVERWRITE
from ..core.settings import Settings
from ..source.relation import Column, Source
from .provenance import provenance_of

# Quoted text is one word; so is all that follows a comment, an escape or a dollar quote.
_WORDS = re.compile(r"""(?:--|\$|[eE]').*|'[^']*'|"[^"]*"|\w+|\S""", re.DOTALL)


@dataclass(frozen=True)
class ExistingLabels:
    source: Source  # as the filter narrows it
    column: Column | None
    outside: int  # labelled rows that the filter leaves out
    are_kept: bool

    @classmethod
    def checked(cls, source: Source, settings: Settings, fit_id: str | None = None) -> Self:
        """Refuses a call that would erase labels unasked. `fit_id` is that of an assigned model."""
        column = source.find(settings[LABEL_COLUMN])
        if not column:
            return cls(source, None, 0, False)
        made, outside = provenance_of(column), 0
        if settings[FILTER]:
            outside = _labelled(column, f"(FROM {source.relation} WHERE NOT chosen)", source)
        are_kept = bool(fit_id and made and made.fit_id == fit_id)
        is_refit = not fit_id and made and _is_same(made.settings[FILTER], settings[FILTER])
        if outside and not (are_kept or is_refit or settings[OVERWRITE]):
            raise DbclustError(
                f"Column {column.name!r} has labels from another fit on {outside:,} rows outside "
                "this filter, and a column cannot mix the ids of two fits. Write to another "
                "label_column, fit all parts in one call with group_by, or pass overwrite := true "
                "to clear those labels."
            )
        return cls(source, column, outside, are_kept)

    def left_out(self, narrowed: Source) -> int:
        """The labelled rows outside the filter, and those that missing := 'skip' leaves out."""
        if not self.column or narrowed.relation == self.source.relation:
            return self.outside
        inside, relabelled = (
            _labelled(self.column, each.rows, each) for each in (self.source, narrowed)
        )
        return self.outside + inside - relabelled

    def cleared(self, narrowed: Source) -> int:
        return 0 if self.are_kept else self.left_out(narrowed)

    def notes(self, narrowed: Source) -> list[str]:
        cleared = self.cleared(narrowed)
        outside = self.outside if cleared else 0
        causes = {"outside the filter": outside, "with missing values": cleared - outside}
        return [
            f"cleared the earlier labels of {rows:,} rows {cause}"
            for cause, rows in causes.items()
            if rows
        ]


def _labelled(column: Column, rows: str, source: Source) -> int:
    return source.session.count(f"{rows} WHERE {column.sql} IS NOT NULL")


def _is_same(first: str | None, second: str | None) -> bool:
    """But for the spaces between words."""
    return _WORDS.findall(first or "") == _WORDS.findall(second or "")
