"""What the speed benchmark times: tables, and who works on each.

A contender is a peer's name, or a statement on table `t`. The first is the yardstick of its case.
"""

from typing import NamedTuple

from . import tables


class Case(NamedTuple):
    load: object  # given a connection and the folder of public tables, creates `t`
    contenders: tuple
    k: int = 5  # for the peers
    repeats: int = 3
    setup: str = ""  # run once before a statement that reads labels or a model
    in_file: bool = False
    needs_data: bool = False


def generated(load, *arguments, **shape):
    return lambda con, folder: load(con, *arguments, **shape)


def public(name):
    return lambda con, folder: tables.load_public(con, folder, name)


def default(method, more=""):
    return f"CALL {method}('t'{more})"


LITERAL = default("dpcm", ", robust := false")
DEFAULTS = default("dpcm"), default("autocluster")
FIT = "CALL dpcm('t', model := 'm')"
EXPLAINING = tuple(
    f"SELECT max(COLUMNS(*)) FROM cluster_{name}('t')"
    for name in ("profile", "rules", "tree", "reasons", "quality")
)
PREDICTING = tuple(
    f"SELECT max(COLUMNS(*)) FROM cluster_{name}('m', 't')" for name in ("predict", "drift")
)
EXACT = ("blocked NumPy", LITERAL, default("dpcm"))

CASES = {
    "small": Case(
        generated(tables.load_mixed, 1_000),
        (LITERAL, default("dpcm"), "dbclust.dpcm", "FROM dpcm_labels('t')"),
        repeats=20,
    ),
    "numbers-10m": Case(
        generated(tables.load_blobs, 10_000_000, 8),
        ("FAISS", default("kmeans", ", k := 10"), *DEFAULTS),
        k=10,
    ),
    "text-200k": Case(
        generated(tables.load_repeated_text, 200_000),
        ("FAISS", default("kmeans", ", k := 5"), *DEFAULTS, default("enclus"), default("cbe")),
    ),
    "explain-200k": Case(
        generated(tables.load_repeated_text, 200_000),
        (default("dpcm"), *EXPLAINING, *PREDICTING, "FROM cluster_sweep('t')"),
        setup=FIT,
    ),
    "plane-1m": Case(
        generated(tables.load_blobs, 1_000_000, 2), ("Lumbermark", default("dpcm")), k=10
    ),
    "mixed-32k": Case(generated(tables.load_mixed, 32_561), EXACT),
    "adult": Case(public("adult"), EXACT, needs_data=True),
    "bank": Case(public("bank"), EXACT, needs_data=True),
    "wide-50k": Case(generated(tables.load_blobs, 50_000, 384), EXACT, repeats=1),
    "mixed-5m": Case(
        generated(tables.load_mixed, 5_000_000),
        ("FAISS", default("kmeans", ", k := 5"), *DEFAULTS, "FROM dpcm_labels('t')", LITERAL),
        repeats=1,
    ),
    **{
        f"file-{millions}m": Case(
            generated(tables.load_mixed, millions * 1_000_000),
            DEFAULTS[:1],
            repeats=1,
            in_file=True,
        )
        for millions in (5, 50)
    },
    "fuzzy-20k": Case(
        generated(tables.load_mixed, 20_000),
        tuple(default("fuzzy_cmeans", f", k := {k}") for k in (100, 1_000)),
        repeats=1,
    ),
    **{
        f"groups-{count}": Case(
            generated(tables.load_groups, count, 500),
            tuple(
                default(method, f", group_by := ['store']{k}")
                for method, k in (("kmeans", ", k := 3"), ("dpcm", ", k := 3"), ("dpcm", ""))
            ),
            repeats=1,
        )
        for count in (100, 1_000)
    },
    **{
        f"{name}-{thousands}k": Case(generated(load, thousands * 1_000), DEFAULTS, repeats=1)
        for name, load in (("vectors", tables.load_vectors), ("tags", tables.load_tags))
        for thousands in (100, 1_000)
    },
}
