"""Every function, by name. The SQL macros, the Python twins and the reference come from here."""

from .explain.columns import CLUSTER_COLUMNS
from .methods import METHODS
from .models.managing import CLUSTER_MODELS
from .pipeline.clustering import method_functions

FUNCTIONS = {
    function.name: function
    for function in (
        *(function for method in METHODS.values() for function in method_functions(method)),
        CLUSTER_COLUMNS,
        CLUSTER_MODELS,
    )
}
