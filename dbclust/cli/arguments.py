"""The commands' arguments. A method's flags come from its declaration."""

import argparse
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from ..core.errors import DbclustError
from ..core.options import LABEL_COLUMN, OVERWRITE, SOURCE_OPTIONS
from ..core.settings import (
    BOOLEAN,
    INTEGER,
    NAMES,
    NUMBER,
    ORDERS,
    PERIODS,
    TEXT,
    WEIGHTS,
    Kind,
    Option,
)
from ..core.version import __version__
from ..methods import METHODS

METHOD_OPTIONS = {option.name: option for method in METHODS.values() for option in method.options}

_EXAMPLES = {
    "run": """\
  dbclust run customers.csv --exclude notes,signup --out labelled.csv --report report.html
  dbclust run shop.duckdb --table customers --method autocluster --model segments
  dbclust run customers.parquet --k 4 --save-model segments.dbclust
""",
    "predict": """\
  dbclust predict segments.dbclust new.csv --out scored.csv
  dbclust predict segments new.csv --database shop.duckdb
""",
    "sql": """\
  dbclust sql shop.duckdb "CALL dpcm('customers'); FROM cluster_rules('customers')"
""",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise DbclustError(f"{message}. See `{self.prog} --help`.")


def names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def weights(text: str) -> dict[str, float]:
    return {name: float(weight) for name, weight in (pair.rsplit("=", 1) for pair in names(text))}


def orders(text: str) -> dict[str, list[str]]:
    return {
        name: levels.split("<") for name, levels in (each.split("=", 1) for each in names(text))
    }


def boolean(text: str) -> bool:
    return bool(("false", "true").index(text.lower()))


_READERS: dict[Kind[Any], tuple[Callable[[str], Any], str]] = {
    INTEGER: (int, "N"),
    NUMBER: (float, "X"),
    TEXT: (str, "TEXT"),
    NAMES: (names, "A,B"),
    WEIGHTS: (weights, "A=2,B=0.5"),
    PERIODS: (weights, "A=24"),
    ORDERS: (orders, "A=S<M<L"),
    BOOLEAN: (boolean, "true|false"),
}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _add_option(parser: argparse.ArgumentParser, option: Option[Any], note: str = "") -> None:
    read, shown = _READERS[option.kind]
    how: dict[str, Any] = {"type": read, "metavar": "|".join(option.choices) or shown}
    if option.kind is BOOLEAN:
        how = (
            how | {"nargs": "?", "const": True}
            if option.default
            else {"action": "store_const", "const": True}
        )
    parser.add_argument(flag(option.name), help=(option.help + note).replace("%", "%%"), **how)


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    style: dict[str, Any] = {
        "formatter_class": argparse.RawDescriptionHelpFormatter,
        "allow_abbrev": False,
    }
    parser = _Parser(
        "dbclust",
        description="Clustering for mixed numeric and categorical tables, inside DuckDB.",
        epilog="examples:\n" + "".join(_EXAMPLES.values()),
        **style,
    )
    parser.add_argument("--version", action="version", version=f"dbclust {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        epilog = "examples:\n" + _EXAMPLES[name]
        return commands.add_parser(name, help=summary, description=summary, epilog=epilog, **style)

    run = command("run", "Cluster a file or a table, and print the summary.")
    predict = command("predict", "Label a file or a table with a model.")
    predict.add_argument("model", help="A model file, or the name of a stored model.")
    predict.add_argument("--database", help="The DuckDB file that stores the model.")
    for each in (run, predict):
        each.add_argument("input", help="A CSV, Excel, JSON or Parquet file, or a DuckDB file.")
        each.add_argument("--table", help="The table of a DuckDB file.")
        each.add_argument("--out", help="Write the labelled rows to this CSV or Parquet file.")
        each.add_argument("--overwrite", action="store_true", help="Replace a file or column.")
    for option in (*SOURCE_OPTIONS, LABEL_COLUMN):
        _add_option(predict, option)
    run.add_argument("--method", choices=METHODS, default="dpcm")
    run.add_argument("--report", help="Write a self-contained HTML page.")
    run.add_argument("--save-model", help="Write the model to a file, for `dbclust predict`.")
    for name, option in METHOD_OPTIONS.items():
        takers = [
            each.name for each in METHODS.values() if name in (o.name for o in each.own_options)
        ]
        if name != OVERWRITE.name:
            _add_option(run, option, f" For {', '.join(takers)}." if takers else "")
    sql = command("sql", "Run SQL with dbclust's functions installed.")
    sql.add_argument("database", help="A DuckDB file, or :memory:.")
    sql.add_argument("statements", help="One or more statements.")
    return parser.parse_args(arguments)
