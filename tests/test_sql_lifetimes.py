"""SQL forms depend on no connection but their own, on no thread, and on no clock."""

import ctypes
import gc
import re

import duckdb
import pytest
from samples import column, create, run_python, same_partition, segments

import dbclust
from dbclust.binding import runs
from dbclust.binding.job import PATIENCE
from dbclust.binding.run import Run
from dbclust.binding.task import Task


@pytest.fixture
def held_up(con, monkeypatch):
    """The statement's first poll stalls until its job has given up.

    Returns whether each job read the table in place, and a list of what to do during the stall.
    """
    con.execute("SET threads = 1")
    run, poll, attempts, meanwhile = Task.run, Run.poll, [], []

    def run_until_given_up(task, session, await_commit):
        attempts.append(task.is_shared)
        if len(attempts) == 1 and task._function.name.endswith("_labels"):
            session.work.cancelled.wait()
        return run(task, session, await_commit)

    def poll_late(self, branch):
        if (job := self._current_job()).patience == PATIENCE:
            job._ended.wait()
            while meanwhile:
                meanwhile.pop()()
        return poll(self, branch)

    monkeypatch.setattr(Task, "run", run_until_given_up)
    monkeypatch.setattr(Run, "poll", poll_late)
    return attempts, meanwhile


def test_a_slow_call_writes(con, customers, held_up):
    con.execute("CALL kmeans('customers', k := 3, model := 'm')")
    assert len(held_up[0]) >= 2
    assert same_partition(column(con, "customers"), customers)


@pytest.mark.parametrize("source", ["customers", "everyone"])
def test_a_slow_query_labels_its_own_snapshot(con, customers, held_up, source):
    attempts, changes = held_up
    con.execute("CREATE VIEW everyone AS FROM customers")
    other = con.cursor()
    changes.append(lambda: other.execute("DELETE FROM customers WHERE id < 100").fetchall())
    assert same_partition(column(con, f"kmeans_labels('{source}', k := 3)"), customers)
    assert attempts[:2] == [source == "customers", False]


def test_no_closed_connection_is_reached(tmp_path):
    code = f"""
        import contextlib, gc, duckdb, sqlalchemy as sa, dbclust
        path = {str(tmp_path / "a.duckdb")!r}
        query = "SELECT count(cluster) FROM dbclust.kmeans_labels('t', k := 2)"
        plain, first = duckdb.connect(path), dbclust.connect(path)
        first.execute("CREATE TABLE t AS SELECT range % 2 * 9 + range % 5 / 5 AS x FROM range(50)")
        second = dbclust.connect(path)
        first.close()
        gc.collect()
        print(plain.execute(query).fetchall(), second.cursor().execute(query).fetchall())
        orphan = second.cursor()
        del second
        gc.collect()
        try:
            plain.execute(query)
        except duckdb.Error as error:
            print("dbclust.install()" in str(error))
        print(dbclust.install(orphan).execute(query).fetchall(), plain.execute(query).fetchall())
        orphan.close(), plain.close()
        engine = dbclust.install(sa.create_engine("duckdb:///" + path, pool_size=1))
        for _ in range(3):
            with contextlib.ExitStack() as stack:
                pooled = [stack.enter_context(engine.connect()) for _ in range(3)]
                assert [each.execute(sa.text(query)).scalar() for each in pooled] == [50] * 3
    """
    finished = run_python(code)
    assert finished.returncode == 0, finished.stderr
    assert re.findall(r"\(50,\)|True", finished.stdout) == ["(50,)"] * 2 + ["True"] + ["(50,)"] * 2


def test_an_unread_result_goes_with_its_connection(con, customers):
    gc.collect()
    before = set(runs._runs)
    with dbclust.install(con.cursor()) as cursor:
        cursor.execute("SELECT count(*) FROM kmeans_labels('customers', k := 3) WHERE id < 9")
    assert set(runs._runs) <= before


def test_a_thread_that_python_did_not_start(con, customers):
    con.execute("SET threads = 1")
    library, found = ctypes.CDLL(None), []

    @ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p)
    def query(_):
        found.append(column(con, "kmeans_labels('customers', k := 3)"))

    thread = ctypes.c_ulong()
    assert library.pthread_create(ctypes.byref(thread), None, query, None) == 0
    library.pthread_join(thread, None)
    assert same_partition(found[0], customers)


def test_call_lets_duckdb_checkpoint(tmp_path):
    log = tmp_path / "a.duckdb.wal"
    with dbclust.connect(tmp_path / "a.duckdb") as con:
        create(con, "t", segments(5000)[0])
        con.execute("CHECKPOINT; SET checkpoint_threshold = '50KB'")
        sizes = []
        for k in (2, 3) * 4:
            con.execute(f"CALL kmeans('t', k := {k}, sample := 200)")
            sizes.append(log.stat().st_size if log.exists() else 0)
    assert max(sizes) <= 50_000 + max(sizes[:2])


def test_a_table_is_read_in_place_only_if_the_cursor_sees_the_same(con, customers):
    query = "SELECT missing FROM cluster_columns('customers') WHERE column_name = 'plan'"
    con.execute("PREPARE plans AS " + query)
    assert con.execute(query).fetchall() == con.execute("EXECUTE plans").fetchall() == [(0,)]
    con.execute("BEGIN; UPDATE customers SET plan = NULL WHERE id < 50")
    assert con.execute(query).fetchall() == con.execute("EXECUTE plans").fetchall() == [(50,)]
    con.execute("ROLLBACK; SET VARIABLE last = 100")
    narrowed = "kmeans_labels('customers', k := 2, filter := 'id < getvariable(''last'')')"
    assert con.sql(f"SELECT count(cluster) FROM {narrowed}").fetchall() == [(100,)]


def test_a_prepared_statement_reads_a_file_as_it_is_now(con, tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("x\n1\n2\n8\n9\n")
    con.execute(
        f"PREPARE rows AS SELECT max(x), count(cluster) FROM kmeans_labels('{path}', k := 2)"
    )
    assert con.execute("EXECUTE rows").fetchall() == [(9, 4)]
    path.write_text("x\n1\n2\n8\n9\n10\n")
    assert con.execute("EXECUTE rows").fetchall() == [(10, 5)]


def test_a_failing_statement_is_named(con, customers):
    with pytest.raises(duckdb.Error, match="dbclust was running: SELECT"):
        con.execute("CALL kmeans('customers', k := 2, filter := 'plan::INT > 0')")


def test_detaching_our_databases_does_no_lasting_harm(con, customers):
    con.execute("DETACH dbclust; DETACH dbclust_probe")
    assert len(con.sql("FROM cluster_columns('customers')").fetchall()) == 4
    assert len(con.sql("CALL kmeans('customers', k := 3)").fetchall()) == 3


def test_an_uncommitted_edit_that_keeps_the_hash_is_seen(con):
    pairs = "range(48, 118) x(a), range(48, 118) y(b)"
    texts = f"SELECT 'product' || chr(a::INT) || '_colour' || chr(b::INT) FROM {pairs}"
    alike = con.sql(
        f"SELECT list(t) FROM ({texts}) u(t) GROUP BY hash(t) HAVING count(*) > 1"
    ).fetchall()
    old, new = alike[0][0][:2] if alike else ("old", "new")
    con.execute("CREATE TABLE t AS SELECT range AS x, ? AS item FROM range(4)", [old])
    con.execute("BEGIN")
    con.execute("UPDATE t SET item = ? WHERE x < 2", [new])
    assert same_partition(
        column(con, "kmeans_labels('t', k := 2, columns := ['item'])"), [0, 0, 1, 1]
    )
