"""Every snippet and example runs, and the reference matches the declarations."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
as_script = runpy.run_path(str(ROOT / "docs" / "snippets.py"))["as_script"]


def run(script, folder):
    done = subprocess.run(
        [sys.executable, script], cwd=folder, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    "page", [page for page in PAGES if as_script(page)], ids=lambda page: page.name
)
def test_snippets_run(page, tmp_path):
    (tmp_path / "page.py").write_text(as_script(page))
    run("page.py", tmp_path)


@pytest.mark.parametrize(
    ("name", "shown"), [("customers", "plan = 'Family'"), ("penguins", "Gentoo")]
)
def test_examples_run(name, shown, tmp_path):
    assert shown in run(ROOT / "examples" / f"{name}.py", tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_and_the_stubs_are_current():
    generated = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))["GENERATED"]
    for path, render in generated.items():
        assert (ROOT / path).read_text("utf-8") == render(), "run python docs/make_reference.py"
