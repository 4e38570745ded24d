"""`cluster_rules`: a short predicate per cluster, scored by running it on every row."""

from ...core.options import SOURCE
from ...core.output import Output
from ...core.query import template
from ...core.settings import INTEGER, Option
from ...pipeline.calls import Call, Effect, Function
from .labelled import LABELLED_OPTIONS, labelled_source, read_labelled
from .predicates import Predicates
from .rule_search import RuleSearch

MOST_COLUMNS = Option("most_columns", INTEGER, 3, "Most columns in a rule.", minimum=1)


def _rules(call: Call) -> Output:
    labelled = read_labelled(call)
    search, predicates = RuleSearch(labelled), Predicates(call.source, labelled.encoding)
    most = call.settings[MOST_COLUMNS]
    with call.session.work.stage("rules"):
        found = list(
            call.session.work.map(lambda at: search.find(at, most), range(len(labelled.ids)))
        )
    rules = [predicates.write(rule) for rule in found]
    sql = template(
        "rule_scores",
        label=labelled_source(call)[1],
        selected=(f"count(*) FILTER ({rule})" for _, rule in rules),
        rows=call.source.rows,
    )
    by_label = {label: counts for label, *counts in call.session.rows(sql)}
    records = []
    for at, cluster in enumerate(labelled.ids.tolist(), 1):
        size, hits = by_label[cluster][0], by_label[cluster][at]
        selected = sum(counts[at] for counts in by_label.values())
        precision = hits / selected if selected else 0.0
        records.append(
            {
                "cluster": cluster,
                "rule": rules[at - 1][0],
                "precision": precision,
                "recall": hits / size,
            }
        )
    return Output.of_records(records)


CLUSTER_RULES = Function(
    "cluster_rules",
    "Per cluster, a short SQL predicate that selects it, with its precision and recall.",
    Effect.REPORT,
    (SOURCE,),
    (MOST_COLUMNS, *LABELLED_OPTIONS),
    {"cluster": "INTEGER", "rule": "VARCHAR", "precision": "DOUBLE", "recall": "DOUBLE"},
    _rules,
)
