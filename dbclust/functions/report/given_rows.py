"""Outcomes for a fit that no longer has its table, from rows that the caller gives."""

from dataclasses import replace

import duckdb
import pyarrow as pa

from ...core.errors import DbclustError
from ...core.executor import unique_name
from ...core.options import LABEL_COLUMN, OUTCOMES
from ...core.rows import Array
from ...source.relation import Source, describe_columns
from ..explain.labels import looked_up, read_labels
from ..explain.origin import Origin
from ..explain.reading import LabelledTable
from .subject import Subject, with_outcomes


def with_outcomes_in(subject: Subject, rows: Source, labels: Array, names: list[str]) -> Subject:
    """`labels` are in the order of `rows`, with -1 for none."""
    [keys] = rows.session.columns(f"SELECT row_key FROM {rows.relation} ORDER BY 1")
    if len(keys) != len(labels):
        raise DbclustError(
            f"`rows` holds {len(keys):,} rows, but the source held {len(labels):,}. Give all the "
            "source's rows, in their order."
        )
    name = unique_name()
    [column] = describe_columns([name], [duckdb.sqltype("INTEGER")], None)
    rows = looked_up(rows, {"row_key": keys}, name, pa.array(labels, pa.int32(), mask=labels < 0))
    rows = replace(rows, columns=(*rows.columns, replace(column, sql=name)))
    settings = subject.settings | {LABEL_COLUMN: name, OUTCOMES: names}
    found, parts = read_labels(rows, settings), {each.labelled.key: each for each in subject.parts}
    if set(found.keys) != set(parts):
        raise DbclustError(
            "`rows` does not hold the groups of the fit. Give the source's own rows."
        )
    groups = [parts[key].labelled for key in found.keys]
    return with_outcomes(
        subject, LabelledTable(Origin(settings), found, groups[0].encoding, groups)
    )
