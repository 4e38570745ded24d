"""Files as people save them, and the command line."""

import csv
import io
import os
import shlex
import subprocess
import sys
from datetime import date, timedelta

import duckdb
import numpy as np
import pyarrow.parquet as pq
import pytest
from samples import column, column_names, create, segments

import dbclust
from dbclust.cli import main

HEADER = ["customer_id", "age", "spend", "plan", "joined", "zip"]


def clean_rows():
    columns, segment = segments(90)
    rows = []
    for at, (age, spend, plan) in enumerate(zip(*columns.values(), strict=True)):
        joined = date(2021, 1, 1) + timedelta(int(at * 7 % 60 + 200 * segment[at]))
        zip_code = ["01234", "20095", "80331"][segment[at]]
        rows.append([f"{at:04}", str(round(age)), f"{3 * spend:.2f}", plan, str(joined), zip_code])
    rows[3][2] = rows[8][2] = rows[5][3] = rows[9][3] = ""
    return rows


def text(change=lambda at, row: row, **dialect):
    out = io.StringIO()
    rows = [change(at, row) for at, row in enumerate(clean_rows())]
    csv.writer(out, **{"lineterminator": "\n"} | dialect).writerows([HEADER, *rows])
    return out.getvalue()


def changing(place, change):
    return lambda at, row: [
        change(cell) if cell and index == place else cell for index, cell in enumerate(row)
    ]


def dated(pattern):
    return text(changing(4, lambda cell: date.fromisoformat(cell).strftime(pattern)))


def european(cell):
    return f"{float(cell):,.2f}".translate(str.maketrans(",.", ".,"))


SAME = {
    "semicolons and decimal commas": text(changing(2, european), delimiter=";"),
    "tabs": text(delimiter="\t"),
    "byte-order mark and CRLF": "\ufeff" + text(lineterminator="\r\n"),
    "title": "Customers in 2021\n\n" + text(),
    "padded title": "Customers,,,,,\n,,,,,\n" + text(),
    "empty rows": text().replace("\n0010", "\n\n,,,,,\n0010") + ",,,,,\n\n",
    "markers": text(lambda at, row: ([cell or ("?" if at in (3, 5) else "NA") for cell in row])),
    "padded and upper case": text(
        lambda at, row: [f" {cell.upper()}\xa0" if at % 3 == 0 and cell else cell for cell in row]
    ),
    "currency": text(changing(2, lambda cell: f"${float(cell):,.2f}")),
    "day first": dated("%d.%m.%Y"),
    "month first": dated("%m/%d/%y"),
    "month names": dated("%B %d, %Y"),
}
REFUSED = {
    "could be data or column names": "country,2020,2021\nPeru,1,2\nChad,3,5\n",
    "could be day first or month first": text(
        changing(4, lambda cell: f"{cell[5:7]}/0{cell[-1:].replace('0', '1')}/2021")
    ),
    "decimal or a thousands separator": text(
        changing(2, lambda cell: f"{float(cell):,.0f}".replace(",", ".")), delimiter=";"
    ),
    "is a total": text() + "Total,4000,99999,,,\n",
    "'age' is not a number": text() + text(),
    "number of fields": text() + "1,2,3,4,5,6,7,8\n",
}


def saved(folder, content, name="in.csv"):
    (folder / name).write_bytes(content.encode())
    return str(folder / name)


@pytest.mark.parametrize("variant", SAME)
def test_a_variant_gives_the_clean_files_result(con, tmp_path, variant):
    clean, path = saved(tmp_path, text(), "clean.csv"), saved(tmp_path, SAME[variant])
    expected, found = (
        con.execute("SELECT cluster, rho FROM dpcm_labels(?, k := 5)", [each]).fetchnumpy()
        for each in (clean, path)
    )
    np.testing.assert_allclose(found["rho"], expected["rho"], rtol=1e-6)
    assert main(["run", path, "--k", "5", "--out", f"{tmp_path}/out.parquet"]) == 0
    assert np.array_equal(pq.read_table(tmp_path / "out.parquet")["cluster"], expected["cluster"])


@pytest.mark.parametrize("message", REFUSED)
def test_a_doubtful_file_is_refused_in_one_line(con, tmp_path, capsys, message):
    path = saved(tmp_path, REFUSED[message])
    assert main(["run", path, "--out", f"{tmp_path}/out.csv"]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
    assert [each.name for each in tmp_path.iterdir()] == ["in.csv"]
    with pytest.raises(duckdb.Error, match=message):
        con.execute("FROM dpcm_labels(?)", [path]).fetchall()


def test_north_america_is_not_a_missing_value(con, tmp_path):
    path = saved(tmp_path, "region,x\n" + "NA,1\nEU,2\n?,3\n" * 5)
    assert con.execute("SELECT missing, levels FROM cluster_columns(?)", [path]).fetchall()[0] == (
        5,
        3,
    )


@pytest.mark.parametrize("variant", ["semicolons and decimal commas", "day first", "markers"])
def test_out_keeps_the_inputs_own_values(tmp_path, variant):
    assert main(["run", saved(tmp_path, SAME[variant]), "--out", f"{tmp_path}/out.csv"]) == 0
    written = (tmp_path / "out.csv").read_text().splitlines()
    assert [line.removesuffix("cluster").rstrip("012")[:-1] for line in written] == SAME[
        variant
    ].splitlines()


def test_files_are_replaced_only_when_asked(tmp_path, capsys):
    path, out = saved(tmp_path, text()), saved(tmp_path, "mine", "out.csv")
    for target in (["--out", out], ["--report", out], ["--report", path, "--overwrite"]):
        assert main(["run", path, *target]) == 1
    assert (tmp_path / "out.csv").read_text() == "mine"
    assert main(["run", path, "--out", out, "--report", f"{tmp_path}/r.html", "--overwrite"]) == 0
    assert "plan=Basic" in capsys.readouterr().out
    assert "Basic" in (tmp_path / "r.html").read_text()


def test_a_database_from_the_command_line(tmp_path, capfd):
    database = str(tmp_path / "shop.duckdb")
    with duckdb.connect(database) as con:
        create(con, "t", segments()[0])
        con.execute(f"COPY t TO '{tmp_path}/new.csv'")
    options = [
        "--model",
        "m",
        "--save-model",
        f"{tmp_path}/m.dbclust",
        "--weights",
        "age=2",
        "--robust",
        "false",
    ]
    assert main(["run", database, "--table", "t", *options]) == 1
    assert "--with-rows" in capfd.readouterr().err
    with dbclust.connect(database) as con:
        assert "cluster" not in column_names(con, "t")
    options.append("--with-rows")
    assert main(["run", database, "--table", "t", *options]) == 0
    assert (
        main(["sql", database, "CALL kmeans('t', label_column := 'other'); FROM cluster_models()"])
        == 0
    )
    assert "dpcm" in capfd.readouterr().out
    with dbclust.connect(database) as con:
        assert column_names(con, "t")[-2:] == ["cluster", "other"]
        fitted = column(con, "t").tolist()
    for arguments in (
        [f"{tmp_path}/m.dbclust", f"{tmp_path}/new.csv"],
        ["m", f"{tmp_path}/new.csv", "--database", database],
        ["m", database, "--table", "t"],
    ):
        assert main(["predict", *arguments]) == 0
        assert [
            int(row["cluster"]) for row in csv.DictReader(io.StringIO(capfd.readouterr().out))
        ] == fitted


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["run", "nothing.csv"],
        ["run", "nothing.duckdb", "--table", "t"],
        ["run", "a.csv", "--k", "many"],
        ["run", "a.csv", "--method", "kmeans", "--p", "0.1"],
        ["sql", ":memory:", "CALL dpcm('nothing')"],
        ["sql", ":memory:", "SELEC 1"],
        ["predict", "nothing.dbclust", "a.csv"],
    ],
)
def test_errors_are_one_line(arguments, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(arguments) == 1
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert not list(tmp_path.iterdir())


def test_help_and_version():
    for flag, expected in (("--help", "examples:"), ("--version", dbclust.__version__)):
        assert expected in subprocess.check_output(
            [sys.executable, "-m", "dbclust", flag], text=True
        )


def test_a_pattern_reads_files_by_column_name(con, tmp_path):
    saved(tmp_path, "x,y\n1.5,10\n", "a.csv")
    saved(tmp_path, "y,x\n20,2.5\n", "b.csv")
    found = con.execute("SELECT x, y FROM dpcm_labels(?)", [f"{tmp_path}/*.csv"]).fetchall()
    assert found == [(1.5, 10), (2.5, 20)]


def test_out_reads_a_view_once(con, tmp_path):
    database, out = str(tmp_path / "a.duckdb"), str(tmp_path / "out.parquet")
    with duckdb.connect(database) as own:
        own.execute(
            "CREATE VIEW v AS SELECT (random() < 0.5)::INT * 9 + random() x FROM range(300)"
        )
    assert main(["run", database, "--table", "v", "--k", "2", "--out", out]) == 0
    assert (
        len(con.execute("SELECT DISTINCT x > 5, cluster FROM read_parquet(?)", [out]).fetchall())
        == 2
    )


def test_flags_for_groups_and_kinds_of_column(tmp_path, capsys):
    rows = (
        f"{region},{size},{hour},{lat},{lat + 1},{1 + row % 2},{size == 'L'}\n"
        for region in ("north", "south")
        for size, hour, lat in (("S", 23, 10), ("S", 1, 11), ("L", 11, 50), ("L", 13, 51))
        for row in range(4)
    )
    path = saved(tmp_path, 'region,size,"hour, local",lat,lon,w,churn\n' + "".join(rows))
    flags = shlex.split(
        "--method kmeans --k 2 --group-by region --ordinal 'size=S<M<L' --geo lat --geo lon "
        """--cyclic '"hour, local"=24' --row-weight w --min-size 2 --exclude churn """
        "--outcomes churn --title Shops"
    )
    files = ["--report", f"{tmp_path}/r.html", "--save-model", f"{tmp_path}/m.dbclust"]
    assert main(["run", path, *flags, *files]) == 0
    north, south = capsys.readouterr().out.split("region = south")
    assert "region = north" in north
    assert all("size=S, hour, local=0," in each for each in (north, south))
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "Shops" in page
    assert "churn" in page
    assert main(["predict", f"{tmp_path}/m.dbclust", path]) == 0
    labelled = csv.DictReader(io.StringIO(capsys.readouterr().out))
    assert len({(row["region"], row["size"], row["cluster"]) for row in labelled}) == 4


def test_a_narrow_console_gets_plain_letters():
    command = [sys.executable, "-m", "dbclust", "sql", ":memory:", "SELECT 'Köln 東京' AS town"]
    shown = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "| Köln ?? |" in shown.decode("cp1252")


def test_compile_prints_sql_that_gives_the_fits_labels(tmp_path, capsys):
    database, model = str(tmp_path / "shop.duckdb"), str(tmp_path / "m.dbclust")
    with duckdb.connect(database) as con:
        create(con, "t", segments()[0])
    fit = ["--table", "t", "--method", "kprototypes", "--k", "3", "--model", "m"]
    assert main(["run", database, *fit, "--save-model", model]) == 0
    for source in ([model], ["m", "--database", database]):
        capsys.readouterr()
        assert main(["compile", *source, "t", "--label-column", "again"]) == 0
        with duckdb.connect(database) as con:
            scored = con.sql(capsys.readouterr().out)
            assert scored.aggregate("bool_and(again = cluster)").fetchall() == [(True,)]
    assert main(["compile", model, "t", "--dialect", "none"]) == 1
