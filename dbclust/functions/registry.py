"""Every function, by name. The SQL macros, the Python forms and the reference come from here."""

from ..methods import METHODS
from ..pipeline.clustering import method_functions
from ..pipeline.outputs import declare_outputs
from . import drift, managing, predicting, recut
from .explain.registry import EXPLAINING
from .report.registry import REPORTING
from .scoring.registry import SCORING

FUNCTIONS = {
    function.name: function
    for function in (
        *(function for method in METHODS.values() for function in method_functions(method)),
        *EXPLAINING,
        *REPORTING,
        predicting.CLUSTER_PREDICT,
        predicting.CLUSTER_ASSIGN,
        drift.CLUSTER_DRIFT,
        recut.CLUSTER_RECUT,
        managing.CLUSTER_MODELS,
        managing.CLUSTER_NAME,
        managing.CLUSTER_DROP,
        managing.CLUSTER_EXPORT,
        managing.CLUSTER_IMPORT,
        *SCORING,
    )
}
declare_outputs(FUNCTIONS.values())
