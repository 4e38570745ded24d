import json
from pathlib import Path

import pytest

import dbclust

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture
def con():
    with dbclust.connect() as connection:
        yield connection


@pytest.fixture
def public_data():
    """The folder of public tables, and its manifest."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the public tables are not beside the checkout")
    return SHARED_DATA, json.loads((SHARED_DATA / "manifest.json").read_text())
