import pickle

import numpy as np
import pyarrow as pa
import pytest
from samples import same_partition, segments
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import dbclust
from dbclust.methods import METHODS
from dbclust.sklearn import ESTIMATORS, DensityPeaks

pd = pytest.importorskip("pandas")

COLUMNS, SEGMENT = segments(150)
FRAME = pd.DataFrame(COLUMNS)
every_estimator = pytest.mark.parametrize("estimator", ESTIMATORS.values())


def test_every_method_has_an_estimator():
    assert len(ESTIMATORS) == len(METHODS)


@every_estimator
def test_scikit_learns_own_checks(estimator):
    results = check_estimator(estimator(n_clusters=2), on_fail=None, on_skip=None)
    failed = {
        each["check_name"]: each["exception"] for each in results if each["status"] == "failed"
    }
    assert failed == {}


@pytest.mark.parametrize(
    ("method", "estimator"), list(zip(METHODS, ESTIMATORS.values(), strict=True))
)
def test_labels_equal_the_functions_and_survive_pickling(method, estimator):
    fitted = estimator(n_clusters=3, random_state=4).fit(FRAME)
    expected = getattr(dbclust, method)(None, FRAME, 3, seed=4).labels
    np.testing.assert_array_equal(fitted.labels_, expected)
    restored = pickle.loads(pickle.dumps(fitted))
    np.testing.assert_array_equal(restored.predict(FRAME.iloc[::-1]), expected[::-1])


def test_k_is_chosen_and_described():
    fitted = DensityPeaks().fit(FRAME.assign(customer_id=range(150)))
    assert fitted.n_clusters_ == len(fitted.summary_) == 3
    assert "customer_id" in fitted.notes_
    assert len(fitted.per_row_["rho"]) == 150


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame.to_numpy(),
        lambda frame: frame.to_numpy().tolist(),
        lambda frame: frame.set_axis([7, 8, 9], axis="columns"),
        lambda frame: frame.astype({"plan": "category"}),
        lambda frame: pytest.importorskip("polars").from_pandas(frame),
        pa.table,
    ],
    ids=["objects", "lists", "numbered", "categorical", "polars", "arrow"],
)
def test_mixed_input_of_every_kind(convert):
    data = convert(FRAME)
    fitted = DensityPeaks(3, exclude=[0], weights={-1: 2}).fit(data)
    assert len(fitted.summary_["centre"][0]) == 2
    assert same_partition(fitted.labels_, SEGMENT)
    np.testing.assert_array_equal(fitted.predict(data), fitted.labels_)


@pytest.mark.parametrize(("fitted_as", "given_as"), [("category", str), (str, "category")])
def test_a_category_may_arrive_as_text_or_the_reverse(fitted_as, given_as):
    fitted = DensityPeaks(3).fit(FRAME[["plan"]].astype(fitted_as))
    np.testing.assert_array_equal(fitted.predict(FRAME[["plan"]].astype(given_as)), fitted.labels_)


def test_skipped_rows_get_minus_one():
    gappy = FRAME.assign(age=FRAME["age"].mask(FRAME.index < 2))
    fitted = DensityPeaks(3, missing="skip").fit(gappy)
    assert np.flatnonzero(fitted.labels_ < 0).tolist() == [0, 1]
    np.testing.assert_array_equal(fitted.predict(gappy), fitted.labels_)
    assert fitted.predict(gappy[:2]).tolist() == [-1, -1]
    assert fitted.predict(gappy[:0]).tolist() == []


def test_in_a_pipeline():
    imputer = SimpleImputer(strategy="most_frequent").set_output(transform="pandas")
    pipeline = clone(make_pipeline(imputer, DensityPeaks()).set_params(densitypeaks__n_clusters=3))
    assert same_partition(pipeline.fit_predict(FRAME), SEGMENT)
    assert same_partition(pipeline.predict(FRAME), SEGMENT)


def test_bad_parameters_are_named():
    with pytest.raises(TypeError, match="n_cluster"):
        DensityPeaks(n_cluster=3)
    with pytest.raises(ValueError, match="no column 3"):
        DensityPeaks(exclude=[3]).fit(FRAME)
