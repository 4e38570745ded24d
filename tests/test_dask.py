"""A cluster of two worker processes must give what one machine gives."""

import os
import signal
from decimal import Decimal
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from samples import segments

import dbclust
from dbclust import DbclustError
from dbclust.core.session import Session
from dbclust.methods import METHODS

distributed = pytest.importorskip("distributed")

from dbclust.dask import cluster, clustering, database, kernels, questions  # noqa: E402
from dbclust.dask.partitions import VIEW  # noqa: E402

ROWS = 2400


@pytest.fixture(scope="module")
def running():
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            worker_dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as local,
        distributed.Client(local) as client,
    ):
        yield client


@pytest.fixture
def client(running):
    running.wait_for_workers(2, timeout=60)
    return running


def write_files(folder, table, count):
    folder.mkdir(parents=True, exist_ok=True)
    for number, rows in enumerate(np.array_split(np.arange(len(table)), count)):
        pq.write_table(table.take(rows), folder / f"part-{number}.parquet")
    return folder


@pytest.fixture
def plain(tmp_path):
    return write_files(tmp_path / "plain", pa.table(segments(ROWS)[0]), 2)


@pytest.fixture(scope="module")
def messy(tmp_path_factory):
    """Hive folders with an empty file. A third of the rows repeat one in another file."""
    columns, _ = segments(ROWS * 2 // 3)
    random = np.random.default_rng(1)
    count = len(columns["age"])
    spend = [f"{value:.2f}".replace(".", ",") for value in columns["spend"]]
    distinct = pa.table(
        {
            "age": pa.array(columns["age"], mask=random.random(count) < 0.03),
            "spend": np.where(random.random(count) < 0.02, "n/a", spend),
            "plan": pa.array(columns["plan"], mask=random.random(count) < 0.03),
            "stamp": 2**62 + (columns["age"] * 3).astype(np.int64),
        }
    )
    table = distinct.take(np.r_[np.arange(count), random.integers(60, size=ROWS - count)])
    plans = [
        f" {plan.upper()}" if plan and row > 2000 else plan
        for row, plan in enumerate(table["plan"].to_pylist())
    ]
    table = table.set_column(2, "plan", pa.array(plans))
    table = table.append_column("customer_id", pa.array(np.arange(ROWS)))
    table = table.append_column("position", pa.array(np.arange(ROWS) + 7))
    table = table.append_column("contact", pa.array([f"u{row}@x.test" for row in range(ROWS)]))
    # All distinct in each half, but not in the whole.
    table = table.append_column("shop_no", pa.array(np.arange(ROWS) % (ROWS // 2) * 3))
    folder = tmp_path_factory.mktemp("data") / "messy"
    write_files(folder / "zone=1", table.slice(0, ROWS // 2), 2)
    write_files(folder / "zone=2", table.slice(ROWS // 2), 1)
    pq.write_table(table.slice(0, 0), folder / "zone=2" / "none.parquet")
    return folder


def written_labels(result, name="cluster"):
    tables = [pq.ParquetFile(file).read([name]) for file in result.files]
    return pa.concat_tables(tables)[name].fill_null(-1).to_numpy()


def assert_as_on_one_machine(result, folder, method="dpcm", **options):
    expected = getattr(dbclust, method)(None, f"{folder}/**/*.parquet", write=False, **options)
    np.testing.assert_array_equal(written_labels(result), expected.labels)
    assert result.summary.equals(expected.summary)
    assert result.model.encoding == expected.model.encoding
    for name, values in expected.model.arrays.items():
        np.testing.assert_array_equal(result.model.arrays[name], values)


def contents(folder):
    return {file: file.is_file() and file.read_bytes() for file in folder.rglob("*")}


@pytest.mark.parametrize(
    "options",
    [
        {"sample": 0},
        {"sample": 500, "seed": 3, "k": 3},
        {"sample": 2000, "k": 3, "missing": "skip", "filter": "zone = 1 OR age > 30"},
    ],
    ids=["exact", "sampled", "narrowed"],
)
def test_messy_data_is_clustered_as_on_one_machine(client, messy, tmp_path, options):
    result = cluster(client, messy, tmp_path / "out", **options)
    assert_as_on_one_machine(result, messy, **options)
    assert "contact (identifier)" in result.notes
    assert ("position (identifier)" in result.notes) == ("filter" not in options)


def test_groups_too_many_for_one_worker_are_shuffled(client, messy, tmp_path, monkeypatch):
    monkeypatch.setattr(questions, "_MAX_GROUPS_PER_BUCKET", 900)
    monkeypatch.setattr(questions, "_ANSWERS_PER_MERGE", 2)
    result = cluster(client, messy, tmp_path / "out", k=3, sample=300)
    assert_as_on_one_machine(result, messy, k=3, sample=300)


def test_one_file_settles_how_text_is_read_in_all(client, tmp_path):
    days = [f"{1 + row % 12:02}/03/2024" for row in range(39)] + ["25/03/2024"]
    prices = [f"{1 + row % 7},{100 + row}" for row in range(39)] + ["2,5"]
    folder = write_files(tmp_path / "in", pa.table({"day": days, "price": prices}), 2)
    result = cluster(client, folder, tmp_path / "out", k=2, numerical=["day"])
    assert_as_on_one_machine(result, folder, k=2, numerical=["day"])
    assert {each.pattern for each in result.model.encoding.readings} == {"%d/%m/%Y", "comma"}


@pytest.mark.parametrize("method", METHODS)
def test_every_method(client, tmp_path, method):
    folder = write_files(tmp_path / "in", pa.table(segments(300)[0]), 2)
    result = cluster(client, folder, tmp_path / "out", method=method, k=3)
    assert_as_on_one_machine(result, folder, method, k=3)


def test_the_client_reads_no_rows(client, messy, tmp_path, monkeypatch):
    asked = []
    for name in ("rows", "arrow", "batches"):

        def record(session, sql, *rest, run=getattr(Session, name)):  # noqa: B008
            asked.append(sql)
            return run(session, sql, *rest)

        monkeypatch.setattr(Session, name, record)
    cluster(client, messy, tmp_path / "out", k=2, sample=200, align_to="zone")
    assert asked
    assert not [sql for sql in asked if VIEW in sql]


def test_an_exact_fit_runs_both_kernels_on_the_workers(client, plain, tmp_path, monkeypatch):
    spread, original = [], kernels.ClusterWork._map_on_workers

    def record(work, function, *rest):
        spread.append(function.func.__module__.rpartition(".")[2])
        return original(work, function, *rest)

    monkeypatch.setattr(kernels.ClusterWork, "_map_on_workers", record)
    result = cluster(client, plain, tmp_path / "out", sample=0, robust=False, kernel="cutoff")
    assert spread == ["density", "nearest"]
    assert_as_on_one_machine(result, plain, sample=0, robust=False, kernel="cutoff")


def test_columns_types_and_layout_are_kept(client, tmp_path, con):
    con.execute(
        f"""COPY (
            SELECT (range % 2 * 50 + range / 100)::DECIMAL(9, 2) AS "it's", uuid() AS id,
                [range] AS list, {{'a b': range}} AS struct, to_days(range::INT) AS label,
                TIMESTAMPTZ '2024-01-01' + label AS seen, 'stale' AS Cluster, range AS rowid,
                DATE '2024-01-01' + (range % 2)::INT AS day, if(range < 90, 'a/b c', NULL) AS shop
            FROM range(120)
        ) TO '{tmp_path}/in' (FORMAT parquet, PARTITION_BY (day, shop))"""
    )
    result = cluster(client, f"{tmp_path}/in/*/*/*.parquet", tmp_path / "out", k=2)
    expected = dbclust.dpcm(None, f"{tmp_path}/in/**/*.parquet", k=2, write=False)
    np.testing.assert_array_equal(written_labels(result), expected.labels)
    assert "kept the input's column Cluster as dbclust_previous_Cluster" in result.notes
    assert len(result.files) == 4
    for file in result.files:
        source = tmp_path / "in" / file.relative_to(result.output)
        before, after = (
            con.read_parquet(str(each), hive_partitioning=False) for each in (source, file)
        )
        assert (after.columns[-1], after.types[-1]) == ("cluster", "INTEGER")
        after = after.select("* EXCLUDE (cluster) RENAME (dbclust_previous_Cluster AS Cluster)")
        assert before.types == after.types
        assert before.to_arrow_table().equals(after.to_arrow_table())


def test_arrows_own_types_are_kept(client, tmp_path):
    odd = {
        "wide": pa.array([Decimal(10**45 + row) for row in range(60)], pa.decimal256(50, 2)),
        "wait": pa.array(range(60), pa.duration("ns")),
        "seen": pa.array(range(60), pa.timestamp("ns", "Asia/Tokyo")),
    }
    table = pa.table(segments(60)[0] | odd)
    folder = write_files(tmp_path / "in", table, 2)
    result = cluster(client, folder, tmp_path / "out", k=3, exclude=list(odd))
    assert pq.read_table(result.output).drop_columns("cluster").equals(table)


def test_later_files_may_widen_a_type_or_add_a_column(client, tmp_path):
    folder = write_files(tmp_path / "in", pa.table({"x": np.arange(30) % 3}), 1)
    later = pa.table({"x": np.arange(30) % 3 + 0.4, "plan": ["a", "b"] * 15})
    pq.write_table(later, folder / "part-1.parquet")
    result = cluster(client, folder, tmp_path / "out", method="kmeans", k=2)
    assert_as_on_one_machine(result, folder, "kmeans", k=2)


def test_linked_partitions_take_part(client, plain, tmp_path):
    folder = write_files(tmp_path / "in" / "zone=1", pa.table(segments(90)[0]), 1).parent
    (folder / "zone=2").symlink_to(plain)
    (folder / "loop").symlink_to(folder)
    for at, source in enumerate((folder, f"{folder}/**/*.parquet")):
        result = cluster(client, source, tmp_path / f"out{at}", method="kmeans", k=3)
        assert len(written_labels(result)) == ROWS + 90
    (folder / "zone=3").symlink_to(tmp_path / "gone")
    with pytest.raises(DbclustError, match="link to nothing"):
        cluster(client, folder, tmp_path / "out")


def test_a_list_of_files_with_odd_names(client, plain, tmp_path, monkeypatch):
    (plain / "part-0.parquet").rename(plain / "part-[1]'.parquet")
    monkeypatch.chdir(tmp_path)
    files = ["plain/part-[1]'.parquet", Path("plain/part-1.parquet")]
    result = cluster(client, files, "out", k=3, label_column="segment")
    assert result.files == [result.output / Path(file).name for file in files]
    expected = dbclust.dpcm(None, pa.table(segments(ROWS)[0]), k=3)
    np.testing.assert_array_equal(written_labels(result, "segment"), expected.labels)


@pytest.mark.parametrize(
    "options",
    [
        {"row_weight": "w"},
        {"row_weight": "w", "sample": 100, "scale": "log"},
        {"min_size": 0.25},
        {"ordinal": {"plan": ["Basic", "Silver", "Gold"]}, "cyclic": {"hour": 24}},
        {"geo": ["lat", "lon"], "sample": 100},
    ],
)
def test_weights_sizes_and_kinds_of_column(client, tmp_path, options):
    columns, segment = segments(300)
    random = np.random.default_rng(0)
    columns |= {
        "w": random.integers(4, size=300) / 4,
        "hour": (23 + 8 * segment + 2 * random.random(300)) % 24,
        "lat": 20 * segment + random.random(300),
        "lon": random.random(300),
        "tags": [["a", f"t{each}"] for each in segment],
        "vector": (np.eye(3)[segment] + random.random((300, 3)) / 5).tolist(),
    }
    folder = write_files(tmp_path / "in", pa.table(columns), 2)
    result = cluster(client, folder, tmp_path / "out", method="kmeans", k=3, **options)
    expected = dbclust.kmeans(None, f"{folder}/*.parquet", 3, write=False, **options)
    np.testing.assert_array_equal(written_labels(result), expected.labels)
    assert result.summary.equals(expected.summary)


def test_ids_follow_an_earlier_column(client, tmp_path):
    columns, segment = segments(600)
    folder = write_files(tmp_path / "in", pa.table(columns | {"before": 7 - segment}), 2)
    result = cluster(client, folder, tmp_path / "out", k=3, align_to="before")
    np.testing.assert_array_equal(written_labels(result), 7 - segment)


def test_the_model_is_exported(client, plain, tmp_path, con):
    result = cluster(client, plain, tmp_path / "out", k=3, sample=400)
    result.export(tmp_path / "model.parquet")
    dbclust.cluster_import(con, tmp_path / "model.parquet", model="segments")
    predicted = dbclust.cluster_predict(con, "segments", f"{plain}/*.parquet")
    np.testing.assert_array_equal(predicted["cluster"], written_labels(result))
    with pytest.raises(DbclustError, match="Read their labels from"):
        _ = result.labels


def dying_once(function, marker):
    """The task, but the first worker to finish it is killed before it can say so."""

    def task(*arguments):
        outcome = function(*arguments)
        try:
            marker.touch(exist_ok=False)
        except FileExistsError:
            pass
        else:
            os.kill(os.getpid(), signal.SIGTERM if os.name == "nt" else signal.SIGKILL)
        return outcome

    return task


@pytest.mark.parametrize(
    ("module", "name"),
    [(questions, "combine"), (kernels, "run_kernel"), (clustering, "write_partition")],
    ids=["statistics", "density", "writing"],
)
def test_a_killed_worker_changes_nothing(client, plain, tmp_path, monkeypatch, module, name):
    monkeypatch.setattr(module, name, dying_once(getattr(module, name), tmp_path / "killed"))
    result = cluster(client, plain, tmp_path / "out", sample=0, robust=False)
    assert_as_on_one_machine(result, plain, sample=0, robust=False)
    assert {each.name for each in tmp_path.iterdir()} == {"killed", "out", "plain"}
    assert sorted(result.output.iterdir()) == result.files


@pytest.mark.parametrize("has_output", [False, True])
def test_a_failed_run_leaves_things_as_they_were(client, plain, tmp_path, monkeypatch, has_output):
    write = clustering.write_partition

    def fail_on_second(partition, *rest):
        written = write(partition, *rest)
        if partition.number:
            raise OSError("the disk is full")
        return written

    if has_output:
        write_files(tmp_path / "out", pa.table({"earlier": [1]}), 1)
    before = contents(tmp_path)
    monkeypatch.setattr(clustering, "write_partition", fail_on_second)
    with pytest.raises(OSError, match="disk is full"):
        cluster(client, plain, tmp_path / "out", k=3, overwrite=True)
    assert contents(tmp_path) == before


def test_an_input_that_changes_fails_the_run(client, plain, tmp_path, monkeypatch):
    fit = clustering.fit_and_label

    def fit_and_shorten(*arguments, **named):
        labelled = fit(*arguments, **named)
        pq.write_table(pa.table(segments(5)[0]), plain / "part-1.parquet")
        return labelled

    monkeypatch.setattr(clustering, "fit_and_label", fit_and_shorten)
    with pytest.raises(DbclustError, match="changed during the run"):
        cluster(client, plain, tmp_path / "out", k=3)
    assert list(tmp_path.iterdir()) == [plain]


def test_an_output_is_replaced_only_when_asked(client, plain, tmp_path):
    output = write_files(tmp_path / "out", pa.table({"earlier": [1, 2, 3]}), 3)
    (output / "thesis.txt").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(DbclustError, match="already exists"):
        cluster(client, plain, output)
    with pytest.raises(DbclustError, match=r"thesis\.txt"):
        cluster(client, plain, output, overwrite=True)
    for overlapping in (plain, plain / "labelled", tmp_path):
        with pytest.raises(DbclustError, match="overlaps the input"):
            cluster(client, plain, overlapping, overwrite=True)
    assert contents(tmp_path) == before
    mine = output / "thesis.txt"
    for name in ("_notes.txt", ".env", "_backup.parquet"):
        mine = mine.rename(output / name)
        with pytest.raises(DbclustError, match=name):
            cluster(client, plain, output, overwrite=True)
    mine.rename(output / "_SUCCESS")
    result = cluster(client, plain, output, k=3, overwrite=True)
    assert sorted(output.iterdir()) == result.files


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "dpmc"}, "Did you mean 'dpcm'"),
        ({"samples": 5}, "Did you mean 'sample'"),
        ({"k": 0}, "k must be"),
        ({"model": "segments"}, "export"),
        ({"exclude": ["agee"]}, "Did you mean 'age'"),
        ({"filter": "height > 1"}, "filter does not run"),
        ({"group_by": ["zone"]}, "does not take `group_by`"),
        ({"encoding": "cp1252"}, "CSV and TSV files only"),
        ({"filter": "random() < 0.5"}, "must not be random"),
        ({"filter": "age < 0"}, "No row"),
        ({"label_column": "Zone"}, "partitioned by"),
    ],
)
def test_bad_options_are_refused(client, messy, tmp_path, options, message):
    with pytest.raises(DbclustError, match=message):
        cluster(client, messy, tmp_path / "out", **options)
    assert not list(tmp_path.iterdir())


def test_bad_sources_are_refused(client, plain, tmp_path):
    output = tmp_path / "out"
    for source, message in [([], "empty"), (tmp_path / "no", "no Parquet"), (5, "not a path")]:
        with pytest.raises(DbclustError, match=message):
            cluster(client, source, output)
    with pytest.raises(DbclustError, match="Client"):
        cluster(None, plain, output)
    pq.write_table(pa.table({"age": [1.0]}), plain / "short.parquet")
    with pytest.raises(DbclustError, match=r"short\.parquet.*spend"):
        cluster(client, plain, output)
    (plain / "short.parquet").write_text("not Parquet at all")
    with pytest.raises(DbclustError, match=r"short\.parquet"):
        cluster(client, plain, output)
    assert list(tmp_path.iterdir()) == [plain]


def test_workers_must_have_the_clients_versions(client, plain, tmp_path, monkeypatch):
    monkeypatch.setattr(database, "__version__", "0.0.0")
    with pytest.raises(DbclustError, match=f"A worker has .* DuckDB {duckdb.__version__}"):
        cluster(client, plain, tmp_path / "out")
