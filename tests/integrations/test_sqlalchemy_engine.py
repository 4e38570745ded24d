import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest
from samples import create, same_partition, segments

import dbclust
from dbclust.binding.staging import result_sql
from dbclust.core.output import Output
from dbclust.functions.registry import FUNCTIONS
from dbclust.pipeline.calls import Effect

sa = pytest.importorskip("sqlalchemy")
orm = pytest.importorskip("sqlalchemy.orm")
pytest.importorskip("duckdb_engine")

COLUMNS, SEGMENT = segments(200)


@pytest.fixture
def bare_engine(tmp_path):
    with duckdb.connect(tmp_path / "shop.duckdb") as con:
        create(con, "t", COLUMNS)
    engine = sa.create_engine(f"duckdb:///{tmp_path}/shop.duckdb")
    yield engine
    engine.dispose()


@pytest.fixture
def engine(bare_engine):
    return dbclust.install(bare_engine)


def run(connection, sql, **parameters):
    return connection.execute(sa.text(sql), parameters).fetchall()


def labels(engine):
    """The committed labels of `t`, or None."""
    with engine.connect() as connection:
        rows = run(connection, "FROM t")
    return [row.cluster for row in rows] if "cluster" in rows[0]._fields else None


def test_importing_dbclust_imports_no_tool():
    tools = "{'sqlalchemy', 'sklearn', 'IPython', 'sql', 'dbt'}"
    code = f"import sys, dbclust; dbclust.connect(); assert not {tools} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_call_commits_with_the_transaction_and_its_summary_outlives_it(engine):
    with engine.begin() as connection:
        result = connection.execute(
            sa.text("/* nightly */ call DPCM(:source, k := :k, exclude := :left_out);"),
            {"source": "t", "k": 3, "left_out": ["age"]},
        )
        assert labels(engine) is None
    summary = result.fetchall()
    assert [row.size for row in summary] == [labels(engine).count(at) for at in range(3)]
    assert list(summary[0].centre) == ["spend", "plan"]
    assert same_partition(labels(engine), SEGMENT)


def test_call_and_its_model_roll_back(engine):
    with engine.connect() as connection:
        connection.exec_driver_sql("CALL dpcm('t', 3, model := 'm')")
        assert len(run(connection, "SELECT DISTINCT cluster FROM t")) == 3
        assert len(run(connection, "FROM cluster_models()")) == 1
        connection.rollback()
        assert run(connection, "FROM cluster_models()") == []
    assert labels(engine) is None


def test_every_writer_joins_the_transaction(engine, tmp_path):
    with engine.begin() as connection:
        run(connection, "CALL dpcm('t', 3, model := 'm', label_column := 'first')")
    with engine.connect() as connection:
        run(connection, "CALL cluster_export('m', :path)", path=str(tmp_path / "m.parquet"))
        named = run(connection, "CALL cluster_name('m', MAP {0: 'it''s \\:new'})")
        assert named[0].name == "it's :new"
        run(
            connection, "CALL cluster_import(:path, model := 'n')", path=str(tmp_path / "m.parquet")
        )
        assert len(run(connection, "CALL cluster_assign('n', 't')")) == 3
        assert run(connection, "CALL cluster_drop('m')") == [("m",)]
        connection.rollback()
        assert run(connection, "SELECT model FROM cluster_models()") == [("m",)]
    assert labels(engine) is None


def test_every_writers_result_types_survive_staging(con):
    for function in (each for each in FUNCTIONS.values() if each.effect is Effect.WRITE):
        result = con.sql(
            result_sql(function, Output.of_records([dict.fromkeys(function.columns)]), {})
        )
        assert dict(zip(result.columns, map(str, result.types), strict=True)) == function.columns


def test_call_sees_temp_tables_and_uncommitted_rows(engine):
    with engine.begin() as connection:
        run(connection, "CREATE TEMP TABLE t AS FROM t LIMIT 100")
        run(connection, "INSERT INTO t VALUES (25, 200, 'Basic')")
        assert sum(row.size for row in run(connection, "CALL dpcm('t', 3)")) == 101
        assert run(connection, "SELECT count(cluster) FROM t") == [(101,)]
        run(connection, "DROP TABLE temp.t")
    assert labels(engine) is None


def test_install_covers_idle_open_new_and_renewed_connections(bare_engine):
    held, idle = bare_engine.connect(), bare_engine.connect()
    idle.close()
    dbclust.install(dbclust.install(bare_engine))
    for connection in (held, bare_engine.connect(), bare_engine.connect()):
        assert len(run(connection, "CALL dpcm('t', 2)")) == 2
        connection.rollback()
        assert len(run(connection, "FROM dpcm_labels('t', 2)")) == 200
        connection.invalidate()
        connection.close()
    bare_engine.dispose()
    with bare_engine.begin() as connection:
        assert len(run(connection, "CALL dpcm('t', 2)")) == 2


def test_a_transaction_older_than_install_is_left_intact(bare_engine):
    with bare_engine.connect() as connection:
        run(connection, "CREATE TABLE kept AS FROM t")
        dbclust.install(bare_engine)
        with pytest.raises(dbclust.DbclustError, match="began before"):
            run(connection, "CALL dpcm('kept')")
        connection.commit()
        assert len(run(connection, "CALL dpcm('kept', 3)")) == 3


def test_an_in_memory_engine():
    engine = dbclust.install(sa.create_engine("duckdb:///:memory:"))
    with engine.begin() as connection:
        run(connection, "CREATE TABLE t AS SELECT range % 2 * 9 + random() AS x FROM range(50)")
        run(connection, "CALL dpcm('t', 2)")
    assert set(labels(engine)) == {0, 1}
    engine.dispose()


def test_a_refused_call_leaves_the_transaction_usable(engine):
    with engine.begin() as connection:
        for sql, message in {
            "CALL dpcm('t', k := 0)": "k must be",
            "CALL dpcm('tt')": "Did you mean 't'",
            "CALL dpcm('t'); SELECT 1": "on its own",
        }.items():
            with pytest.raises(dbclust.DbclustError, match=message):
                run(connection, sql)
        run(connection, "EXPLAIN CALL dpcm('t')")
    assert labels(engine) is None


def test_a_writer_inside_a_query_refuses(engine):
    with pytest.raises(Exception, match="inside a transaction"), engine.begin() as connection:
        run(connection, "SELECT * FROM dpcm('t')")
    assert labels(engine) is None


def test_python_function_on_an_engine_commits(bare_engine):
    assert dbclust.dpcm(bare_engine, "t", 3).labels.tolist() == labels(bare_engine)


@pytest.mark.parametrize("opened", [sa.Engine.connect, orm.Session])
def test_python_function_leaves_the_commit_to_the_caller(bare_engine, opened):
    with opened(bare_engine) as caller:
        dbclust.dpcm(caller, "t", 3)
        caller.rollback()
        assert labels(bare_engine) is None
        dbclust.dpcm(caller, "t", 3)
        caller.commit()
    assert same_partition(labels(bare_engine), SEGMENT)


def test_a_sessions_pending_objects_are_clustered(engine):
    class Base(orm.DeclarativeBase):
        pass

    class Customer(Base):
        __tablename__ = "t"
        age: orm.Mapped[float] = orm.mapped_column(primary_key=True)

    with orm.Session(engine) as session:
        session.add(Customer(age=30.0))
        assert len(dbclust.dpcm(session, "t", 3, write=False).labels) == 201


def test_other_databases_are_refused():
    with pytest.raises(dbclust.DbclustError, match="connects to sqlite"):
        dbclust.install(sa.create_engine("sqlite://"))


def test_threads_call_on_their_own_connections(engine):
    def label(table):
        with engine.begin() as connection:
            run(connection, f"CREATE TABLE {table} AS FROM t")
            return len(run(connection, "CALL dpcm(:table, 3)", table=table))

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(label, ["a", "b", "c"])) == [3, 3, 3]


def test_a_read_only_engine_reads_and_refuses_to_write(bare_engine):
    engine = dbclust.install(sa.create_engine(bare_engine.url, connect_args={"read_only": True}))
    with engine.connect() as connection:
        with pytest.raises(dbclust.DbclustError, match="read-only"):
            run(connection, "CALL dpcm('t')")
        assert len(run(connection, "FROM dpcm_labels('t')")) == 200
    engine.dispose()


def test_read_sql_shows_the_summary_and_rolls_back(engine):
    assert len(pytest.importorskip("pandas").read_sql(sa.text("CALL dpcm('t', 3)"), engine)) == 3
    assert labels(engine) is None
