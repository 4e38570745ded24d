"""Files as particular programs save them, and what their output keeps."""

import json
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import pandas as pd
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


def cells(text):
    return parse_cells("t.csv", [Content("t.csv", text.encode())], None, None).text.to_pydict()


def roles(con, source):
    found = dbclust.cluster_columns(con, source).to_pylist()
    return {row["column_name"]: (row["role"], row["missing"]) for row in found}


def run(source, out):
    options = ["--method", "kmeans", "--k", "2", "--columns", "x", "--out", out]
    assert main(["run", source, *options]) == 0


@pytest.mark.parametrize("title", ["", "Sales\n\n"])
@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("first", ["1", "one"])
@pytest.mark.parametrize(("whole", "short"), [(1, 9), (9, 2), (300, 2)])
def test_empty_fields_may_be_left_off(title, separator, first, whole, short):
    lines = ["a,b,c", *[f'{first},"x\ny",z'] * whole, *[f'{first},"5"" nail"'] * short]
    assert cells(title + "\r\n".join(lines).replace(",", separator)) == {
        "a": [first] * (whole + short),
        "b": ["x\ny"] * whole + ['5" nail'] * short,
        "c": ["z"] * whole + [None] * short,
    }


@pytest.mark.parametrize(
    "text",
    [
        "a,b,c\n1,2,3\n4,5,6\n7,8",
        "a,b,c\n1,2,3\n4,5,6\nSource: census\nProvisional\n",
        "a,b,c\n1,2\n3,4\n1,2,3\n4,5,6,7\n",
        "a,b\n7,2,3\n4,5,6\n5,5,6\n",
    ],
)
def test_a_lost_field_or_a_note_is_refused(text):
    with pytest.raises(DbclustError, match="number of fields"):
        cells(text)


@pytest.mark.parametrize("count", ["(2 rows)", "\n(2 rows affected)"])
def test_a_database_clients_count_is_no_row(count):
    assert cells(f"a|b\n-|-\n1|x\n2|y\n{count}\n") == {"a": ["1", "2"], "b": ["x", "y"]}


@pytest.mark.parametrize("separator", " \t")
@pytest.mark.parametrize(("quote", "names"), [('"', "pqr"), ("", "123")])
def test_row_names_from_r(separator, quote, names):
    text = "'a' 'b'\n" + "".join(f"'{name}' 'x' 5\n" for name in names)
    found = cells(text.replace("'", quote).replace(" ", separator))
    assert found == {"column0": list(names), "a": ["x"] * 3, "b": ["5"] * 3}


def test_spaces_part_fields_whatever_the_last_row_holds():
    assert cells("a b\nx 1\ny NA\n") == {"a": ["x", "y"], "b": ["1", "NA"]}
    assert cells('"a" "b"\n"x" "u"\n"y" "v"\n') == {"a": ["x", "y"], "b": ["u", "v"]}


def test_a_saved_index_is_no_feature(con):
    index = [row * 37 % 1009 for row in range(60)]
    frame = pd.DataFrame({"x": [row % 7 for row in range(60)]}, index=index)
    frame.to_csv("t.csv")
    frame.to_parquet("t.parquet")
    for name in ("t.csv", "t.parquet"):
        assert [each for each, (role, _) in roles(con, name).items() if role == "numeric"] == ["x"]


@pytest.mark.parametrize("label", ["", "Yhteensä"])
def test_a_total_is_known_by_its_sum(con, label):
    amounts = [row * 1.25 for row in range(40)]
    rows = "shop,x\n" + "".join(f"a,{amount}\n" for amount in amounts)
    Path("t.csv").write_text(f"{rows}{label},{sum(amounts)}\n", "utf-8")
    with pytest.raises(DbclustError, match="is a total"):
        roles(con, "t.csv")
    Path("t.csv").write_text(f"{rows}{label},{sum(amounts) + 1}\n", "utf-8")
    assert roles(con, "t.csv")["x"] == ("numeric", 0)


DAYS = ["2024-01-31", "2024-02-01"]
MOMENTS = ["2024-01-31 21:30:00", "2024-02-01 09:00:00"]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["31JAN2024", "01FEB2024"], DAYS),
        (["31/Jan/2024", "01/Feb/2024"], DAYS),
        (["1/31/2024, 9:30:00 PM", "2/1/2024, 9:00:00\u202fAM"], MOMENTS),
        (["31.1.2024, 21:30:00", "1.2.2024, 09:00:00"], MOMENTS),
        (["31/01/2024 21:30:00.000", "01/02/2024 09:00:00.000"], MOMENTS),
        (["R$ 1.200,50", "R$3,00"], ["1200.5", "3"]),
        (["1 200,50 zł", "3 zł"], ["1200.5", "3"]),
    ],
)
def test_spellings(con, texts, expected):
    summary = dbclust.kmeans(con, pa.table({"x": texts * 2}), 2).summary
    assert sorted(dict(centre)["x"] for centre in summary["centre"].to_pylist()) == expected


def test_the_nulls_of_database_dumps_are_missing(con):
    Path("t.tsv").write_text("plan\tx\n" + "a\t1\nb\t2\n\\N\t\\N\n" * 3)
    assert roles(con, "t.tsv") == {"plan": ("categorical", 3), "x": ("numeric", 3)}


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_json_keeps_nested_values(mark):
    moment = "2024-01-01T07:00:00+02:00"
    kept = {"key": "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11", "all": [moment], "last": {"at": moment}}
    Path("t.json").write_text(mark + json.dumps([{"x": x} | kept for x in (1, 9)]), "utf-8")
    run("t.json", "o.parquet")
    assert pq.read_table("o.parquet", columns=list(kept)).to_pylist() == [kept] * 2


def test_a_parquet_pattern_keeps_arrows_types():
    wide = pa.array([Decimal(10**45 + 1), Decimal(2)])
    table = pa.table({"x": [1, 9], "wide": wide, "wait": pa.array([1, 2], pa.duration("ns"))})
    for year in (2023, 2024):
        Path(f"year={year}").mkdir()
        pq.write_table(table, f"year={year}/t.parquet")
    run("*/t.parquet", "o.parquet")
    found = pq.read_table("o.parquet")
    assert found.select(table.column_names).equals(pa.concat_tables([table, table]))
    assert found["year"].to_pylist() == [2023, 2023, 2024, 2024]
    run("*/t.parquet", "o.csv")
    assert str(wide[0]) in Path("o.csv").read_text()


def test_pandas_finds_its_index_beside_a_renamed_column():
    frame = pd.DataFrame({"x": [1, 9], "cluster": ["a", "b"]}, index=[datetime(2024, 1, 1)] * 2)
    frame.to_parquet("t.parquet")
    run("t.parquet", "o.parquet")
    found = pd.read_parquet("o.parquet").drop(columns="cluster")
    assert found.equals(frame.rename(columns={"cluster": "dbclust_previous_cluster"}))


def test_a_workbook_keeps_sixteen_digits(con):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in (["x", "card"], [1, 4111111111111110], [9, 5]):
        book.active.append(row)
    book.save("t.xlsx")
    assert dbclust.kmeans_labels(con, "t.xlsx", 2)["card"].to_pylist() == [4111111111111110, 5]
