"""Where the table stands in a text file or sheet: below any titles, under one row of names."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

from ..core.errors import DbclustError
from .names import fold_name

Row = Sequence[str]

HEAD_ROWS = 200  # enough to outnumber any title block
BLANK = " \t\r\n\xa0\x1a-"  # a row of nothing else is empty; \x1a ends a DOS file
_FIGURE = re.compile(r"[-+($€£]*[.,]?\d[-+\d.,:/ eT%)$€£]*")  # a number, date or time
_WORD = re.compile(r"(?!\s*(NA|N/A|n/a|NaN|nan|NULL|null)\s*$).*[^\W\d]", re.DOTALL)


def is_empty(row: Row) -> bool:
    return not any(cell.strip(BLANK) for cell in row)


def is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell.strip()))


def usual_width(rows: Sequence[Row]) -> int:
    """Of lines with several fields, the commonest number; titles have other numbers."""
    widths = Counter(len(row) for row in reversed(rows) if len(row) > 1 and not is_empty(row))
    return widths.most_common(1)[0][0] if widths else 1


def named_width(rows: Sequence[Row]) -> int:
    """The header's number of fields, where most lines leave off empty ones at their end."""
    usual = usual_width(rows)
    filled = [at for at, row in enumerate(rows) if not is_empty(row)]
    first = next((at for at in filled if len(rows[at]) >= usual), None)
    if usual == 1 or first is None or any(map(is_figure, rows[first])):
        return usual
    is_title = any(heads_figures(rows, at) for at in filled[filled.index(first) + 1 :][:1])
    return usual if is_title else max(usual, max(_filled(rows[first])) + 1)


def find_header(rows: Sequence[Row], name: str) -> int:
    """The place of the column names among a file's first rows."""
    filled = {at: _filled(row) for at, row in enumerate(rows) if not is_empty(row)}
    if not filled:
        raise DbclustError(f"{name} is empty. Export it again.")
    width = usual_width(rows)
    fitting = [at for at in filled if len(rows[at]) >= width - 1 and max(filled[at]) < width]
    used = set().union(*(filled[at] for at in fitting))
    # An index, as pandas writes it, has no name.
    named = used - {0} if len(used) > 1 else used
    widest = max((len(filled[at]) for at in fitting), default=0)
    wide = [at for at in fitting if 2 * len(filled[at]) > widest or named <= filled[at]]
    if not wide:
        return next(iter(filled))
    # Rows with gaps above a whole row of names are export details, or name groups of columns.
    whole = next((at for at in wide if named <= filled[at]), wide[0])
    is_names = not any(map(is_figure, rows[whole])) and heads_figures(rows, whole)
    return whole if is_names else wide[0]


def require_names(rows: Sequence[Row], header: int, name: str) -> None:
    if heads_figures(rows, header):
        return
    names, columns = rows[header], list(zip_longest(*rows[header + 1 :], fillvalue=""))
    recur = [cell in column for cell, column in zip(names, columns, strict=False) if cell]
    if any(map(is_figure, names)) or (len(recur) > 1 and all(recur)):
        raise DbclustError(
            f"The first line of {name} could be data or column names. Add a header line, or "
            "change names such as 2024 to y2024."
        )


def column_names(header: Row, width: int) -> list[str]:
    """Named as DuckDB would name them, where a name is missing or repeated."""
    names: list[str] = []
    taken = set()
    for at in range(width):
        name = stem = (header[at].strip() if at < len(header) else "") or unnamed(at)
        copies = 0
        while fold_name(name) in taken:
            copies += 1
            name = f"{stem}_{copies}"
        names.append(name)
        taken.add(fold_name(name))
    return names


def unnamed(place: int) -> str:
    return f"column{place}"


def _filled(row: Row) -> set[int]:
    return {at for at, cell in enumerate(row) if cell.strip()}


def heads_figures(rows: Sequence[Row], header: int) -> bool:
    """Whether a word of this row stands over a column of figures, in which it does not recur."""
    columns = zip_longest(*(row for row in rows[header:] if row != rows[header]), fillvalue="")
    for cell, column in zip(rows[header], columns, strict=False):
        if _WORD.match(cell) and not is_figure(cell) and cell not in column:
            values = [each for each in column if each.strip()]
            if 2 * sum(map(is_figure, values)) > len(values):
                return True
    return False
