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
from dbclust.sklearn import ESTIMATORS, DensityPeaks, KPrototypes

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


@every_estimator
def test_every_option_of_a_fit_is_a_parameter(estimator):
    options = {"group_by", "row_weight", "min_size", "ordinal", "cyclic", "geo"}
    assert options <= estimator().get_params().keys()


@pytest.mark.parametrize("convert", [lambda frame: frame, pa.table, pd.DataFrame.to_numpy])
def test_sample_weight_repeats_rows(convert):
    weights, frame = np.arange(150) % 4, FRAME.rename(columns={"age": "sample_weight"})
    weighted = KPrototypes(5).fit(convert(frame), sample_weight=weights)
    copies = frame.iloc[np.repeat(range(150), weights)].reset_index(drop=True)
    repeated = KPrototypes(5).fit(convert(copies))
    np.testing.assert_array_equal(weighted.labels_, repeated.predict(convert(frame)))
    np.testing.assert_array_equal(weighted.labels_, weighted.predict(convert(frame)))


def test_a_matrix_gives_its_weights_and_groups_by_position():
    matrix = FRAME.assign(shop=np.arange(150) % 2, weight=1 + np.arange(150) % 3).to_numpy()
    fitted = KPrototypes(3, group_by=[3], row_weight=-1, min_size=5).fit(matrix)
    assert fitted.summary_["x3"].to_pylist() == [0] * 3 + [1] * 3
    assert all(same_partition(fitted.labels_[at::2], SEGMENT[at::2]) for at in (0, 1))
    matrix[0, 3] = 7
    assert fitted.predict(matrix).tolist() == [-1, *fitted.labels_[1:]]
    with pytest.raises(ValueError, match="either sample_weight or row_weight"):
        fitted.fit(matrix, sample_weight=np.ones(150))


@pytest.mark.parametrize("library", ["pandas", "polars"])
@pytest.mark.parametrize(
    ("column", "options"),
    [
        (["S", "M", "XL", "L"], {"ordinal": {0: ["S", "M", "L", "XL"]}}),
        ([23.5, 0.5, 11.0, 13.0], {"cyclic": {"x": 24}}),
        ([["a", "b"], ["a"], ["c"], ["c", "d"]], {}),
        ([[1.0, 0.0], [9.0, 1.0], [0.0, 1.0], [1.0, 9.0]], {}),
    ],
    ids=["ordinal", "cyclic", "tags", "vector"],
)
def test_new_kinds_of_column(library, column, options):
    frame = pytest.importorskip(library).DataFrame({"x": column * 10})
    fitted = KPrototypes(2, **options).fit(frame)
    assert same_partition(fitted.labels_, [0, 0, 1, 1] * 10)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fitted)).predict(frame), fitted.labels_)


def test_places_lie_together_across_the_date_line():
    places = np.array([[0, 179.0], [1, -179.0], [0, 60.0], [1, 62.0]] * 5)
    assert same_partition(KPrototypes(2, geo=[0, 1]).fit_predict(places), [0, 0, 1, 1] * 5)
