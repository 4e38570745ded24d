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
    column: Column | None = None
    outside: int = 0  # labelled rows that the filter leaves out
    are_kept: bool = False
    may_be_cleared: bool = True

    @classmethod
    def checked(cls, source: Source, settings: Settings, fit_id: str | None = None) -> Self:
        """Refuses a filter that would erase labels unasked. `fit_id` is an assigned model's."""
        column = source.find(settings[LABEL_COLUMN])
        if not column:
            return cls(source)
        made, outside = provenance_of(column), 0
        if settings[FILTER]:
            outside = _labelled(column, f"(FROM {source.relation} WHERE NOT chosen)", source)
        are_kept = bool(fit_id and made and made.fit_id == fit_id)
        is_refit = not fit_id and _is_same(
            made.settings[FILTER] if made else None, settings[FILTER]
        )
        existing = cls(source, column, outside, are_kept, is_refit or settings[OVERWRITE])
        existing.cleared(source)
        return existing

    def cleared(self, narrowed: Source) -> dict[str, int]:
        """By cause, the labels that become NULL when `narrowed` is labelled; or a refusal."""
        if not self.column or self.are_kept:
            return {}
        skipped = 0
        if narrowed.relation != self.source.relation:
            skipped = _labelled(self.column, self.source.rows, self.source)
            skipped -= _labelled(self.column, narrowed.rows, narrowed)
        causes = {"outside the filter": self.outside, "with missing values": skipped}
        cleared = {cause: rows for cause, rows in causes.items() if rows}
        if cleared and not self.may_be_cleared:
            rows = " and ".join(f"{rows:,} rows {cause}" for cause, rows in cleared.items())
            raise DbclustError(
                f"Column {self.column.name!r} has labels from another fit on {rows}, and a column "
                "cannot mix the ids of two fits. Write to another label_column, fit all parts in "
                "one call with group_by, or pass overwrite := true to clear those labels."
            )
        return cleared

    def notes(self, narrowed: Source) -> list[str]:
        return [
            f"cleared the earlier labels of {rows:,} rows {cause}"
            for cause, rows in self.cleared(narrowed).items()
        ]


def _labelled(column: Column, rows: str, source: Source) -> int:
    return source.session.count(f"{rows} WHERE {column.sql} IS NOT NULL")


def _is_same(first: str | None, second: str | None) -> bool:
    """But for the spaces between words."""
    return _WORDS.findall(first or "") == _WORDS.findall(second or "")
