"""Interrupts, kills, full disks, tight memory, other writers and load."""

import gc
import os
import pty
import random
import shutil
import signal
import subprocess
import sys
import textwrap
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import duckdb
import numpy as np
import psutil
import pytest
from samples import column, column_names, create, run_python, same_partition, segments

import dbclust

MOMENTS = int(os.environ.get("DBCLUST_FAULT_MOMENTS", "10"))
SLOW_TABLE = (
    "CREATE TABLE t AS SELECT random() AS x, random() AS y, random() AS z FROM range(1000000)"
)
SLOW_CALL = "CALL dpcm('t', sample := 0, p := 0.5, model := 'm')"
REFIT = "CALL dpcm('t', k := {k}, model := 'm', replace_model := true)"


def start_python(code, *arguments, **streams):
    command = [sys.executable, "-u", "-c", textwrap.dedent(code), *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **streams)


def await_no_jobs():
    for thread in threading.enumerate():
        if thread.name.startswith("dbclust"):
            thread.join(60)


@pytest.fixture(scope="module")
def labelled_database(tmp_path_factory):
    path = tmp_path_factory.mktemp("faults") / "before.duckdb"
    with dbclust.connect(path) as con:
        create(con, "t", {"id": range(5000), **segments(5000)[0]})
        con.sql(REFIT.format(k=2))
    return path


def whole_state(path):
    """The number of clusters, having checked that the rows are intact and agree with the model."""
    with dbclust.connect(path) as con:
        for name, values in segments(5000)[0].items():
            assert np.array_equal(column(con, "t", name), values)
        labels = column(con, "t")
        assert np.array_equal(column(con, "cluster_predict('m', 't')"), labels)
        assert con.sql("SELECT k FROM cluster_models()").fetchall() == [(len(set(labels)),)]
    return len(set(labels))


@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGINT])
def test_a_signal_at_any_moment_leaves_all_old_or_all_new(labelled_database, tmp_path, sent):
    # Each victim is forked from a process whose kernels are loaded and that has no thread running.
    code = f"""
        import os, sys, threading, pyarrow as pa, dbclust
        dbclust.dpcm(None, pa.table({{"x": [1.5, 2, 9]}}), 2).model.only.baseline
        for thread in threading.enumerate()[1:]:
            thread.join()
        for path in sys.stdin:
            if child := os.fork():
                os.waitpid(child, 0)
                print("ended")
                continue
            try:
                con = dbclust.connect(path.strip())
                print(os.getpid())
                for k in (3, 4, 5) * 10:
                    con.sql({REFIT!r}.format(k=k))
            finally:
                os._exit(0)
    """
    chance, seen = random.Random(0), set()
    with start_python(code, stdin=subprocess.PIPE) as parent:
        for moment in range(MOMENTS):
            path = shutil.copy(labelled_database, tmp_path / f"{moment}.duckdb")
            print(path, file=parent.stdin, flush=True)
            victim = int(parent.stdout.readline())
            time.sleep(chance.uniform(0, 0.4))
            with suppress(ProcessLookupError):
                os.kill(victim, sent)
            assert parent.stdout.readline() == "ended\n"
            seen.add(whole_state(path))
    assert seen <= {2, 3, 4, 5}


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize(
    "call", [f'con.execute("{SLOW_CALL}")', "dbclust.dpcm(con, 't', sample=0, p=0.5, model='m')"]
)
def test_ctrl_c_stops_a_fit_and_writes_nothing(call, threads):
    code = f"""
        import os, signal, threading, time, dbclust
        con = dbclust.connect(config={{"threads": {threads}}})
        con.execute({SLOW_TABLE!r})
        threading.Timer(3, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            {call}
        except BaseException:
            for thread in threading.enumerate():
                if thread.name.startswith("dbclust"):
                    thread.join()
            print(con.sql("FROM t").columns, con.sql("FROM cluster_models()").fetchall())
    """
    assert run_python(code).stdout == "['x', 'y', 'z'] []\n"


def test_an_interrupt_stops_a_call_and_writes_nothing(con):
    con.execute(SLOW_TABLE)
    threading.Timer(0.5, con.interrupt).start()
    with pytest.raises(duckdb.InterruptException):
        con.execute(SLOW_CALL)
    await_no_jobs()
    assert column_names(con, "t") == ["x", "y", "z"]
    assert len(con.sql("CALL kmeans('t', k := 2, sample := 500)").fetchall()) == 2


def test_an_interrupted_read_does_not_hold_up_a_checkpoint(tmp_path):
    with dbclust.connect(tmp_path / "a.duckdb") as con:
        con.execute(SLOW_TABLE)
        threading.Timer(0.5, con.interrupt).start()
        with pytest.raises(duckdb.InterruptException):
            con.execute("FROM dpcm_labels('t', sample := 0, p := 0.5)").fetchall()
        await_no_jobs()
        con.execute("DELETE FROM t WHERE x < 2; CHECKPOINT")
        assert con.sql("FROM pragma_storage_info('t')").fetchall() == []


def test_closing_right_after_an_interrupt_is_safe(tmp_path):
    code = f"""
        import threading, duckdb, psutil, dbclust
        for delay in (0.02, 0.05, 0.1, 0.3, 1.5):
            con = dbclust.connect({str(tmp_path / "a.duckdb")!r})
            con.execute({SLOW_TABLE.replace("CREATE", "CREATE OR REPLACE")!r})
            threading.Timer(delay, con.interrupt).start()
            try:
                con.execute({SLOW_CALL!r})
            except duckdb.InterruptException:
                con.close()
            for thread in threading.enumerate():
                if thread.name.startswith("dbclust"):
                    thread.join()
            assert not psutil.Process().open_files()
    """
    finished = run_python(code)
    assert finished.returncode == 0, finished.stderr
    with duckdb.connect(str(tmp_path / "a.duckdb")) as con:
        assert column_names(con, "t") == ["x", "y", "z"]


def test_progress_shows_on_a_terminal_only():
    code = f"""
        import os, threading, dbclust
        con = dbclust.connect()
        con.execute({SLOW_TABLE!r})
        threading.Timer(float(os.environ["SECONDS"]), os._exit, [0]).start()
        con.execute({SLOW_CALL!r})
    """
    screen, terminal = pty.openpty()
    with start_python(code, stderr=terminal, env=os.environ | {"SECONDS": "120"}) as process:
        os.close(terminal)
        shown = b""
        while b" left" not in shown:
            shown += os.read(screen, 4096)
        process.kill()
    os.close(screen)
    assert b"dbclust: " in shown
    assert "%" not in run_python(code, env=os.environ | {"SECONDS": "4"}).stderr


def test_a_full_disk_changes_nothing(labelled_database, tmp_path):
    path = shutil.copy(labelled_database, tmp_path / "full.duckdb")
    code = f"""
        import resource, duckdb, dbclust
        con = dbclust.connect({str(path)!r})
        con.sql("FROM dpcm_labels('t')").fetchall()
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
        try:
            con.sql({REFIT.format(k=3)!r})
        except duckdb.Error as error:
            print(error)
    """
    assert "too large" in run_python(code).stdout
    assert whole_state(path) == 2


@pytest.mark.parametrize("limit", ["2MB", "8MB", "64MB"])
def test_a_tight_memory_limit_gives_all_or_nothing(labelled_database, tmp_path, limit):
    path = shutil.copy(labelled_database, tmp_path / "tight.duckdb")
    with dbclust.connect(path) as con:
        con.execute(f"SET memory_limit = '{limit}'")
        try:
            con.sql(REFIT.format(k=3))
            failure = ""
        except duckdb.Error as error:
            failure = str(error).lower()
    assert not failure or "memory" in failure or "pin block" in failure
    assert whole_state(path) == (2 if failure else 3)


@pytest.mark.parametrize("has_labels", [False, True])
@pytest.mark.parametrize(
    "change",
    [
        "UPDATE t SET spend = -1 WHERE id = 7",
        "DELETE FROM t WHERE id = 7",
        "INSERT INTO t (id, spend) VALUES (-1, -1)",
    ],
)
def test_a_concurrent_writer_loses_nothing(tmp_path, change, has_labels):
    columns, segment = segments()
    with dbclust.connect(tmp_path / "a.duckdb") as con:
        create(con, "t", {"id": range(600), **columns})
        if has_labels:
            dbclust.dpcm(con, "t", 2)
        other, changed = con.cursor(), []

        def change_once(rows: int) -> bool:
            if not changed:
                changed.append(other.execute(change).fetchall())
            return True

        # The filter runs inside the call's transaction, so the change commits in the middle of it.
        con.create_function("change_once", change_once, side_effects=True)
        con.sql("CALL dpcm('t', k := 3, filter := 'change_once(id)')")
    with duckdb.connect(str(tmp_path / "a.duckdb")) as con:
        rows = con.sql("SELECT id, spend, cluster FROM t ORDER BY id").fetchall()
    assert len(rows) == {"U": 600, "D": 599, "I": 601}[change[0]]
    assert sum(spend == -1 for _, spend, _ in rows) == (change[0] != "D")
    assert same_partition(
        *zip(*((segment[at], label) for at, _, label in rows if at >= 0), strict=True)
    )


@pytest.mark.parametrize("is_shared", [False, True])
def test_eight_threads_at_once(con, is_shared):
    tables = [segments(800, 0 if is_shared else number) for number in range(8)]
    for number, (columns, _) in enumerate(tables):
        create(con, f"t{number}", columns)

    def work(number):
        table = "t0" if is_shared else f"t{number}"
        with dbclust.install(con.cursor()) as own:
            for turn in range(3):
                if turn % 2:
                    dbclust.kmeans(own, table, 3, model=f"m{number}", replace_model=True)
                else:
                    own.sql(
                        f"CALL dpcm('{table}', k := 3, model := 'm{number}', replace_model := true)"
                    )
                for source in (table, f"cluster_predict('m{number}', '{table}')"):
                    assert same_partition(column(own, source), tables[number][1])

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))
    assert len(con.sql("FROM cluster_models()").fetchall()) == 8


def test_many_calls_leak_nothing(con, customers):
    statements = [
        "CALL dpcm('customers')",
        "FROM dpcm_labels('customers') LIMIT 1",
        "FROM cluster_columns('customers')",
        "FROM dpcm_labels('customers', exclude := ['nothing'])",
    ]

    def held_after(rounds):
        for _ in range(rounds):
            for statement in statements:
                with suppress(duckdb.InvalidInputException):
                    con.sql(statement).fetchall()
            dbclust.dpcm(con, con.sql("FROM customers"))
        await_no_jobs()
        gc.collect()
        counts = (
            "(FROM duckdb_connection_count()), (SELECT count(*) FROM information_schema.tables)"
        )
        process = psutil.Process()
        [in_duckdb] = con.sql(f"SELECT {counts}").fetchall()
        return [*in_duckdb, process.num_threads(), process.num_fds(), process.memory_info().rss]

    before, after = held_after(6), held_after(2 * MOMENTS)
    assert (np.subtract(after, before) <= [0, 0, 0, 0, 60e6]).all(), (before, after)


def test_closing_the_connection_frees_the_file(tmp_path):
    path = tmp_path / "a.duckdb"
    con = dbclust.connect(path)
    create(con, "t", segments(5000)[0])
    result = dbclust.dpcm(con, "t")
    con.sql("CALL dpcm('t')")
    con.execute("FROM dpcm_labels('t') LIMIT 1").fetchall()
    con.close()
    assert run_python(f"import duckdb; duckdb.connect({str(path)!r})").returncode == 0
    assert result.per_row.num_rows == 5000


def test_importing_is_light():
    code = (
        "import sys, dbclust; print({'numba', 'pandas', 'sqlalchemy', 'matplotlib'} & "
        "set(sys.modules))"
    )
    assert run_python(code).stdout == "set()\n"
