"""`cluster_rules`: a short predicate per cluster, scored by running it on every row."""

from typing import Any

from ...core.errors import DbclustError
from ...core.options import SOURCE
from ...core.output import Output
from ...core.query import quote
from ...core.settings import INTEGER, Option
from ...pipeline.calls import GROUP, Call, Effect, Function
from ...source.relation import Source, chosen_sql, filter_sql
from . import rule_search
from .labels import LABEL
from .origin import LABELLED_OPTIONS
from .predicates import Predicates
from .reading import LabelledTable, read_labelled
from .selections import run_rules

MOST_COLUMNS = Option(
    "most_columns", INTEGER, rule_search.MOST_COLUMNS, "Most columns in a rule.", minimum=1
)


def table_rules(table: LabelledTable) -> list[dict[str, Any]]:
    work, most = table.labels.source.session.work, table.settings[MOST_COLUMNS]
    with work.stage("rules"):
        found = list(work.map(lambda each: rule_search.find_rules(each, most), table.groups))
    source, prefix = _within_the_fit(table)
    conditions = (each for rules in found for rule in rules for each in rule.conditions)
    predicates = Predicates(source, conditions, are_exhaustive=False)
    tests = [[predicates.run(rule.conditions) for rule in rules] for rules in found]
    records = []
    for labelled, rules, selected in zip(
        table.groups, found, run_rules(table, source, tests), strict=True
    ):
        for at, rule in enumerate(rules):
            hits, weight = selected.weights[at, at], selected.weights[at].sum()
            record = {
                GROUP: labelled.group,
                "cluster": int(labelled.ids[at]),
                "rule": prefix + predicates.shown(rule.conditions),
                "precision": hits / weight if weight else 0.0,
                "recall": hits / selected.sizes[at],
                "wording": rule.wording,
                "name": labelled.names[at],
            }
            records.append(record)
    return records


def _within_the_fit(table: LabelledTable) -> tuple[Source, str]:
    """The rows that the fit's filter lets in, and the start of a rule that keeps to them."""
    source, predicate = table.labels.source, table.origin.fit_filter
    if predicate is None:
        return source, ""
    named = [f"{each.sql} AS {quote(each.name)}" for each in source.columns]
    named += ["row_key AS dbclust_row_key", *["row_key AS rowid"] * (not source.find("rowid"))]
    rows = f"(SELECT {', '.join(named)} FROM {source.rows})"
    # The filter comes from a comment. TRY refuses subqueries and volatile functions, which could
    # read or change other things, and would not pick the same rows again.
    try:
        filter_sql(predicate)
        test = chosen_sql(
            source.session, source.name, rows, "dbclust_row_key", f"try({predicate}\n)"
        )
    except DbclustError:
        return table.labels.labelled, ""
    passing = source.session.temporary_table(f"SELECT dbclust_row_key FROM {rows} WHERE {test}")
    within = source.where([f"row_key IN (FROM {passing})"])
    if within.where([f"{LABEL} IS NOT NULL"]).row_count < table.labels.labelled.row_count:
        return table.labels.labelled, ""
    line_end = "\n" * ("--" in predicate)
    return within, f"({predicate}{line_end}) AND "


def _rules(call: Call) -> Output:
    return Output.of_records(table_rules(read_labelled(call, with_distance=False)))


CLUSTER_RULES = Function(
    "cluster_rules",
    "Per cluster, a short SQL predicate that selects it, with its precision and recall.",
    Effect.REPORT,
    (SOURCE,),
    (MOST_COLUMNS, *LABELLED_OPTIONS),
    {
        "cluster": "INTEGER",
        "rule": "VARCHAR",
        "precision": "DOUBLE",
        "recall": "DOUBLE",
        "wording": "VARCHAR",
        "name": "VARCHAR",
    },
    _rules,
    by_group=True,
)
