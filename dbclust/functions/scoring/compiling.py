"""A model as one SELECT."""

from collections.abc import Sequence

import numpy as np

from ...core.errors import DbclustError
from ...core.query import quote
from ...core.rows import Array
from ...features.encoding import Encoding
from ...features.tags import Tags
from ...models.model import Model
from ...models.sharing import shareable
from ...source.names import fold_name, split_name
from .choice import Choice
from .dialect import MAX_CASE, Dialect, case
from .forms import Form, form_of
from .groups import add_group
from .in_duckdb import DuckDB
from .in_others import Translated
from .in_postgres import Postgres
from .in_sqlite import SQLite
from .layouts import Statement
from .query import Query, every
from .terms import Terms

NAME_COLUMN = "cluster_name"
_MAX_SCORED_POINTS = 1_000  # a summary has about 500; more make too wide a step


def model_sql(
    model: Model,
    table: str,
    dialect: str = "duckdb",
    *,
    with_rows: bool = False,
    label_column: str = "cluster",
    keep: Sequence[str] | None = None,
) -> str:
    """The rows of `table`, which is only a name, with their cluster and its name."""
    if fold_name(label_column) == NAME_COLUMN:
        raise DbclustError(f"{NAME_COLUMN} holds the clusters' names. Give another label_column.")
    model = shareable(model, with_rows)
    groups = list(model.segmentations.values())
    encodings, forms = [each.encoding for each in groups], _forms(model)
    query = Query(_dialect(dialect.lower(), encodings), len(groups))
    if model.is_grouped:
        add_group(query, model)
    terms = Terms(query, groups, forms)
    # The choice counts through the groups' clusters, in the order of their ids.
    starts = np.cumsum([0, *(each.k for each in groups)])
    clusters = [each.ids.argsort().argsort() + at for each, at in zip(groups, starts, strict=False)]
    choice = Choice(query, forms, clusters, terms.amounts(), terms.levels()).sql()
    conditions = [f"{query.group} IS NOT NULL"] if query.group else []
    if encodings[0].skips_missing:
        is_whole = case([(every(terms.presence()), "1")], "0")
        conditions.append(f"{query.add('checked', '', 'is whole', is_whole)} = 1")
    query.add("chosen", "", "choice", case([(every(conditions), choice)]) if conditions else choice)
    order = np.concatenate(clusters).argsort()
    names = [name for each in groups for name in each.names]
    results = {
        label_column: _id_sql(query, model.all_ids[order]),
        NAME_COLUMN: _name_sql(query.dialect, [names[at] for at in order]),
    }
    ours = set(map(fold_name, results))
    kept = None if keep is None else [name for name in keep if fold_name(name) not in ours]
    statement = Statement(quote(*split_name(table)), kept, query.constants, query.steps, results)
    return query.dialect.statement(statement)


def _forms(model: Model) -> list[Form]:
    groups = model.segmentations.values()
    forms = [form_of(each.arrays, each.encoding.space, each.k) for each in groups]
    most = max(len(each.points.labels) if each.points else 0 for each in forms)
    if most * len(forms) > _MAX_SCORED_POINTS:
        return forms
    return [each.scoring_points() for each in forms]


def _dialect(name: str, encodings: list[Encoding]) -> Dialect:
    if name == DuckDB.name:
        return DuckDB()
    if name in (Postgres.name, "postgresql"):
        return Postgres(_letters(encodings))
    if name == SQLite.name:
        return SQLite(_letters(encodings))
    return Translated(name, [DuckDB.name, Postgres.name, SQLite.name])


def _letters(encodings: list[Encoding]) -> str:
    """Those beyond ASCII, in all levels."""
    letters: set[str] = set()
    for encoding in encodings:
        tags = (each.tags for each in encoding.blocks if isinstance(each, Tags))
        for category in (*encoding.categories, *tags):
            letters.update(*category.keys.to_pylist())
        letters.update(*(level.lower() for each in encoding.numbers for level in each.levels))
    return "".join(sorted(each for each in letters if not each.isascii()))


def _id_sql(query: Query, ids: Array) -> str:
    choice = query.dialect.choice
    if (ids == np.arange(len(ids))).all():
        return choice
    picked = query.pick(f"{choice} + 1", ids)
    return f"CASE WHEN {choice} IS NOT NULL THEN CAST({picked} AS INTEGER) END"


def _name_sql(dialect: Dialect, names: list[str | None]) -> str:
    named = {at: dialect.literal(name) for at, name in enumerate(names) if name is not None}
    if not named:
        return "CAST(NULL AS TEXT)"
    if len(named) <= MAX_CASE:
        return case([(str(at), name) for at, name in named.items()], subject=dialect.choice)
    items = [named.get(at, "NULL") for at in range(len(names))]
    picked = dialect.pick(f"{dialect.choice} + 1", items, is_text=True)
    return f"CASE WHEN {dialect.choice} IS NOT NULL THEN {picked} END"
