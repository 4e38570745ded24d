"""From a row's group columns to the number of its group."""

from contextlib import suppress
from datetime import UTC, datetime

from ...core.options import GROUP_BY
from ...features.categories import TRUTHS
from ...features.readings import EXACT_TYPES, Reading
from ...models.model import Model
from .dialect import case, coalesce
from .levels import shortest
from .query import Query


def add_group(query: Query, model: Model) -> None:
    names, keys = model.settings.required(GROUP_BY), list(model.segmentations)
    parts, numberings = [], []
    for at, (name, kind) in enumerate(zip(names, model.group_types, strict=True)):
        values = dict.fromkeys(key[at] for key in keys)
        numberings.append({value: number + 1 for number, value in enumerate(values)})
        parts.append(_number_sql(query, name, kind, numberings[-1]))
    sql = parts[0]
    if len(parts) > 1:
        columns = map(
            query.add, ["group_values"] * len(names), names, ["value"] * len(names), parts
        )
        joined = " || ',' || ".join(f"CAST({each} AS TEXT)" for each in columns)
        numbers = (zip(numberings, key, strict=True) for key in keys)
        texts = (",".join(str(known[value]) for known, value in each) for each in numbers)
        sql = query.dialect.lookup(joined, {text: at + 1 for at, text in enumerate(texts)})
    query.group = query.add("grouped", "", "group", sql)


def _number_sql(query: Query, name: str, kind: str, numbers: dict[str | None, int]) -> str:
    """NULL is a group too. Databases spell numbers, truths and times in their own ways."""
    dialect, column = query.dialect, query.column(name)
    text = query.add("inputs", name, "key", dialect.text(column))
    known = {value: number for value, number in numbers.items() if value is not None}
    family, respelt = kind.partition("(")[0].lower(), "NULL"
    if family in EXACT_TYPES | {"float", "double"}:
        by_digits = {shortest(value): number for value, number in known.items()}
        respelt = dialect.lookup(dialect.without_trailing_zeros(text), by_digits)
    elif family == "boolean":
        by_word = {word: known[each[0]] for each in TRUTHS if each[0] in known for word in each}
        respelt = dialect.lookup(f"lower({text})", by_word)
    elif family == "date" or family.startswith("timestamp"):
        seconds = dialect.value(Reading(name, "timestamp"), column)
        instant = query.add("inputs", name, "instant", f"CAST(round({seconds} * 1e6) AS BIGINT)")
        respelt = dialect.lookup(f"CAST({instant} AS TEXT)", _by_microsecond(known))
    found = coalesce(dialect.lookup(text, known), respelt)
    return case([(f"{text} IS NULL", str(numbers[None]))], found) if None in numbers else found


def _by_microsecond(known: dict[str, int]) -> dict[str, int]:
    found = {}
    for text, number in known.items():
        with suppress(ValueError):  # 'infinity' is found by its spelling alone
            moment = datetime.fromisoformat(text)
            seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
            found[str(round(seconds * 1e6))] = number
    return found
