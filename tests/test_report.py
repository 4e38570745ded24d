"""The report: what it says, that every form says the same, and how a browser lays it out."""

import html
import re
import shutil
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from samples import create, segments

import dbclust
from dbclust import DbclustError
from dbclust.cli import main

LONG = "顧客の年間購入金額" * 3 + "_" + "w" * 60
MARKUP = '<script>alert(1)</script> {{ 7 * 7 }} &amp; "it\'s" $x$'


def with_outcomes(rows=600):
    columns, segment = segments(rows)
    return columns | {
        "churn": np.where(segment == 1, np.arange(rows) % 2 == 0, np.arange(rows) % 25 == 0),
        "revenue": np.array([10.0, 100.0, 20.0])[segment],
    }


def page_of(con, folder, source="t", **options):
    path = folder / "report.html"
    dbclust.cluster_report(con, source, path, overwrite=True, **options)
    return path.read_text("utf-8")


def text_of(markup):
    body = re.sub(r"<(style|time)>.*?</\1>|</?bdi>", "", markup, flags=re.S)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


def parts(page, tag, kind):
    return [text_of(each) for each in re.findall(rf'<{tag} class="{kind}.*?</{tag}>', page, re.S)]


def verdict_on(columns, k):
    return parts(dbclust.kprototypes(None, pa.table(columns), k).report(), "section", "verdict")[0]


def test_the_page_gives_each_segment_its_name_outcomes_direction_and_rule(con, tmp_path):
    create(con, "t", with_outcomes())
    con.execute("CALL kprototypes('t', k := 3, exclude := ['churn', 'revenue'], model := 'm')")
    con.execute("CALL cluster_name('m', MAP {1: 'big spenders'})")
    path = str(tmp_path / "r.html")
    call = f"cluster_report('t', '{path}', outcomes := ['churn', 'revenue'], title := 'Q3')"
    assert con.execute(f"CALL {call}").fetchall() == [(path,)]
    page = Path(path).read_text("utf-8")
    assert [text_of(each) for each in re.findall(r"<h[12].*?</h[12]>", page)] == [
        "Q3",
        "These 3 segments are real and stable",
        "Sizes and outcomes",
        "What sets each segment apart",
        "Side by side",
        "Map",
        "How it was made",
    ]
    [(rows, churn, spend, revenue)] = con.execute(
        "SELECT count(*), avg(churn::INT), median(spend), "
        "sum(revenue) / (SELECT sum(revenue) FROM t) FROM t WHERE cluster = 1"
    ).fetchall()
    cards = parts(page, "article", "card")
    assert cards[1].startswith(f"1 big spenders {rows} rows")
    for said in (f"churn rate ▲ {churn:.0%}", f"{revenue:.0%} of the total", "Picks exactly"):
        assert said in cards[1]
    assert f"▲ spend higher: median {spend:.4g}" in cards[1]
    assert "▼ spend lower: median" in cards[0]
    assert re.search(
        rf"churn is highest in segment 1 \(.big spenders.: {churn:.0%}\)", text_of(page)
    )
    assert not re.search(r"<script|<link|<img|src=|url\(|href=\"[^#]", page)


@pytest.mark.parametrize(
    "options", [{}, {"row_weight": "weight"}, {"group_by": ["shop"]}], ids=lambda each: str(*each)
)
def test_sql_python_and_the_command_line_give_the_same_page(tmp_path, options):
    columns = with_outcomes(300) | {"weight": np.arange(300) % 3, "shop": np.arange(300) % 2}
    columns["age"] = np.where(np.arange(300) % 17 == 0, np.nan, columns["age"].round())
    columns["spend"] = columns["spend"].round(-2)  # so that rows repeat
    database, written = str(tmp_path / "shop.duckdb"), tmp_path / "cli.html"
    options = options | {"columns": ["age", "spend", "plan"]}
    with dbclust.connect(database) as con:
        create(con, "t", columns)
        result = dbclust.kprototypes(con, "t", 3, model="m", **options)
        from_table = page_of(con, tmp_path, outcomes=["churn"])
        from_result = result.report(outcomes=["churn"], rows=con.table("t"))
    flags = [
        f"--{name.replace('_', '-')}={value if isinstance(value, str) else ','.join(value)}"
        for name, value in options.items()
    ]
    command = ["run", database, "--table=t", "--method=kprototypes", "--k=3", "--outcomes=churn"]
    assert main([*command, *flags, f"--report={written}"]) == 0
    first, *others = (
        re.sub("<time>.*", "", each)
        for each in (from_table, from_result, written.read_text("utf-8"))
    )
    for other in others:
        assert other.splitlines() == first.splitlines()


@pytest.mark.parametrize("shape", ["uniform", "normal", "categories", "wide", "ratings"])
def test_slices_of_one_population_are_not_called_real(shape):
    random = np.random.default_rng(1)
    draw = random.random if shape == "uniform" else random.standard_normal
    columns = {f"x{at}": draw(1500) for at in range(60 if shape == "wide" else 2)}
    if shape == "ratings":
        columns = {name: random.integers(1, 6, 1500) for name in "xy"}
    if shape == "categories":
        columns |= {name: random.choice(list("pqr"), 1500) for name in "ab"}
    assert verdict_on(columns, 12 if shape == "wide" else 4).startswith(
        "No natural segments were found"
    )


def test_real_segments_that_are_cut_in_pieces_are_flagged():
    verdict = verdict_on(segments(900)[0], 9)
    assert verdict.startswith("Only some borders between these 9 segments are real")
    assert "about 3 kinds" in verdict


def test_a_lacking_level_and_a_shared_median_are_told_as_they_are(con, tmp_path):
    random, is_odd = np.random.default_rng(0), np.arange(1000) < 150
    columns = {
        "company": np.where(is_odd & (np.arange(1000) % 8 > 0), random.integers(40, size=1000), -1),
        "year": np.where(~is_odd & (random.random(1000) < 0.45), 2016, 2017),
        "cluster": is_odd.astype(np.int32),
    }
    columns["company"] = np.where(columns["company"] < 0, "nobody", columns["company"].astype(str))
    create(con, "t", columns)
    page = page_of(con, tmp_path, categorical=["company"], numerical=["year"])
    card = parts(page, "article", "card")[1]
    assert "▼ company rarely nobody: 13% (overall 87%)" in card
    assert "2017 (overall 2017)" not in card
    assert re.search(r"year mean ▼ 2016\.\d+ ▲ 2017\.0", parts(page, "table", "comparison")[0])
    assert "stability is unknown" in parts(page, "section", "verdict")[0]


def test_weights_count_in_shares_but_not_in_rows(con, tmp_path):
    create(con, "t", {"x": [0, 1, 2, 50, 51, 53], "w": [0.5, 0.5, 1, 2, 3, 3]})
    con.execute("CALL kmeans('t', k := 2, row_weight := 'w')")
    sizes = parts(page_of(con, tmp_path), "table", "sizes")[0]
    assert re.search(r"Weighted share .* 3 80% .* 3 20% All 6 100%", sizes)


def test_every_group_is_listed_and_the_largest_follow_in_full(con, tmp_path):
    shop = np.repeat([*(f"shop {at}" for at in range(10)), None], np.arange(30, 41))
    create(con, "t", segments(len(shop))[0] | {"shop": shop})
    con.execute("CALL kprototypes('t', k := 2, group_by := ['shop'])")
    page = page_of(con, tmp_path)
    assert "shop: shop 0 30 2 segments" in parts(page, "table", "sizes")[0]
    assert parts(page, "h2", "group")[:2] == ["shop: missing", "shop: shop 9"]
    assert len(parts(page, "article", "card")) == 2 * len(parts(page, "h2", "group"))


def test_every_kind_of_column_is_described(con, tmp_path):
    random, side = np.random.default_rng(0), np.arange(200) % 2
    columns = {
        "hour": (np.array([23, 12])[side] + random.normal(0, 1, 200)) % 24,
        "size": np.array(["S", "L"])[side],
        "lat": np.array([10, -30])[side] + random.normal(0, 1, 200),
        "lon": np.array([170, 20])[side] + random.normal(0, 1, 200),
        "tags": [[["jazz", "rock"][each], f"tag {random.integers(5)}"] for each in side],
        "embedding": list(np.eye(8)[side] + random.normal(0, 0.05, (200, 8))),
    }
    roles = {"cyclic": {"hour": 24}, "ordinal": {"size": ["S", "M", "L"]}, "geo": ["lat", "lon"]}
    result = dbclust.kmeans(None, pa.table(columns), 2, **roles)
    compared = parts(result.report(), "table", "comparison")[0]
    for said in ("hour centre", "size median", "lat, lon centre", "tags = jazz"):
        assert said in compared
    assert result.plot().axes


@pytest.mark.parametrize(
    ("columns", "k"),
    [
        ({"x": [1.0, 2.0, 3.0]}, 1),
        ({"x": ["a", "b", "a"]}, 2),
        ({"x": [[1.0, 0.0], [0.0, 1.0], [0.1, 1.0]]}, 2),
        ({"x": np.arange(150.0) ** 2}, 50),
    ],
    ids=["one segment", "one category", "one vector", "fifty segments"],
)
def test_extreme_fits_list_every_segment(columns, k):
    result = dbclust.kprototypes(None, pa.table(columns), k, columns=["x"])
    assert result.report().count('<td class="bar"><i') == k
    assert result.plot().axes


def test_a_file_is_replaced_only_when_asked_and_never_left_half_written(con, customers, tmp_path):
    result, path = dbclust.kmeans(con, "customers", 3, exclude=["plan"]), tmp_path / "r.html"
    path.write_text("mine")
    with pytest.raises(DbclustError, match="already exists"):
        dbclust.cluster_report(con, "customers", path)
    with pytest.raises(DbclustError, match="already exists"):
        result.report(path)
    with pytest.raises(DbclustError, match="chrun"):
        dbclust.cluster_report(con, "customers", path, overwrite=True, outcomes=["chrun"])
    con.execute("SET enable_external_access = false")
    with pytest.raises(duckdb.PermissionException):
        dbclust.cluster_report(con, "customers", path, overwrite=True)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["mine"]
    assert result.report(path, overwrite=True) == path.read_text("utf-8")


def test_a_result_needs_the_right_rows_for_outcomes():
    rows = pa.table(with_outcomes(90))
    result = dbclust.kmeans(None, rows, 3, columns=["age", "spend"])
    with pytest.raises(DbclustError, match="rows="):
        result.report(outcomes=["churn"])
    with pytest.raises(DbclustError, match="holds 10 rows, but the source held 90"):
        result.report(outcomes=["churn"], rows=rows[:10])


def test_in_a_browser_nothing_is_fetched_run_or_cut_off(con, tmp_path):
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on the path")
    playwright = pytest.importorskip("playwright.sync_api")
    columns = with_outcomes()
    columns[LONG], columns[MARKUP] = columns.pop("spend"), np.char.add(columns.pop("plan"), MARKUP)
    create(con, "t", columns)
    dbclust.kprototypes(con, "t", 15, model="m")
    dbclust.cluster_name(con, "m", {0: MARKUP, 1: LONG, 2: "العملاء الأوفياء"})
    page_of(con, tmp_path, title=MARKUP, outcomes=["churn", LONG])
    overflowing = """[...document.querySelectorAll('html, body :not(.scroll, .plane, svg *)')]
        .filter(each => each.clientWidth && each.scrollWidth > each.clientWidth + 1)
        .map(each => each.outerHTML.slice(0, 100))"""
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        tab, requests = browser.new_page(), []
        tab.on("request", lambda request: requests.append(request.url))
        tab.goto((tmp_path / "report.html").as_uri())
        assert requests == [tab.url]
        assert tab.title() == tab.inner_text("h1") == MARKUP
        assert tab.locator("script").count() == 0
        names = tab.locator(".card h3 bdi").all_inner_texts()
        assert (len(names), names[:2]) == (15, [MARKUP, LONG])
        assert tab.locator(".comparison .badge").all_inner_texts() == list(map(str, range(15)))
        for medium, width in (("screen", 1280), ("screen", 360), ("print", 690)):
            tab.emulate_media(media=medium)
            tab.set_viewport_size({"width": width, "height": 800})
            assert tab.evaluate(overflowing) == [], (medium, width)
        browser.close()
