"""Compiled models, run in databases without dbclust, against `cluster_predict`."""

import json
import re
import subprocess
import sys
from pathlib import Path

import duckdb
import engines
import numpy as np
import pytest
from samples import create

import dbclust
from dbclust import DbclustError

FIXTURES = Path(__file__).parent / "fixtures"
PLANS = ["Basic", "Gold's", "Été à Köln", "back\\slash\n%s", "ЖИЛЬЁ"]


@pytest.fixture(scope="module")
def databases():
    with engines.databases() as runners:
        yield runners


@pytest.fixture(scope="module")
def db():
    with dbclust.connect() as con:
        for name, seed in (("fitted", 0), ("fresh", 1)):
            create(con, name, customers(seed))
        yield con


def holed(random, values, share=0.06):
    return [None if random.random() < share else each for each in np.asarray(values).tolist()]


def customers(seed, rows=400):
    """Overlapping groups, so that a small error moves labels. Later seeds bring odd values."""
    random = np.random.default_rng(seed)
    group = random.integers(3, size=rows)
    plans = np.array(PLANS, object)[(group + random.binomial(2, 0.25, rows)) % 5]
    age = 30 + 12 * group + random.normal(0, 5, rows)
    age[:2] = 1e6, -1e5
    if seed:
        odd = ["new", " gold'S  ", "ÉTÉ\xa0 À KO\u0308LN", "жильё", "N/A", "", "BASIC"]
        plans[random.integers(rows, size=90)] = random.choice(odd, 90)
        age[2:5] = np.nan, np.inf, -np.inf
    spend = np.exp(group + random.normal(3, 0.7, rows)) * (random.random(rows) > 0.3 - group / 8)
    return {
        "id": range(rows),
        "Age (years)": holed(random, age),
        'spend "net"': holed(random, spend.round(2)),
        "visits": holed(random, random.poisson(2 + 3 * group)),
        "plan": holed(random, plans),
        "is_member": holed(random, random.random(rows) < 0.2 + 0.3 * group),
        "has_card": holed(random, (random.random(rows) < 0.8 - 0.3 * group).astype(int)),
        "region": holed(random, random.choice(["north", "south", "x"][: 2 + seed], rows), 0.2),
    }


def fit(con, method, source="fitted", **options):
    """Stores the model `m`, and leaves the source as it is."""
    con.execute(f"CREATE OR REPLACE TABLE training AS FROM {source}")
    options = {"k": 3, "model": "m", "replace_model": True} | options
    return getattr(dbclust, method)(con, "training", **options)


def compiled(con, table, dialect="duckdb", **options):
    return dbclust.cluster_sql(con, "m", table, dialect=dialect, **options)["sql"][0].as_py()


def assert_agrees(con, databases, table="fresh", **options):
    expected = dbclust.cluster_predict(con, "m", table).drop_columns(["distance", "is_outlier"])
    rows = expected.select(["id", "cluster", "cluster_name"]).to_pylist()
    assert len({row["cluster"] for row in rows}) > 1
    for dialect, run in databases.items():
        found = run(con, table, compiled(con, table, dialect, **options))
        assert (list(found[0]), len(found)) == (expected.column_names, len(rows)), dialect
        labels = {row["id"]: (row["cluster"], row["cluster_name"]) for row in found}
        wrong = [row for row in rows if labels[row["id"]] != (row["cluster"], row["cluster_name"])]
        assert wrong == [], dialect


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("dpcm", {}),
        ("dpcm", {"scale": "rank", "missing": "skip"}),
        ("autocluster", {"scale": "log", "weights": {"visits": 2, "plan": 0.5}}),
        ("kmeans", {"scale": "standard", "k": 35, "starts": 1}),
        ("kmeans", {"scale": "rank", "categorical": ["visits"]}),
        ("kprototypes", {"columns": ["plan", "is_member", "region"]}),
        ("fuzzy_cmeans", {"scale": "none", "numerical": ["is_member"]}),
        ("cbe", {}),
        ("enclus", {"scale": "log"}),
        ("dpcm", {"group_by": ["region"]}),
        ("kmeans", {"group_by": ["region", "is_member"], "missing": "skip", "scale": "rank"}),
        ("enclus", {"group_by": ["has_card"], "k": 2}),
    ],
    ids=str,
)
def test_every_method(db, databases, method, options):
    fit(db, method, **options)
    dbclust.cluster_name(db, "m", {0: "it's\n  the -- first", 1: "$1 \\ é"})
    assert_agrees(db, databases)


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("dpcm", {}),
        ("dpcm", {"columns": ["visits", 'spend "net"']}),
        ("dpcm", {"group_by": ["region"]}),
        ("cbe", {"search": "ega", "generations": 2, "population": 4}),
    ],
    ids=str,
)
def test_a_model_of_rows_needs_with_rows(db, databases, method, options):
    fit(db, method, "(FROM fitted WHERE id BETWEEN 2 AND 150)", robust=False, **options)
    with pytest.raises(DbclustError, match="with_rows := true"):
        compiled(db, "fresh")
    db.execute("CREATE OR REPLACE TABLE mixed AS FROM fitted WHERE id BETWEEN 2 AND 250")
    assert_agrees(db, databases, "mixed", with_rows=True)


@pytest.mark.parametrize("with_rows", [False, True])
def test_the_level_of_one_row_is_not_named(db, databases, with_rows):
    code = "CASE WHEN id < 40 THEN 777000 + id ELSE visits END::DOUBLE AS code"
    for name, rows in (("coded", "fitted"), ("more_coded", "fresh")):
        db.execute(f"CREATE OR REPLACE TABLE {name} AS SELECT *, {code} FROM {rows}")
    fit(db, "kmeans", "coded", categorical=["code"], k=6)
    assert compiled(db, "more_coded").count("'7770") < 10
    assert_agrees(db, databases, "more_coded", with_rows=with_rows)


def test_shapes(db, databases):
    for name, seed in (("rings", 0), ("more_rings", 1)):
        random = np.random.default_rng(seed)
        turn, radius = random.random(900) * 7, random.choice([1, 3], 900)
        x, y = (radius + random.normal(0, 0.1 + seed, 900)) * [np.cos(turn), np.sin(turn)]
        create(db, name, {"id": range(900), "x": holed(random, x, seed / 20), "y": y})
    assert "marks" in fit(db, "dpcm", "rings", k=2).model.arrays
    assert_agrees(db, databases, "more_rings")
    blobs = "SELECT 9000 + id, x + 9 * (id % 2), y, 'blobs' FROM more_rings"
    parts = (f"SELECT id + {n * 900}, x, y, 'rings {n}' FROM rings" for n in (1, 2, 3))
    rows = " UNION ALL ".join([blobs, *parts])
    db.execute(f"CREATE OR REPLACE TABLE parts AS FROM ({rows}) AS t(id, x, y, part)")
    groups = fit(db, "dpcm", "parts", k=2, group_by=["part"]).model.segmentations.values()
    assert {"marks" in each.arrays for each in groups} == {True, False}
    db.execute("DELETE FROM parts WHERE id % 7 > 0")
    assert_agrees(db, databases, "parts")


@pytest.mark.parametrize(
    "file", sorted(FIXTURES.glob("format_*/*.dbclust")), ids=lambda f: f"{f.parent.name}-{f.stem}"
)
def test_released_models(db, databases, file):
    dbclust.cluster_import(db, file, model="m", replace_model=True)
    rows = f"FROM '{file.parent / 'rows.parquet'}'"
    db.execute(f"CREATE OR REPLACE TABLE old AS SELECT row_number() OVER () AS place, * {rows}")
    expected = json.loads((file.parent / "labels.json").read_text())[file.stem]
    for dialect, run in databases.items():
        if dialect != "sqlite" or "]" not in "".join(map(str, db.sql(rows).types)):
            found = run(db, "old", compiled(db, "old", dialect, with_rows=True))
            assert [row["cluster"] for row in sorted(found, key=lambda r: r["place"])] == expected


MOMENT = "(TIMESTAMP '1995-01-01' + to_minutes((x * 1e7)::INTEGER))"
MONEY = "format('{:,.2f}', abs(x - 0.3) * 9000)"
VALUES = {
    "money": f"CASE WHEN x < 0.3 THEN '($' || {MONEY} || ')' ELSE ' USD ' || {MONEY} END",
    "comma": f"translate({MONEY}, ',.', '.,') || ' €' || CASE WHEN x < 0.3 THEN '-' ELSE '' END",
    "day first": f"strftime({MOMENT}, '%-d/%m/%Y')",
    "no marks": f"upper(strftime({MOMENT}, '%d%b%Y'))",
    "fractions": f"strftime({MOMENT}, '%d/%m/%Y %H:%M:%S.25')",
    "comma before clock": f"strftime({MOMENT}, '%m/%d/%Y, %I:%M:%S %p')",
    "zloty": "(id % 97) || ',5 zł'",
    "real": "'R$ ' || (id % 97) || ',5'",
    "short year": f"strftime({MOMENT}, '%d-%b-%y %I:%M %p')",
    "some clocks": f"strftime({MOMENT}, '%m/%d/%Y %H:%M')[:10 + id % 2 * 6]",
    "interval": "to_days((x * 50)::INTEGER) + to_months(id % 15)",
    "long": f"strftime({MOMENT}, '%A, %B %-d, %Y')",
    "iso": f"strftime({MOMENT}, '%Y-%m-%dT%H:%M:%S') || ['Z', '+02', '-0530', ''][id % 4 + 1]",
    "clock": f"strftime({MOMENT}, '%-H:%M')",
    "date": f"{MOMENT}::DATE",
    "instant": f"{MOMENT}::TIMESTAMPTZ",
    "time": f"{MOMENT}::TIME",
    "decimal": "(x * 100)::DECIMAL(9, 2)",
    "far": "4000000000000000000 + (x * 500)::BIGINT",
    "enum": "['a', 'A', 'b '][floor(x * 3)::INTEGER + 1]::ENUM('a', 'A', 'b ')",
    "many levels": "'Level ' || floor(x * 60)",
}


@pytest.mark.parametrize("kind", VALUES)
def test_values_are_read_as_the_fit_read_them(db, databases, kind):
    rows = "SELECT range AS id, hash(range) % 9973 / 9973 AS x, range % 7 AS y FROM range(300)"
    value = VALUES[kind]
    gap = "'n/a'" if db.sql(f"SELECT {value} FROM ({rows})").types == ["VARCHAR"] else "NULL"
    own = f"CASE WHEN id % 20 = 0 THEN {gap} ELSE {value} END AS v"
    db.execute(f"CREATE OR REPLACE TABLE written AS SELECT id, {own}, y FROM ({rows})")
    fit(db, "kmeans", "written", k=7, columns=["v", "y"], weights={"y": 0.31}, starts=1)
    if kind == "interval":
        databases = {at: databases[at] for at in databases.keys() - {"sqlite"}}
    assert_agrees(db, databases, "written")


def test_text_may_have_been_given_a_type_since(db, databases):
    rows = "SELECT range AS id, DATE '2020-01-01' + id::INTEGER AS day, id % 17 * 9 / 8 AS size"
    db.execute(f"CREATE OR REPLACE TABLE typed AS {rows} FROM range(200)")
    texts = "strftime(day, '%d.%m.%Y') AS day, replace(round(size, 2)::TEXT, '.', ',') AS size"
    fit(db, "kmeans", f"(SELECT {texts} FROM typed)", k=5, columns=["day", "size"])
    assert_agrees(db, databases, "typed")


def kinds(seed, rows=300):
    random = np.random.default_rng(seed)
    group = random.integers(3, size=rows)
    sizes = ["S", "M", "L", "XL"] if not seed else ["s ", "M", "l", "XL"]
    latitude = 40 + group + random.normal(0, 0.6, rows)
    latitude[0] = -60
    tags = [f"Tag {each}" for each in range(50)] + ["TAG 1", "tag 2 ", None]
    vectors = np.eye(3, 8)[group] + random.normal(0, 0.6, (rows, 8))
    return {
        "id": range(rows),
        "side": random.integers(2, size=rows) * 1.5,
        "size": holed(random, np.array(sizes)[group + random.integers(2, size=rows)]),
        "hour": holed(random, (7 * group + random.normal(0, 3, rows)).round()),
        "lat": holed(random, latitude),
        "lon": holed(random, (179 + group + random.normal(0, 0.6, rows) + 180) % 360 - 180),
        "tags": [
            None if at % 30 == 0 else [tags[t] for t in random.integers(-3, 16, at % 5) + 12 * own]
            for at, own in enumerate(group)
        ],
        "vector": [None if at % 25 == 0 else each for at, each in enumerate(vectors.tolist())],
    }


@pytest.mark.parametrize(
    ("method", "options"),
    [("dpcm", {}), ("kmeans", {"missing": "skip", "k": 6}), ("kmeans", {"group_by": ["side"]})],
    ids=str,
)
def test_column_kinds(db, databases, method, options):
    create(db, "kinds", kinds(0))
    create(db, "more_kinds", kinds(1))
    roles = {
        "ordinal": {"size": ["S", "M", "L", "XL"]},
        "cyclic": {"hour": 24},
        "geo": ["lat", "lon"],
    }
    fit(db, method, "kinds", **roles, **options)
    assert_agrees(db, {at: databases[at] for at in databases.keys() - {"sqlite"}}, "more_kinds")
    with pytest.raises(DbclustError, match=r"holds (tags|vectors), which the dialect 'sqlite'"):
        compiled(db, "more_kinds", "sqlite")
    fit(db, method, "kinds", **roles, **options, exclude=["tags", "vector"])
    assert_agrees(db, {"sqlite": databases["sqlite"]}, "more_kinds")


@pytest.mark.parametrize("kind", ["DATE", "TIMESTAMPTZ"])
def test_groups_by_time(db, databases, kind):
    month = f"(DATE '2024-01-01' + 31 * (id % 3)::INTEGER)::{kind} AS month"
    db.execute(f"CREATE OR REPLACE TABLE months AS SELECT *, {month} FROM fitted")
    fit(db, "kmeans", "(FROM months WHERE id % 3 > 0)", group_by=["month"])
    assert_agrees(db, databases, "months")


@pytest.mark.parametrize(("columns", "k"), [(150, 2), (2, 150)])
def test_wide_models_and_many_clusters(db, databases, columns, k):
    values = np.random.default_rng(0).random((columns, 3 * k + 20))
    wide = {f"{'long name ' * 8}{at}"[-60:]: each for at, each in enumerate(values)}
    create(db, "wide", {"id": range(values.shape[1]), **wide})
    fit(db, "kmeans", "wide", k=k, starts=1, missing="skip")
    dbclust.cluster_name(db, "m", {at: f"number {at}" for at in range(0, k, 2)})
    assert_agrees(db, databases, "wide")


def test_old_labels_give_way_and_ids_are_the_public_ones(db, databases):
    db.execute("CREATE OR REPLACE TABLE labelled AS SELECT *, 7 + id % 3 * 2 AS old FROM fitted")
    fit(db, "kmeans", "labelled", align_to="old")
    db.execute("UPDATE training SET cluster = -1")
    assert_agrees(db, databases, "training")
    sql = compiled(db, "training", label_column="Age (years)")
    assert list(databases["duckdb"](db, "training", sql)[0])[-2] == "Age (years)"
    for dialect, run in databases.items():
        sql = compiled(db, "fresh", dialect, keep=["id"], label_column="seg(ment'")
        assert list(run(db, "fresh", sql)[0]) == ["id", "seg(ment'", "cluster_name"]


@pytest.mark.parametrize("dialect", ["duckdb", "postgres", "sqlite"])
def test_a_missing_column_is_an_error(db, databases, dialect):
    if dialect not in databases:
        pytest.skip("PostgreSQL is not installed, so no test here ran on it")
    fit(db, "kmeans")
    db.execute("CREATE OR REPLACE TABLE narrow AS SELECT * EXCLUDE (plan) FROM fresh")
    with pytest.raises(Exception, match="plan"):
        databases[dialect](db, "narrow", compiled(db, "narrow", dialect))


def test_other_dialects_are_translated(db):
    sqlglot = pytest.importorskip("sqlglot")
    fit(db, "dpcm")
    for dialect in ("snowflake", "bigquery", "mysql"):
        assert sqlglot.parse_one(compiled(db, "shop.new", dialect), dialect).key == "select"
    fit(db, "kmeans", "(SELECT *, DATE '2024-01-01' + id::INTEGER % 50 AS day FROM fitted)")
    assert re.search(r"TIMESTAMPDIFF\(\s*SECOND,\s*CAST\('1970", compiled(db, "new", "mysql"))
    with pytest.raises(DbclustError, match="Did you mean 'postgres'"):
        compiled(db, "fresh", "postgre")


def test_a_view_labels_later_rows_in_the_stock_shell(tmp_path):
    pytest.importorskip("duckdb_cli")
    with dbclust.connect(tmp_path / "shop.duckdb") as con:
        create(con, "people", customers(0))
        create(con, "later", customers(1) | {"id": range(400, 800)})
        con.execute("CALL dpcm('people', k := 3, model := 'm')")
        con.execute("CALL cluster_view('m', 'people', 'segments')")
        con.execute("INSERT INTO people BY NAME FROM later")
        expected = dbclust.cluster_predict(con, "m", "people").select(["id", "cluster"]).to_pylist()
        [(sql,)] = con.sql("FROM cluster_sql('m', 'people')").fetchall()
        con.execute("DROP SCHEMA dbclust_models CASCADE")
    moved = (tmp_path / "shop.duckdb").rename(tmp_path / "renamed.duckdb")
    for rows in ("segments", f"({sql})"):
        shell = [sys.executable, "-m", "duckdb_cli", "-no-init", "-readonly", "-json", moved]
        query = f"SELECT id, cluster FROM {rows} WHERE cluster = 1 ORDER BY id;"
        found = subprocess.run(shell, input=query.encode(), capture_output=True, check=True)
        assert json.loads(found.stdout) == [row for row in expected if row["cluster"] == 1]


def test_a_view_replaces_nothing_unasked(con, customers):
    dbclust.kmeans(con, "customers", 3, model="m")
    con.execute("CREATE TABLE notes AS SELECT 1 AS kept; CREATE VIEW recent AS FROM customers")
    with pytest.raises(duckdb.Error, match=r"table notes exists.*overwrite := true"):
        con.execute("CALL cluster_view('m', 'customers', 'notes')")
    for table, message in (("customers", "the table that the view reads"), ("recent", "Cannot")):
        with pytest.raises(DbclustError, match=message):
            dbclust.cluster_view(con, "m", table, "Customers", overwrite=True)
    with pytest.raises(DbclustError, match="has no column"):
        dbclust.cluster_view(con, "m", "notes", "recent", overwrite=True)
    assert con.sql("SELECT count(*) FROM recent, notes").fetchall() == [(600,)]
    for _ in range(2):
        con.execute("CALL cluster_view('m', 'recent', 'notes', overwrite := true)")
    assert (
        con.sql("SELECT * EXCLUDE (cluster_name) FROM notes EXCEPT FROM customers").fetchall() == []
    )


def test_a_view_reads_its_table_as_prediction_does(con, customers):
    labels = dbclust.kmeans(con, "customers", 3, model="m").labels
    con.execute("ATTACH ':memory:' AS other; CREATE SCHEMA other.sales")
    texts = "replace(round(spend, 1)::TEXT, '.', ',') AS spend"
    con.execute(f"CREATE TABLE other.sales.texts AS SELECT * REPLACE ({texts}) FROM customers")
    for view in ("here", "other.there"):
        dbclust.cluster_view(con, "m", "other.sales.texts", view, keep=["ID"])
        assert con.sql(f"SELECT id, cluster FROM {view}").fetchall() == list(enumerate(labels))
