import json
from pathlib import Path

import pytest
from samples import create, segments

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


@pytest.fixture
def customers(con):
    """The table `customers` on `con`; returns each row's true segment."""
    columns, segment = segments()
    create(con, "customers", {"id": range(len(segment)), **columns})
    return segment
