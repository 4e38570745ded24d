"""Every function, by name. The SQL macros, the Python twins and the reference come from here."""

from .explain import columns, compare, distances, profile, quality, reasons, rules
from .methods import METHODS
from .models import drift, managing, predicting, recut
from .pipeline.clustering import method_functions

FUNCTIONS = {
    function.name: function
    for function in (
        *(function for method in METHODS.values() for function in method_functions(method)),
        columns.CLUSTER_COLUMNS,
        distances.CLUSTER_DISTANCES,
        profile.CLUSTER_PROFILE,
        rules.CLUSTER_RULES,
        reasons.CLUSTER_REASONS,
        quality.CLUSTER_QUALITY,
        compare.CLUSTER_COMPARE,
        predicting.CLUSTER_PREDICT,
        predicting.CLUSTER_ASSIGN,
        drift.CLUSTER_DRIFT,
        recut.CLUSTER_RECUT,
        managing.CLUSTER_MODELS,
        managing.CLUSTER_NAME,
        managing.CLUSTER_DROP,
        managing.CLUSTER_EXPORT,
        managing.CLUSTER_IMPORT,
    )
}
