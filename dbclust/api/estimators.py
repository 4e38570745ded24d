"""scikit-learn estimators: one for each method, made from its declaration."""

from collections.abc import Mapping
from inspect import Parameter, Signature
from numbers import Integral
from typing import Any, ClassVar, Self

import duckdb
import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from ..core import options
from ..core.errors import DbclustError
from ..core.executor import Executor
from ..core.optional import is_from
from ..core.rows import Array
from ..core.session import Session
from ..core.settings import NAMES, ORDERS, PERIODS, WEIGHTS, Option
from ..core.work import Work
from ..functions.predicting import predict
from ..methods import METHODS
from ..methods.method import Method
from ..models.tables import from_tables, to_tables
from ..pipeline.calls import LABEL
from ..source.frames import column_from_objects
from ..source.names import fold_name
from ..source.opening import open_source
from .python import run_method
from .signatures import annotation, docstring, option_help, optional_parameter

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
_ATTRIBUTES = {
    "labels_": "A cluster per row, largest cluster first; -1 for a row that was left out.",
    "n_clusters_": "The number of clusters.",
    "summary_": "An Arrow table with a row per cluster: its size, share and centre.",
    "per_row_": "An Arrow table with the label and the method's own values for each row.",
    "notes_": "What was skipped, filled, clipped or sampled.",
}
_MAPS = (WEIGHTS, PERIODS, ORDERS)  # their keys are columns


class Clusterer(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """What the estimators share. A column may be given by its name or by its position."""

    _method: ClassVar[Method]
    _options: ClassVar[dict[str, Option[Any]]]  # by parameter name
    labels_: Array
    n_clusters_: int
    summary_: pa.Table
    per_row_: pa.Table
    notes_: str

    def fit(self, X: Any, y: object = None, sample_weight: ArrayLike | None = None) -> Self:  # noqa: N803
        """Cluster the rows.

        Parameters
        ----------
        X
            A pandas, polars or Arrow frame of mixed columns, or an array.
        y
            Ignored.
        sample_weight
            How much each row counts, 0 or more. `row_weight` takes a column of X instead.

        Returns
        -------
        self
            The fitted estimator.
        """
        frame = self._frame(X, reset=True)
        given = {
            option.name: self._setting(option, getattr(self, name))
            for name, option in self._options.items()
        }
        if given[options.COLUMNS.name] is None and not hasattr(self, "feature_names_in_"):
            # A matrix holds no keys to skip.
            others = [given[options.ROW_WEIGHT.name], *(given[options.GROUP_BY.name] or ())]
            given[options.COLUMNS.name] = [name for name in self._names if name not in others]
        if sample_weight is not None:
            if given[options.ROW_WEIGHT.name] is not None:
                raise DbclustError("Give either sample_weight or row_weight, not both.")
            frame, given[options.ROW_WEIGHT.name] = self._with_weights(frame, sample_weight)
        result = run_method(self._method, None, given | {"source": frame, "write": False})
        self.labels_, self.n_clusters_ = result.labels, result.k
        self.summary_, self.per_row_, self.notes_ = result.summary, result.per_row, result.notes
        self._model_tables = to_tables(result.model)  # unlike the model, these can be pickled
        return self

    def fit_predict(
        self,
        X: Any,  # noqa: N803
        y: object = None,
        sample_weight: ArrayLike | None = None,
    ) -> Array:
        """`fit` with the same arguments, which returns `labels_`."""
        return self.fit(X, y, sample_weight).labels_

    def predict(self, X: Any) -> Array:  # noqa: N803
        """Label rows without fitting again.

        Parameters
        ----------
        X
            A frame or array with the columns of the fit.

        Returns
        -------
        numpy.ndarray
            A cluster per row; -1 for a skipped row, or one of a group that the fit never saw.
        """
        check_is_fitted(self, "labels_")
        frame = self._frame(X, reset=False)
        model = from_tables(self._method.name, self._model_tables)
        with duckdb.connect() as con, Work(Executor(con).thread_count()) as work:
            session = Session(con, work)
            with session.transaction():
                found = predict(model, open_source(session, frame, None))
        return np.array(found.table({LABEL: "INTEGER"})[LABEL].fill_null(-1))

    def _with_weights(self, frame: Any, sample_weight: ArrayLike) -> tuple[Any, str]:
        """The frame with one more column, and that column's name."""
        weights = np.asarray(sample_weight, np.float64)
        if weights.shape not in ((), (len(frame),)):
            raise DbclustError(
                f"sample_weight has shape {weights.shape}, but X has {len(frame):,} rows. Give one "
                "weight for each row."
            )
        if not weights.any():
            raise DbclustError("Every sample_weight is zero. Give some rows a weight above 0.")
        weights, name = np.full(len(frame), weights), "sample_weight"
        while name in map(fold_name, self._names):
            name += "_"
        if isinstance(frame, pa.Table):
            return frame.append_column(name, pa.array(weights)), name
        return frame.assign(**{name: weights}), name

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
        if option is options.ROW_WEIGHT:
            return self._name(value)
        if option.kind is NAMES and value is not None:
            is_one = isinstance(value, str) or not np.iterable(value)
            return [self._name(column) for column in ([value] if is_one else value)]
        if option.kind in _MAPS and isinstance(value, Mapping):
            return {self._name(column): each for column, each in value.items()}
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


def _annotation(option: Option[Any]) -> str:
    accepted = annotation(option)
    if option is options.SEED:
        return f"{accepted} | np.random.RandomState | None"
    if option is options.ROW_WEIGHT or option.kind is NAMES:
        return accepted.replace("str", "str | int")
    # A mapping's keys must match exactly, so `str | int` would refuse a dict of names.
    return accepted.replace("Mapping[str,", "Mapping[Any,")


def _estimator(method: Method) -> type[Clusterer]:
    declared = {
        _PARAMETER_NAMES.get(option.name, option.name): option
        for option in method.options
        if option not in _ABOUT_TABLES
    }
    parameters = [
        optional_parameter(name, option, _annotation(option)) for name, option in declared.items()
    ]
    itself = Parameter("self", Parameter.POSITIONAL_OR_KEYWORD)
    signature = Signature([itself, *parameters], return_annotation="None")

    def initialise(self: Clusterer, *positional: Any, **named: Any) -> None:
        bound = signature.bind(self, *positional, **named)
        bound.apply_defaults()
        for name in declared:
            setattr(self, name, bound.arguments[name])

    initialise.__signature__ = signature  # type: ignore[attr-defined]
    described = {name: option_help(option) for name, option in declared.items()}
    members = {
        "__init__": initialise,
        "__module__": "dbclust.sklearn",
        "__doc__": docstring(method.summary, {"Parameters": described, "Attributes": _ATTRIBUTES}),
        "_method": method,
        "_options": declared,
    }
    name = _CLASS_NAMES.get(method.name, method.name.title().replace("_", ""))
    return type(name, (Clusterer,), members)


ESTIMATORS = {each.__name__: each for each in map(_estimator, METHODS.values())}
