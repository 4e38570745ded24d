"""Every kernel also runs as plain Python, where a wrong index raises; and caches stay fresh."""

import os
import shutil
from pathlib import Path

from samples import run_python

import dbclust

EVERY_METHOD = """
    import numpy as np, pyarrow as pa, dbclust
    random = np.random.default_rng(0)
    group = np.arange(60) % 2
    points = 9 * group + random.normal(size=(2, 60))
    table = pa.table({"x": points[0], "y": points[1], "c": np.array(list("ab"))[group]})
    for kernel in ("gaussian", "cutoff"):
        found = dbclust.dpcm_labels(None, table, k=2, p=0.05, kernel=kernel, robust=False)
        print(round(sum(found["rho"].to_pylist()), 2), found["is_halo"].to_pylist())
    brief = {"cbe": {"generations": 1, "population": 2}, "fuzzy_cmeans": {"starts": 1}}
    brief |= {"kmeans": {"starts": 1}, "kprototypes": {"starts": 1}}
    for method in dbclust.METHODS:
        labels = getattr(dbclust, method)(None, table, 2, **brief.get(method, {})).labels
        print(method, (labels == labels[0]).tolist())
    print(dbclust.cbe(None, table, 2, search="ega", generations=1, population=2).k)
    tags = [["a", "b"], ["c"]] * 30
    table = table.append_column("tags", [tags]).append_column("vector", [points.T.tolist()])
    print(dbclust.kmeans(None, table, 2, starts=1).k)
"""


def test_every_method_agrees_with_the_jit_off():
    compiled, plain = (
        run_python(EVERY_METHOD, env=os.environ | {"NUMBA_DISABLE_JIT": off}) for off in "01"
    )
    assert plain.returncode == 0, plain.stderr
    assert plain.stdout == compiled.stdout


def test_a_changed_helper_recompiles_the_kernels_that_inline_it(tmp_path):
    kernels = Path(dbclust.__file__).parent / "udfs"
    shutil.copytree(kernels, tmp_path / "udfs", ignore=shutil.ignore_patterns("__pycache__"))
    helper = "from .compiling import inlined\n@inlined\ndef answer():\n    return {}\n"
    (tmp_path / "udfs" / "asking.py").write_text(
        "from .compiling import kernel\nfrom .helper import answer\n"
        "@kernel\ndef ask():\n    return answer()\n"
    )
    outcomes = []
    for answer in (1, 1, 22):
        (tmp_path / "udfs" / "helper.py").write_text(helper.format(answer))
        done = run_python("from udfs.asking import ask; print(ask())", cwd=tmp_path)
        outcomes.append((int(done.stdout), "compiling" in done.stderr))
    assert outcomes == [(1, True), (1, False), (22, True)]
