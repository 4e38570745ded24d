"""scikit-learn estimators: one for each method, made from its declaration."""

from inspect import Parameter, Signature
from numbers import Integral
from typing import TYPE_CHECKING, Any, ClassVar, Self

import duckdb
import numpy as np
import pyarrow as pa
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from .api.python import run_method
from .core import options
from .core.errors import DbclustError
from .core.optional import is_from
from .core.rows import Array
from .core.session import Session, thread_count
from .core.settings import NAMES, ORDERS, PERIODS, WEIGHTS, Option
from .core.work import Work
from .functions.predicting import predict
from .methods import METHODS
from .methods.method import Method
from .models.tables import from_tables, to_tables
from .pipeline.calls import LABEL
from .source.frames import column_from_objects
from .source.opening import open_source

# A method that is not listed gets its own name in CamelCase.
_CLASS_NAMES = {
    "dpcm": "DensityPeaks",
    "autocluster": "AutoCluster",
    "cbe": "CBE",
    "kprototypes": "KPrototypes",
    "kmeans": "KMeans",
    "fuzzy_cmeans": "FuzzyCMeans",
}
_PARAMETER_NAMES = {options.K.name: "n_clusters", options.SEED.name: "random_state"}
_ABOUT_TABLES = (
    *options.SOURCE_OPTIONS,
    options.LABEL_COLUMN,
    options.ALIGN_TO,
    options.OVERWRITE,
    options.MODEL,
    options.REPLACE_MODEL,
)
_ATTRIBUTES = """
labels_ : a cluster per row, largest cluster first; -1 for a row that `missing="skip"` left out.
n_clusters_ : the number of clusters.
summary_ : an Arrow table with a row per cluster: its size, share and centre.
per_row_ : an Arrow table with the label and the method's own values for each row.
notes_ : what was skipped, filled, clipped or sampled."""


class _Clusterer(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    _method: ClassVar[Method]
    _options: ClassVar[dict[str, Option[Any]]]  # by parameter name

    def fit(self, X: Any, y: object = None) -> Self:  # noqa: N803
        """Cluster a frame of mixed columns, or an array."""
        frame = self._frame(X, reset=True)
        given = {
            option.name: self._setting(option, getattr(self, name))
            for name, option in self._options.items()
        }
        if given["columns"] is None and not hasattr(self, "feature_names_in_"):
            given["columns"] = self._names  # a matrix holds features only, and no keys to skip
        result = run_method(self._method, None, given | {"source": frame, "write": False})
        self.labels_, self.n_clusters_ = result.labels, result.k
        self.summary_, self.per_row_, self.notes_ = result.summary, result.per_row, result.notes
        self._model_tables = to_tables(result.model)  # unlike the model, these can be pickled
        return self

    def predict(self, X: Any) -> Array:  # noqa: N803
        """The cluster of each row, without fitting again."""
        check_is_fitted(self, "labels_")
        frame = self._frame(X, reset=False)
        model = from_tables(self._method.name, self._model_tables)
        with duckdb.connect() as con, Work(thread_count(con)) as work:
            session = Session(con, work)
            with session.transaction():
                found = predict(model, open_source(session, frame, None))
        return np.array(found.table({LABEL: "INTEGER"})[LABEL].fill_null(-1))

    def _frame(self, data: Any, reset: bool) -> Any:
        """The data, with the column names of the fit."""
        is_table = isinstance(data, pa.Table)
        if is_from(data, "polars") and hasattr(data, "collect"):
            data = data.collect()
        if not (is_table or hasattr(data, "columns")):
            # NumPy would turn the numbers in a list of mixed rows into text.
            kind = None if hasattr(data, "__array__") else object
            data = check_array(data, dtype=kind, ensure_all_finite=False, estimator=self)
        validate_data(self, data, reset=reset, skip_check_array=True)
        if isinstance(data, np.ndarray):
            return pa.table([_column(values) for values in data.T], self._names)
        if is_from(data, "pandas"):
            return data.set_axis(self._names, axis="columns")
        return pa.table(data).rename_columns(self._names)

    @property
    def _names(self) -> list[str]:
        unnamed = [f"x{at}" for at in range(self.n_features_in_)]
        return list(getattr(self, "feature_names_in_", unnamed))

    def _setting(self, option: Option[Any], value: Any) -> Any:
        if isinstance(value, np.random.RandomState):
            return value.randint(np.iinfo(np.int32).max)
        if option.kind is NAMES and np.iterable(value) and not isinstance(value, str):
            return [self._name(column) for column in value]
        if option.kind in (WEIGHTS, PERIODS, ORDERS) and isinstance(value, dict):
            return {self._name(column): weight for column, weight in value.items()}
        return value

    def _name(self, column: Any) -> Any:
        if isinstance(column, bool) or not isinstance(column, Integral):
            return column
        if not -self.n_features_in_ <= int(column) < self.n_features_in_:
            raise DbclustError(f"There is no column {column}: X has {self.n_features_in_} columns.")
        return self._names[int(column)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def _column(values: Array) -> pa.Array:
    if values.dtype == object:
        return column_from_objects(values)
    return pa.array(values.astype(np.float64) if values.dtype.kind == "f" else values)


def _estimator(method: Method) -> type[_Clusterer]:
    declared = {
        _PARAMETER_NAMES.get(option.name, option.name): option
        for option in method.options
        if option not in _ABOUT_TABLES
    }
    parameters = [
        Parameter(
            name,
            Parameter.POSITIONAL_OR_KEYWORD if option is options.K else Parameter.KEYWORD_ONLY,
            default=option.default,
        )
        for name, option in declared.items()
    ]
    signature = Signature([Parameter("self", Parameter.POSITIONAL_OR_KEYWORD), *parameters])

    def initialise(self: _Clusterer, *positional: Any, **named: Any) -> None:
        bound = signature.bind(self, *positional, **named)
        bound.apply_defaults()
        for name in declared:
            setattr(self, name, bound.arguments[name])

    initialise.__signature__ = signature  # type: ignore[attr-defined]
    described = "\n".join(f"{name} : {option.help}" for name, option in declared.items())
    members = {
        "__init__": initialise,
        "__module__": __name__,
        "__doc__": f"{method.summary}\n\nParameters\n----------\n{described}\n\n"
        f"Attributes\n----------{_ATTRIBUTES}",
        "_method": method,
        "_options": declared,
    }
    name = _CLASS_NAMES.get(method.name, method.name.title().replace("_", ""))
    return type(name, (_Clusterer,), members)


ESTIMATORS = {each.__name__: each for each in map(_estimator, METHODS.values())}
globals().update(ESTIMATORS)
__all__ = ["ESTIMATORS"]
__all__ += list(ESTIMATORS)

if TYPE_CHECKING:

    def __getattr__(name: str) -> type[Any]: ...
