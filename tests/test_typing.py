"""What a user's type checker and `help` see."""

import inspect
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from samples import segments

import dbclust

ROOT = Path(__file__).parents[1]
PROGRAM = """\
from pathlib import Path

import dbclust
import dbclust.dask
import distributed
import sqlalchemy
from dbclust import DbclustError, Result, cluster_profile
from dbclust.sklearn import DensityPeaks

con = dbclust.connect()
result: Result = dbclust.dpcm(con, "t", 3, scale="rank", weights={"age": 2}, write=False)
dbclust.kmeans(sqlalchemy.create_engine("duckdb://"), Path("t.csv"), ordinal={"size": ["S", "M"]})
cluster_profile(None, con.table("t"), exclude=["id"])
dbclust.cluster_export(con, "m", Path("m.dbclust"))
k: int = DensityPeaks(3, exclude=[0, "id"], weights={"age": 2}).fit([[1]]).n_clusters_
result.labels.max()
result.plot("map").savefig("map.png")
def on_dask(client: distributed.Client) -> None:
    dbclust.dask.cluster(client, ["in"], Path("out"), k=3, robust=False).files
    dbclust.dask.cluster(client, "in", "out", method="kmeans", k=3, overwrite=True)
    dbclust.dask.cluster(client, "in", "out", method="kmeans", robust=False)  # wrong
    dbclust.dask.cluster(client, "in", "out", group_by=["region"])  # wrong
dbclust.dpcmm(con)  # wrong
dbclust.dpcm(con, "t", k="three")  # wrong
dbclust.dpcm(con, "t", scale="ranks")  # wrong
dbclust.dpcm(con, "t", colums=["age"])  # wrong
dbclust.dpcm("t")  # wrong
dbclust.dpcm(con, 3)  # wrong
result.lables  # wrong
result.plot("maps")  # wrong
DensityPeaks(n_clusters="three")  # wrong
DensityPeaks(k=3)  # wrong
"""


def test_mypy_refuses_exactly_the_wrong_lines(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "program.py").write_text(PROGRAM)
    command = [sys.executable, "-m", "mypy", tmp_path / "program.py"]
    found = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False).stdout
    refused = {int(line) for line in re.findall(r"program\.py:(\d+): error", found)}
    lines = enumerate(PROGRAM.splitlines(), 1)
    assert refused == {number for number, line in lines if line.endswith("# wrong")}, found


@pytest.mark.parametrize("name", [*dbclust.FUNCTIONS, "connect", "install", "plot_sweep"])
def test_help_names_every_argument_and_the_result(name):
    function = getattr(dbclust, name)
    lines = [line.strip(" *") for line in function.__doc__.splitlines()]
    assert {*inspect.signature(function).parameters, "Returns"} <= set(lines)


@pytest.mark.parametrize("method", ["dpcm", "cbe"])
def test_a_result_survives_pickling(method, tmp_path):
    result = getattr(dbclust, method)(None, pa.table(segments(150)[0]), 3)
    restored = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(result))))
    np.testing.assert_array_equal(restored.labels, result.labels)
    for name in ("k", "notes", "summary", "per_row", "tables", "seconds"):
        assert getattr(restored, name) == getattr(result, name)
    assert restored.report() == result.report()
    assert restored.plot().axes
    restored.export(tmp_path / "model.dbclust", with_rows=True)
