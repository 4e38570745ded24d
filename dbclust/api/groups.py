"""The group columns that start the result of a function that is `by_group`."""

import json
from collections.abc import Callable, Mapping, Sequence

import duckdb
import numpy as np
import pyarrow as pa

from ..core.errors import DbclustError
from ..core.executor import Executor
from ..core.options import GROUP_BY, LABEL_COLUMN, MODEL
from ..core.output import Output
from ..core.query import literal
from ..core.settings import Settings
from ..models.model import Model
from ..pipeline.calls import GROUP, Call, Effect, Function, free_names
from ..pipeline.provenance import provenance_of
from ..source.names import fold_name
from ..source.relation import Column
from .arrow_types import exact_table

Groups = dict[str, str]  # column name to SQL type

# A SQL form needs its columns when it is bound, and can then read comments only on a cursor. So
# the groups of label columns that no cursor sees, TEMP or uncommitted, are kept in a variable.
UNSEEN_GROUPS = "dbclust_unseen_groups"


def model_groups(model: Model) -> Groups:
    return dict(zip(model.settings[GROUP_BY] or (), model.group_types, strict=True))


def result_groups(
    function: Function,
    settings: Settings,
    stored_groups: Callable[[str], Groups],
    source_columns: Callable[[], Sequence[Column]],
    fitted_groups: Callable[[Column], Sequence[str] | None],
) -> Groups:
    """From `group_by`, else from the model that is read, else from the labels that are."""

    def find(name: str) -> Column | None:
        columns = source_columns() if function.has_source else ()
        return next((each for each in columns if fold_name(each.name) == fold_name(name)), None)

    def with_every_value(name: str, kind: str) -> str:
        """The source may hold groups that the model's ENUM lacks."""
        column = find(name) if kind.startswith("ENUM") else None
        return "VARCHAR" if column and column.type != kind else kind

    if not function.by_group:
        return {}
    explains = function.effect is Effect.REPORT and MODEL in function.options
    names: Sequence[str] | None = settings[GROUP_BY]
    if not names and (model := settings[MODEL]) and (explains or MODEL in function.required):
        return {name: with_every_value(name, kind) for name, kind in stored_groups(model).items()}
    if not names and explains and (labels := find(settings[LABEL_COLUMN])):
        names = fitted_groups(labels)
    return {column.name: column.type for column in map(find, names or ()) if column}


def groups_of_call(function: Function, call: Call) -> Groups:
    stored = call.models.groups_of
    return result_groups(
        function, call.settings, stored, lambda: call.source.columns, groups_in_comment
    )


def groups_in_comment(labels: Column) -> Sequence[str] | None:
    provenance = provenance_of(labels)
    return provenance.settings[GROUP_BY] if provenance else None


def remember_unseen(call: Call, groups: Groups) -> None:
    """After labels were written."""
    session, entry = call.session, call.source.entry
    if entry and (entry.database == "temp" or not session.owns_transaction):
        known = json.loads(session.value(f"SELECT getvariable('{UNSEEN_GROUPS}')") or "{}")
        transaction = None if entry.database == "temp" else session.transaction_id()
        known[_label_key(entry.name, call.settings[LABEL_COLUMN])] = list(groups), transaction
        session.rows(f"SET VARIABLE {UNSEEN_GROUPS} = {literal(json.dumps(known))}")


def recall_unseen(
    variable: str | None, table: str, labels: Column, transaction: int
) -> list[str] | None:
    """None if a cursor sees the label column's comment."""
    names, written_in = json.loads(variable or "{}").get(_label_key(table, labels.name), (None, 0))
    return names if written_in in (None, transaction) else None


def _label_key(table: str, column: str) -> str:
    return fold_name(json.dumps([table, column], ensure_ascii=False))


def served_columns(function: Function) -> Mapping[str, str]:
    """Those of its `Output`."""
    return {**function.columns, GROUP: "VARCHAR[]"} if function.by_group else function.columns


def group_values_sql(groups: Groups, key: str) -> list[str]:
    """From `key`, a `GROUP`. An imported model may give any text as a type, so each is parsed."""
    try:
        types = [duckdb.sqltypes.DuckDBPyType(kind) for kind in groups.values()]
    except duckdb.Error:
        raise DbclustError(f"The types of the groups are damaged: {groups}. Fit again.") from None
    return [f"CAST(list_extract({key}, {at}) AS {kind})" for at, kind in enumerate(types, 1)]


def result_table(
    output: Output, columns: Mapping[str, str], groups: Groups, executor: Executor | None = None
) -> pa.Table:
    """The groups' own columns, then `columns`."""
    if not groups:
        return output.table(columns)
    if executor is None:
        with duckdb.connect() as con:
            return result_table(output, columns, groups, Executor(con))
    table = output.table({**columns, GROUP: "VARCHAR[]"})
    ours = table.drop_columns(GROUP).rename_columns([*free_names(columns, groups).values()])
    keys = pa.table({"row_key": np.arange(len(table)), GROUP: table[GROUP]})
    with executor.registered(keys) as rows:
        return exact_table(executor, group_values_sql(groups, GROUP), groups, rows, ours)
