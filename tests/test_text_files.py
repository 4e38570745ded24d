"""The cells, types and meanings that text files and workbooks are given."""

import gzip
import json
from datetime import date, datetime, time
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import dbclust
from dbclust import DbclustError
from dbclust.cli import main
from dbclust.source.cells import Content, parse_cells


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def cells(text, name="t.csv", encoding=None):
    content = text if isinstance(text, bytes) else text.encode()
    return parse_cells(name, [Content(name, content)], encoding, None)


def write(name, header, rows, encoding="utf-8"):
    with open(name, "w", encoding=encoding) as file:
        print(header, *rows, sep="\n", file=file)
    return name


def described(con, source, **options):
    found = dbclust.cluster_columns(con, source, **options).to_pylist()
    return {row["column_name"]: (row["role"], row["missing"]) for row in found}


def centres(con, source, name, k, **options):
    summary = dbclust.kmeans(con, source, k, write=False, **options).summary
    return sorted(dict(centre)[name] for centre in summary["centre"].to_pylist())


@pytest.mark.parametrize(
    "text",
    [
        "a,b,c\r\n1,x,2\n3,y,4\r",
        "a,b,c\r\r\n1,x,2\r\r\n3,y,4\r\r\n",
        "a,b,c\n   \n1,x,2\n-,-,-\n,,\n3,y,4\n\x1a",
        "sep=;\na;b;c\n1;x;2\n3;y;4",
        "Sales, by shop, 2024\n\na;b;c\n1;x;2\n3;y;4",
        '\ufeff"a"|"b"|"c"\n"1"|"x"|"2"\n"3"|"y"|"4"',
        "Exported by,Ann,\nOn,2024-01-31,\n,,\na,b,c\n1,x,2\n3,y,4",
        "Shop,,Money\na,b,c\n1,x,2\n3,y,4",
        "a ,b ,c ,\n1,x,2,\n3,y,4,",
        "a,b,c\n1,x,2,\n3,y,4,",
        "a,b,c,\n1,x,2\n3,y,4",
        '"a" "b" "c"\n1 "x" 2\n3 "y" 4\n',
        "  a    b   c\r\n  1    x   2 \r\n  3    y   4\r\n",
        ",Title,,\n,a,b,c\n,1,x,2\n,3,y,4",
    ],
)
def test_layouts(text):
    assert cells(text).text.to_pydict() == {"a": ["1", "3"], "b": ["x", "y"], "c": ["2", "4"]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"a\n(y)",b\r\n1,"x\ny"\r\n', {"a\n(y)": ["1"], "b": ["x\ny"]}),
        ("a,b\n's-H,1\nCantu',2\n", {"a": ["'s-H", "Cantu'"], "b": ["1", "2"]}),
        ('a,b\n5" nail,1\n"a ""b""",2\n', {"a": ['5" nail', 'a "b"'], "b": ["1", "2"]}),
        ('a,b\n"a \\"b\\" c",1\n', {"a": ['a "b" c'], "b": ["1"]}),
        ('a,b\n"C:\\x\\",1\n', {"a": ["C:\\x\\"], "b": ["1"]}),
        ("a;b\n1,5;2,5\n3,5;4,5\n", {"a": ["1,5", "3,5"], "b": ["2,5", "4,5"]}),
        ("a,b\nx;y;z,1\nu;v;w,2\n", {"a": ["x;y;z", "u;v;w"], "b": ["1", "2"]}),
        ("a\n1,5\n2\n3,5\n", {"a": ["1,5", "2", "3,5"]}),
        ('a\n"1,500"\n"x, y"\n', {"a": ["1,500", "x, y"]}),
        ("a\nx\ny;z\nu\n", {"a": ["x", "y;z", "u"]}),
        (",a,A\n0,1,2\n", {"column0": ["0"], "a": ["1"], "A_1": ["2"]}),
        ("name,age,2020\nx,1,2\n", {"name": ["x"], "age": ["1"], "2020": ["2"]}),
        ('a, b\n1, "x, ""y"""\n', {"a": ["1"], "b": ['x, "y"']}),
        ("full name\nAnn Lee\n", {"full name": ["Ann Lee"]}),
        pytest.param(f"a,b\n{'x' * 200_000},1", {"a": ["x" * 200_000], "b": ["1"]}, id="long"),
        ("1.5\n2.5\n", {"column0": ["1.5", "2.5"]}),
    ],
)
def test_cells(text, expected):
    assert cells(text).text.to_pydict() == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("a,b,c\n1,2,3\n4,5,6\nSource: census\n", "'Source: census' has 1"),
        ("a,b\n1,2,3\n4,5,6\n", "'a,b' has 2"),
        ("a,b,c,d\n1,2,3\n4,5,6\n7,8,9\n", "'1,2,3' has 3, where 4"),
        ('a,b\n1,2\n3,"x\n4,y\n', "never closes"),
        ("x,u\ny,v\nx,v\ny,u\n", "data or column names"),
        ("1,NA\n2,3\n4,5\n", "data or column names"),
        ("a,b\nKöln,1\n".encode("cp1252"), r"line 2\).*--encoding"),
        ("a,b\n1,2\n".encode("utf-16-le"), "utf-16"),
    ],
)
def test_doubtful_layouts_are_refused(text, message):
    with pytest.raises(DbclustError, match=message):
        cells(text)


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["1", " -20 ", ""], [1, -20, None]),
        (["1.50", "2", "1e-05", ".5"], [1.5, 2.0, 1e-5, 0.5]),
        (["TRUE", "false"], [True, False]),
        (["2024-02-29"], [date(2024, 2, 29)]),
        (["2024-01-01T12:30"], [datetime(2024, 1, 1, 12, 30)]),
        (["12:30:01.5", "23:00"], [time(12, 30, 1, 500_000), time(23)]),
        *(
            (texts, texts)
            for texts in (
                ["F", "F"],
                ["yes", "no"],
                ["007", "12"],
                ["+4917", "+4918"],
                ["1E5", "2E3"],
                ["89014103211118510720"],
                ["9007199254740993", "0.5"],
                ["0.123456789012345678901"],
                ["1.1", "1.10"],
                ["NaN", "inf"],
                ["1", "NA"],
                ["2023-02-29"],
                ["25:00"],
                ["2024-01-01T07:00:00-05:00"],
            )
        ),
    ],
)
def test_a_type_never_changes_a_value(texts, values):
    typed = cells("x,y\n" + "".join(f"{text},1\n" for text in texts)).typed.rows["x"].to_pylist()
    assert [(type(each), each) for each in typed] == [(type(each), each) for each in values]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_encodings(con, encoding):
    write("t.csv", "town;x", ["Köln €;1", "Besançon;9"], encoding)
    with open("t.csv", "rb") as plain, gzip.open("t.csv.gz", "wb") as packed:
        packed.write(plain.read())
    for name in ("t.csv", "t.csv.gz"):
        assert centres(con, name, "town", 2, encoding=encoding) == ["Besançon", "Köln €"]
    query = "SELECT town FROM kmeans_labels('t.csv', k := 2, encoding := ?)"
    assert con.execute(query, [encoding]).fetchall() == [("Köln €",), ("Besançon",)]


def test_file_options_are_checked(con, customers):
    write("t.csv", "x", [1, 2])
    for source, options, message in (
        ("t.csv", {"encoding": "ansi?"}, "no text encoding"),
        ("t.csv", {"encoding": "hex"}, "no text encoding"),
        ("t.csv", {"sheet": "Data"}, "Excel workbooks only"),
        ("customers", {"encoding": "cp1252"}, "CSV and TSV files only"),
        ("gone.csv", {}, "no such file"),
    ):
        with pytest.raises(DbclustError, match=message):
            dbclust.cluster_columns(con, source, **options)


def test_a_workbook(con, capsys):
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.append(["Read me"])
    data = book.create_sheet("Data")
    rows = [
        (row, 1.125 + row % 2, f"0{row % 2}", date(2024, 1, 1 + row), row > 2, time(row, 30))
        for row in range(6)
    ]
    for row in (["Customers"], [], ["n", "x", "zip", "day", "is_new", "at"], *rows):
        data.append(row)
    book.save("t.xlsx")
    assert [row[:6] for row in con.sql("FROM kmeans_labels('t.xlsx', k := 2)").fetchall()] == rows
    other = book.create_sheet("Other")
    for row in (["a", "b"], [1, 2], [3, 4]):
        other.append(row)
    book.save("t.xlsx")
    assert main(["run", "t.xlsx"]) == 1
    assert "'Data', 'Other'" in capsys.readouterr().err
    assert main(["run", "t.xlsx", "--sheet", "data", "--k", "2", "--out", "o.parquet"]) == 0
    assert [tuple(row.values())[:6] for row in pq.read_table("o.parquet").to_pylist()] == rows
    with pytest.raises(DbclustError, match="Did you mean 'Other'"):
        dbclust.kmeans_labels(con, "t.xlsx", sheet="Othre")
    with pytest.raises(DbclustError, match=r"Cannot read bad\.xlsx"):
        dbclust.kmeans_labels(con, write("bad.xlsx", "x", [1]))


def test_a_name_is_a_pattern_only_if_no_file_has_it(con):
    for ending in ("csv", "json", "parquet"):
        for name, size in (("e1", 30), ("e[1]", 60)):
            con.execute(f"COPY (SELECT range % 7 x FROM range({size})) TO '{name}.{ending}'")
        for name, size in (("e[1]", 60), ("e*", 90)):
            assert len(con.sql(f"FROM kmeans_labels('{name}.{ending}', k := 2)").fetchall()) == size


def test_a_pattern_stacks_files_as_each_was_saved(con, tmp_path):
    for year, text in ((2023, "Title\n\nx,plan\n1,a\n"), (2024, "PLAN;x\nb;2.5\n")):
        (tmp_path / f"year={year}").mkdir()
        (tmp_path / f"year={year}" / "t.csv").write_text(text)
    found = con.sql("SELECT x, plan, year FROM kmeans_labels('*/*.csv', k := 2)").fetchall()
    assert found == [(1, "a", 2023), (2.5, "b", 2024)]
    pq.write_table(pa.table({"x": [1, 2]}), "a.parquet")
    pq.write_table(pa.table({"x": [2.5]}), "b.parquet")
    assert dbclust.kmeans_labels(con, "*.parquet", 2)["x"].to_pylist() == [1, 2, 2.5]


def test_json_keeps_its_values(con):
    rows = [
        {"x": row % 5, "card": 10**20 + row, "at": "2024-01-01T07:00:00-05:00", "day": "13-02-2024"}
        for row in range(21_000)
    ]
    rows[-1] |= {"x": 0.5, "late": 1}
    write("t.jsonl", json.dumps(rows[0]), map(json.dumps, rows[1:]))
    last = dbclust.kmeans_labels(con, "t.jsonl", 2).slice(20_999).to_pylist()[0]
    assert last.items() >= (rows[-1] | {"card": str(rows[-1]["card"])}).items()


def test_no_name_in_a_file_clashes_with_ours(con):
    write("t.csv", "rowid,dbclust_row_key, written 2, key", ["1,1,0.5,1", "1,1,9.5,2", "1,1,9.5,2"])
    in_sql = con.sql("FROM kmeans_labels('t.csv', k := 2)").to_arrow_table()
    for found in (in_sql, dbclust.kmeans_labels(con, "t.csv", 2)):
        assert found.column_names == ["rowid", "dbclust_row_key", "written 2", "key", "cluster"]
        assert found["cluster"].to_pylist() == [1, 0, 0]


def test_a_statement_sees_a_file_as_it_is_now(con):
    write("t.csv", "x", [1, 2])
    con.execute("PREPARE ask AS SELECT x FROM kmeans_labels('t.csv', k := 1, filter := 'x > 1')")
    assert con.execute("EXECUTE ask").fetchall() == [(1,), (2,)]
    write("t.csv", "x", [3, 4])
    assert con.execute("EXECUTE ask").fetchall() == [(3,), (4,)]


def test_duckdbs_rules_on_file_access_hold(con):
    write("t.csv", "x", [1, 2])
    con.execute("SET enable_external_access = false")
    with pytest.raises(duckdb.PermissionException):
        dbclust.kmeans_labels(con, "t.csv", 1)


def both(header, rows, separator=";"):
    """A file, and a table of the same text."""
    columns = zip(*(row.split(separator) for row in rows), strict=True)
    table = pa.table(list(map(list, columns)), header.split(separator))
    return write("t.csv", header, rows), table


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        ("1.234,5", "2.000", ["1234.5", "2000"]),
        ("(1,200.50)", "300-", ["-1200.5", "-300"]),
        ("CHF 1'200.50", "300 CHF", ["1200.5", "300"]),
        ("13/01/2024", "01/02/2024", ["2024-01-13", "2024-02-01"]),
        ("13/01/2024", "01/02/2024 9:30", ["2024-01-13 00:00:00", "2024-02-01 09:30:00"]),
        ("1 Feb 2024", "31 Jan 2024", ["2024-01-31", "2024-02-01"]),
        (
            "2024-01-01T07:00-05:00",
            "2024-01-02 01:00:00 +0100",
            ["2024-01-01 12:00:00", "2024-01-02 00:00:00"],
        ),
        (
            "2024-01-01T07:00:00Z",
            "2024-01-02 01:00",
            ["2024-01-01 07:00:00", "2024-01-02 01:00:00"],
        ),
        ("9:05 AM", "1:30 pm", ["09:05:00", "13:30:00"]),
        ("1.2.10", "1.3.11", ["1.2.10", "1.3.11"]),
    ],
)
def test_tables_and_files_are_read_alike(con, low, high, expected):
    con.execute("SET TimeZone = 'America/New_York'")
    for source in both("x;y", [f"{low};a", f"{high};b"] * 2):
        assert centres(con, source, "x", 2) == expected


def test_a_doubt_is_settled_by_other_columns_or_refused(con):
    for source in both(
        "x;y;a;b", ["3.100;1,5;01/02/2024;13/02/2024", "8.200;2;03/04/2024;14/02/2024"]
    ):
        assert centres(con, source, "x", 2) == ["3100", "8200"]
        assert centres(con, source, "a", 2) == ["2024-02-01", "2024-04-03"]
    for source in both("x;y", ["3.100;a", "8.200;b"]):
        with pytest.raises(DbclustError, match=r"'x' is ambiguous: in '3\.100'"):
            described(con, source)
    with_gap = write("t.csv", "x,y", ["3.100,a", "8.200,b", "NA,b"])
    assert centres(con, with_gap, "x", 2, missing="skip") == ["3.1", "8.2"]


def test_words_among_amounts(con):
    amounts = [f"{1000 + row * 37};{row % 3}" for row in range(60)]
    for word, count in (("unknown", 1), ("#DIV/0!", 1), ("refused", 5), ("keine Angabe", 90)):
        for source in both("x;rating", amounts + [f"{word};?"] * count):
            assert described(con, source) == dict.fromkeys(("x", "rating"), ("numeric", count))
    for stray, message in ((["ten;1"], "'ten'"), (["9000+;1"] * 9, "9000"), (["<5;1"] * 9, "'<5'")):
        for source in both("x;rating", amounts + stray):
            with pytest.raises(DbclustError, match=message):
                described(con, source)
    for source in both("x;rating", ["1000;stars", *amounts]):
        with pytest.raises(DbclustError, match=r"'stars' is not a number.*row of units"):
            described(con, source)
    for source in both("x;rating", [*amounts, "1;more", "2;more"]):
        assert described(con, source)["rating"] == ("categorical", 0)


def test_a_note_below_the_rows_is_refused(con):
    rows = [f"{'ab'[row % 2]},{row},1,2" for row in range(9)]
    with pytest.raises(DbclustError, match="is a note"):
        described(con, write("t.csv", "a,b,c,d", [*rows, ",,,", "Source: census,,,"]))


@pytest.mark.parametrize(
    ("levels", "options", "batch", "expected"),
    [
        (["M", "F"], {}, ["F"], [1]),
        (["007", "7", "x"], {}, ["7"], [1]),
        (["1.1", "1.10", "x"], {}, ["1.10"], [1]),
        (["12:30", "x"], {}, ["12:30"], [0]),
        (["1.0", "2.0"], {"categorical": ["x"]}, ["2", "1"], [1, 0]),
        ([1.0, 2.5], {"categorical": ["x"]}, ["2.50", "1.0"], [1, 0]),
        (["1,5", "1.234,5"], {}, ["1.234"], [1]),
        (["1.5", "1,234.5"], {}, ["1,234"], [1]),
        ([1.5, 1234.5], {}, ["1,5", "1.234,5"], [0, 1]),
        (["13/01/2024", "01/12/2024"], {}, ["01/12/2024", "12/01/2024"], [1, 0]),
        (["13/01/2024", "01/12/2024"], {}, ["2024-12-01"], [1]),
        (["13/01/2024", "01/12/2024"], {}, ["01/12/2024", "12/01/2024 09:30"], [1, 0]),
        (["13/01/2024", "01/12/2024"], {}, ["01/12/2024", "01/13/2024"], "'01/13/2024' is not a"),
        (["1,5", "1.234,5"], {}, ["1.234", "1.5"], "'1.5' is not a"),
    ],
)
def test_the_model_decides_how_a_batch_is_read(con, levels, options, batch, expected):
    # The commonest level is cluster 0.
    values = [level for at, level in enumerate(levels) for _ in range(9 - at)]
    con.register("values", pa.table({"x": values}))
    con.execute('CREATE TABLE t AS FROM "values"')
    dbclust.kprototypes(con, "t", len(levels), model="m", **options)
    write("new.csv", "x,y", [f'"{value}",1' for value in batch])
    in_sql = "SELECT cluster FROM cluster_predict('m', 'new.csv')"
    for predict in (
        lambda: dbclust.cluster_predict(con, "m", "new.csv"),
        lambda: dbclust.cluster_predict(con, "m", pa.table({"x": batch})),
        lambda: con.sql(in_sql).to_arrow_table(),
    ):
        if isinstance(expected, str):
            with pytest.raises((DbclustError, duckdb.Error), match=expected):
                predict()
        else:
            assert predict()["cluster"].to_pylist() == expected


def test_out_keeps_a_column_that_has_the_labels_name(capsys):
    write("t.csv", "x,Cluster,dbclust_previous_cluster", ["1,prod,a", "9,test,b", "9,test,c"])
    fit = ["run", "t.csv", "--method", "kmeans", "--k", "2"]
    assert main([*fit, "--out", "o.csv", "--save-model", "m.dbclust"]) == 0
    kept = "dbclust_previous_dbclust_previous_Cluster"
    assert f"kept the input's column Cluster as {kept}" in capsys.readouterr().out
    with open("o.csv") as out:
        assert out.read().split()[:2] == [
            f"x,{kept},dbclust_previous_cluster,cluster",
            "1,prod,a,1",
        ]
    assert main(["predict", "m.dbclust", "t.csv", "--out", "p.parquet"]) == 0
    assert pq.read_table("p.parquet")[kept].to_pylist() == ["prod", "test", "test"]


def test_out_keeps_types_that_duckdb_would_change():
    wide = [Decimal(10**45 + 1), Decimal(2)]
    table = pa.table({"x": [1, 9], "wide": wide, "wait": pa.array([1, 2], pa.duration("ns"))})
    pq.write_table(table, "t.parquet")
    for out in ("o.parquet", "o.csv"):
        assert main(["run", "t.parquet", "--k", "2", "--columns", "x", "--out", out]) == 0
    assert pq.read_table("o.parquet").drop_columns("cluster").equals(table)
    assert duckdb.sql("SELECT wide FROM read_csv('o.csv', all_varchar = true)").fetchall()[0] == (
        str(wide[0]),
    )
    odd = (
        f"{10**30 + 1}::HUGEINT a, {2**128 - 1}::UHUGEINT b, TIMETZ '01:00:00+02' c, -to_days(1) d"
    )
    with duckdb.connect("t.duckdb") as con:
        con.execute(f"CREATE TABLE t AS SELECT range x, {odd}, to_microseconds(1) e FROM range(2)")
        expected = con.sql("SELECT COLUMNS(*)::VARCHAR FROM t").fetchall()
    assert main(["run", "t.duckdb", "--table", "t", "--k", "2", "--out", "p.parquet"]) == 0
    found = duckdb.sql("SELECT COLUMNS(* EXCLUDE cluster)::VARCHAR FROM 'p.parquet'").fetchall()
    assert found == expected
