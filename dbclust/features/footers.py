"""A last line of a file that is no row: it would pass for a far outlier, or for a level."""

import re

from ..core.errors import DbclustError
from ..core.query import literal
from ..source.relation import Source

_TOTAL = re.compile(r"(grand |overall )?(totals?|totale|totaal|sum|summe|gesamt|average|mean):?")
_LABEL_COLUMNS = 2  # a total's label stands at the left
_MIN_COLUMNS_FOR_NOTE = 4  # in fewer, a row may well have only its first value
_MIN_WORDS_OF_NOTE = 3


def refuse_footer(source: Source) -> None:
    labels = [each for each in source.columns[:_LABEL_COLUMNS] if each.type_id == "varchar"]
    if not labels:
        return
    others = [column.sql for column in source.columns[1:]] or ["NULL"]
    is_bare = " AND ".join(f"{column} IS NULL" for column in others)
    [(last_key,)] = source.session.rows(f"SELECT max(row_key) FROM {source.rows}")
    texts = ", ".join(column.sql for column in labels)
    last = f"SELECT {is_bare}, {texts} FROM {source.relation} WHERE row_key = {last_key or 0}"
    for stands_alone, *cells in source.session.rows(last):
        for column, cell in zip(labels, cells, strict=True):
            text = (cell or "").strip().lower()
            is_note = stands_alone and len(source.columns) >= _MIN_COLUMNS_FOR_NOTE
            is_note &= ":" in text or len(text.split()) >= _MIN_WORDS_OF_NOTE
            if not (is_note or _TOTAL.fullmatch(text)):
                continue
            if source.where([f"{column.sql} = {literal(cell)}"]).row_count == 1:
                raise DbclustError(
                    f"The last row of {source.name} is a {'note' if is_note else 'total'} "
                    f"({cell!r}). Delete that line."
                )
