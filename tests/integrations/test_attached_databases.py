"""These need DuckDB's `sqlite` or `postgres` extension to be installed already.

PostgreSQL also needs DBCLUST_TEST_POSTGRES: the connection string of a scratch database.
"""

import os

import duckdb
import pytest
from samples import column, column_names, create, same_partition, segments

import dbclust

COLUMNS, SEGMENT = segments(200)
TABLE = "other.dbclust_test"


@pytest.fixture(params=["sqlite", "postgres"])
def attached(request, con, tmp_path):
    engine = request.param
    where = tmp_path / "shop.db" if engine == "sqlite" else os.environ.get("DBCLUST_TEST_POSTGRES")
    if not where:
        pytest.skip("DBCLUST_TEST_POSTGRES is not set")
    con.execute("SET autoinstall_known_extensions = false")
    try:
        con.load_extension(engine)
    except duckdb.IOException:
        pytest.skip(f"DuckDB's {engine} extension is not installed")
    con.execute(f"ATTACH '{where}' AS other (TYPE {engine})")
    create(con, TABLE, COLUMNS)
    yield engine
    con.execute(f"DROP TABLE {TABLE}")


def test_labels_are_read_and_can_be_stored_beside_the_table(con, attached):
    assert same_partition(column(con, f"dpcm_labels('{TABLE}', 3)"), SEGMENT)
    assert same_partition(dbclust.dpcm(con, TABLE, 3, write=False).labels, SEGMENT)
    con.execute(f"CREATE TABLE {TABLE}_labelled AS FROM dpcm_labels('{TABLE}', 3)")
    stored = column(con, f"{TABLE}_labelled")
    con.execute(f"DROP TABLE {TABLE}_labelled")
    assert same_partition(stored, SEGMENT)


def test_writing_is_refused(con, attached):
    message = f"attached {attached} database.*dpcm_labels"
    with pytest.raises(duckdb.Error, match=message):
        con.execute(f"CALL dpcm('{TABLE}')").fetchall()
    with pytest.raises(dbclust.DbclustError, match=message):
        dbclust.dpcm(con, TABLE)
    assert column_names(con, TABLE) == list(COLUMNS)


def test_the_attached_database_may_be_the_current_one(con, attached):
    con.execute("USE other")
    assert same_partition(column(con, "kmeans_labels('dbclust_test', 3)"), SEGMENT)
    assert same_partition(dbclust.kmeans(con, "dbclust_test", 3, write=False).labels, SEGMENT)
