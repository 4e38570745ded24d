import duckdb
import pytest
from samples import column, column_names, create, same_partition, segments

import dbclust

sa = pytest.importorskip("sqlalchemy")
pytest.importorskip("duckdb_engine")
interactive = pytest.importorskip("IPython.core.interactiveshell")
connections = pytest.importorskip("sql.connection").ConnectionManager

COLUMNS, SEGMENT = segments(200)


@pytest.fixture(scope="module")
def ipython():
    from traitlets.config import Config

    yield interactive.InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    interactive.InteractiveShell.instance().restore_sys_module_state()
    interactive.InteractiveShell.clear_instance()


@pytest.fixture
def path(tmp_path):
    with duckdb.connect(tmp_path / "shop.duckdb") as con:
        create(con, "t", COLUMNS)
    return tmp_path / "shop.duckdb"


@pytest.fixture(params=["connection", "engine"])
def magic(request, ipython, path):
    """`%sql`, on a file database."""
    is_engine = request.param == "engine"
    database = sa.create_engine(f"duckdb:///{path}") if is_engine else duckdb.connect(path)
    ipython.user_ns["database"] = dbclust.install(database)
    ipython.run_line_magic("load_ext", "sql")
    ipython.run_line_magic("config", "SqlMagic.autopandas = False")
    ipython.run_line_magic("sql", "database")
    yield lambda sql: ipython.run_line_magic("sql", sql)
    connections.close_all()


def test_call_writes_shows_its_summary_and_leaves_nothing_else(magic, path):
    summary = magic("CALL dpcm('t', k := 3)")
    assert "Basic" in summary._repr_html_()
    assert sum(summary.dict()["size"]) == 200
    assert len(magic("SELECT cluster FROM dpcm_labels('t', k := 2)")) == 200
    connections.close_all()
    with duckdb.connect(path) as con:
        assert same_partition(column(con, "t"), SEGMENT)
        assert con.sql("FROM duckdb_functions() WHERE NOT internal").fetchall() == []
        assert con.sql("SHOW ALL TABLES").select("name").fetchall() == [("t",)]


def test_the_summary_becomes_a_frame(magic, ipython):
    ipython.run_line_magic("config", "SqlMagic.autopandas = True")
    assert magic("CALL dpcm('t', k := 3)")["cluster"].tolist() == [0, 1, 2]


def test_reading_an_old_summary_does_not_write_again(magic):
    summary = magic("CALL dpcm('t', k := 5)")
    magic("ALTER TABLE t DROP cluster")
    assert len(summary) == len(summary.DataFrame()) == 5
    assert "cluster" not in magic("FROM t").keys


@pytest.mark.parametrize("magic", ["connection"], indirect=True)
def test_call_refuses_beside_an_open_transaction(magic, ipython):
    con = ipython.user_ns["database"]
    con.begin()
    with pytest.raises(Exception, match="COMMIT first"):
        magic("CALL dpcm('t')")
    con.rollback()
    assert "cluster" not in column_names(con, "t")


@pytest.mark.parametrize("magic", ["engine"], indirect=True)
def test_call_rolls_back_without_autocommit(magic, ipython):
    ipython.run_line_magic("config", "SqlMagic.autocommit = False")
    magic("database --alias manual")
    ipython.run_line_magic("config", "SqlMagic.autocommit = True")
    assert len(magic("CALL dpcm('t', k := 3)")) == 3
    magic("ROLLBACK")
    assert "cluster" not in magic("FROM t").keys
