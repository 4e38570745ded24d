"""A last line of a file that is no row: it would pass for a far outlier, or for a level."""

import re

from ..core.errors import DbclustError
from ..core.query import literal
from ..source.relation import Source

_TOTAL = re.compile(
    r"(grand |overall )?(totals?|totale|totaal|sum|summe|gesamt|average|mean)( \(.*\))?:?"
)
_LABEL_COLUMNS = 2  # a total's label stands at the left
_MIN_COLUMNS_FOR_NOTE = 4  # in fewer, a row may well have only its first value
_MIN_WORDS_OF_NOTE = 3
_MIN_SUMMED = 20  # fewer values may add up to the last by chance
_SUM_ERROR = 1e-6  # relative; a total is often rounded to cents


def refuse_footer(source: Source) -> None:
    _refuse_labelled(source)
    _refuse_sums(source)


def _refuse_sums(source: Source) -> None:
    """A total shows in its figures, under any label or none."""
    numbers = [each for each in source.columns if each.type_id in ("bigint", "double")]
    if not numbers:
        return
    tests = (
        f"count_if({value} > 0) > {_MIN_SUMMED} AND min({value}) >= 0 AND "
        f"abs(sum({value}) / arg_max_null({value}, row_key) - 2) < {_SUM_ERROR}"
        for value in (f"{column.sql}::DOUBLE" for column in numbers)
    )
    [are_sums] = source.session.rows(f"SELECT {', '.join(tests)} FROM {source.rows}")
    for column, is_sum in zip(numbers, are_sums, strict=True):
        if is_sum:
            raise DbclustError(
                f"The last row of {source.name} is a total: its {column.name!r} is the sum of the "
                "rows above. Delete that line."
            )


def _refuse_labelled(source: Source) -> None:
    labels = [each for each in source.columns[:_LABEL_COLUMNS] if each.type_id == "varchar"]
    if not labels:
        return
    texts = ", ".join(f"arg_max_null({column.sql}, row_key)" for column in labels)
    [cells] = source.session.rows(f"SELECT {texts} FROM {source.rows}")
    for column, cell in zip(labels, cells, strict=True):
        text = (cell or "").strip().lower()
        is_total = bool(_TOTAL.fullmatch(text))
        is_sentence = ":" in text or len(text.split()) >= _MIN_WORDS_OF_NOTE
        if not (is_total or (is_sentence and len(source.columns) >= _MIN_COLUMNS_FOR_NOTE)):
            continue
        alike = source.where([f"{column.sql} = {literal(cell)}"])
        alone = (f"{each.sql} IS NULL" for each in source.columns if each != column)
        if alike.row_count == 1 and (is_total or alike.where(alone).row_count):
            raise DbclustError(
                f"The last row of {source.name} is a {'total' if is_total else 'note'} "
                f"({cell!r}). Delete that line."
            )
