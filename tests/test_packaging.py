"""The package, installed outside the checkout, runs its main job."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A git repository of the sources, without the symlinks, as some systems check it out."""
    folder = tmp_path_factory.mktemp("checkout")
    for name in ("dbclust", "sql", "udfs"):
        skipped = shutil.ignore_patterns("__pycache__", "sql", "udfs")
        shutil.copytree(ROOT / name, folder / name, ignore=skipped)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Test"]):
        subprocess.run(["git", *command], cwd=folder, check=True, capture_output=True)
    return folder


def python(*arguments, **options):
    return subprocess.run(
        [sys.executable, *arguments], check=True, capture_output=True, text=True, **options
    )


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_runs_the_main_job(checkout, tmp_path, origin):
    requirement = f"git+{checkout.as_uri()}"
    if origin == "wheel":
        python("-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, checkout)
        [requirement] = tmp_path.glob("*.whl")
    site = tmp_path / "site"
    python("-m", "pip", "install", "--no-deps", "--no-compile", "--target", site, requirement)
    assert {each.name.partition("-")[0] for each in site.iterdir()} == {"bin", "dbclust"}
    files = (each for each in (checkout / "dbclust").rglob("*") if each.is_file())
    sources = {each.relative_to(checkout / "dbclust") for each in files}
    assert all((site / "dbclust" / each).is_file() for each in sources)

    # A file in the way stands for a read-only package folder, which root could write to anyway.
    (site / "dbclust" / "udfs" / "__pycache__").touch()
    environment = os.environ | {"PYTHONPATH": str(site), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    environment.pop("NUMBA_CACHE_DIR", None)
    first, second = (
        python(ROOT / "examples" / "customers.py", cwd=tmp_path, env=environment) for _ in range(2)
    )
    assert "plan = 'Business'" in first.stdout
    assert "compiling kernels" in first.stderr
    assert (second.stdout, second.stderr) == (first.stdout, "")
