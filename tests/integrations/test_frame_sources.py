import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.dataset
import pytest
from samples import create, same_partition, segments

import dbclust

pd = pytest.importorskip("pandas")
pl = pytest.importorskip("polars")

COLUMNS, SEGMENT = segments(120)
PANDAS, POLARS, ARROW = pd.DataFrame(COLUMNS), pl.DataFrame(COLUMNS), pa.table(COLUMNS)
FRAMES = {
    "pandas": lambda: PANDAS,
    "objects": lambda: PANDAS.astype(object),
    "nullable": PANDAS.convert_dtypes,
    "arrow-backed": lambda: PANDAS.convert_dtypes(dtype_backend="pyarrow"),
    "reversed view": lambda: PANDAS.iloc[::-1].copy().iloc[::-1],
    "numbered": lambda: PANDAS.set_axis([0, 1, 2], axis=1),
    "repeated names": lambda: PANDAS.set_axis(["a", "a", "A"], axis=1),
    "odd names": lambda: PANDAS.set_axis(["", 'a "b".c', "c0"], axis=1),
    "two levels": lambda: PANDAS.set_axis(pd.MultiIndex.from_product([["a"], list("xyz")]), axis=1),
    "polars": lambda: POLARS,
    "lazy": POLARS.lazy,
    "polars categories": lambda: POLARS.cast({"plan": pl.Categorical}),
    "arrow": lambda: ARROW,
    "batch": lambda: ARROW.to_batches()[0],
    "reader": ARROW.to_reader,
    "data set": lambda: pyarrow.dataset.dataset(ARROW),
    "repeated arrow names": lambda: ARROW.rename_columns(["a", "a", "b"]),
}


@pytest.mark.parametrize("make", FRAMES.values(), ids=FRAMES)
def test_a_frame_is_labelled_in_order_and_leaves_nothing(con, make):
    result = dbclust.dpcm(con, make(), 3)
    assert same_partition(result.labels, SEGMENT)
    assert len(result.summary["centre"][0]) == 3
    assert con.sql("SHOW TABLES").fetchall() == []


def test_relations_of_any_connection(con):
    create(con, "t", COLUMNS)
    with duckdb.connect() as other:
        create(other, "elsewhere", COLUMNS)
        con.begin()
        for relation in (con.sql("FROM t WHERE age > 0"), other.table("elsewhere")):
            for caller in (con, None):
                assert same_partition(dbclust.dpcm(caller, relation, 3).labels, SEGMENT)
        con.commit()


@pytest.mark.parametrize(
    ("values", "role", "missing"),
    [
        (pd.Categorical(SEGMENT), "categorical", 0),
        (pd.Categorical(["1", "2", None] * 40), "categorical", 40),
        (pd.cut(PANDAS["age"], 3), "ordinal", 0),
        (pd.Categorical([None] * 120), "skipped", 120),
        (pd.Series([1, "it's", pd.NA, np.nan] * 30, dtype=object), "categorical", 60),
        (pd.Series([1, 2.5, None] * 40, dtype=object), "numeric", 40),
        (pd.PeriodIndex(["2020-01", "2021-06"] * 60, freq="M"), "numeric", 0),
        (pd.arrays.SparseArray(SEGMENT), "numeric", 0),
        (SEGMENT.astype(">f8"), "numeric", 0),
        (SEGMENT.astype("float16"), "numeric", 0),
        (pl.Series(SEGMENT, dtype=pl.Int128), "numeric", 0),
        (pl.Series(["a", "b"] * 60, dtype=pl.Enum(["a", "b"])), "categorical", 0),
    ],
)
def test_column_types(con, values, role, missing):
    series = values.rename("x") if isinstance(values, pl.Series) else pd.Series(values, name="x")
    [found] = dbclust.cluster_columns(con, series).to_pylist()
    assert (found["column_name"], found["role"], found["missing"]) == ("x", role, missing)


def test_an_object_column_is_typed_by_all_its_values(con):
    frame = pd.DataFrame({"x": [1, 2] * 2000 + [1, 2.5] + [1, 2] * 999}, dtype=object)
    assert dbclust.dpcm_labels(con, frame, 2)["x"][4001].as_py() == 2.5


def test_what_is_no_frame_is_refused(con):
    for source, message in ((pd.DataFrame(), "no columns"), (np.ones((3, 2)), "not ndarray")):
        with pytest.raises(dbclust.DbclustError, match=message):
            dbclust.dpcm(con, source)
    with pytest.raises(dbclust.DbclustError, match="cannot be written"):
        dbclust.dpcm(con, PANDAS, write=True)
