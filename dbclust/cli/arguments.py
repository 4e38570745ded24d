"""The commands' arguments. A method's flags come from its declaration."""

import argparse
import csv
import re
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from ..core.errors import DbclustError
from ..core.options import LABEL_COLUMN, OUTCOMES, OVERWRITE, SOURCE_OPTIONS, WITH_ROWS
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
from ..functions.report.registry import TITLE
from ..functions.scoring.options import DIALECT, KEEP, TABLE
from ..methods import METHODS

METHOD_OPTIONS = {option.name: option for method in METHODS.values() for option in method.options}
_BETWEEN_LEVELS = re.compile(r"(?<=[^<])<")  # so that `<18<18-65` begins with the level <18

_EXAMPLES = {
    "run": """\
  dbclust run customers.csv --exclude notes,signup --out labelled.csv
  dbclust run customers.csv --exclude churn --outcomes churn --report report.html
  dbclust run shop.duckdb --table customers --method autocluster --model segments
  dbclust run customers.parquet --k 4 --save-model segments.dbclust
  dbclust run shops.xlsx --sheet Data --group-by region --ordinal 'size=S<M<L' --geo lat,lon
""",
    "predict": """\
  dbclust predict segments.dbclust new.csv --out scored.csv
  dbclust predict segments new.csv --database shop.duckdb
""",
    "compile": """\
  dbclust compile segments.dbclust customers --dialect postgres > segments.sql
  dbclust compile segments customers --database shop.duckdb
""",
    "sql": """\
  dbclust sql shop.duckdb "CALL dpcm('customers'); FROM cluster_rules('customers')"
""",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise DbclustError(f"{message}. See `{self.prog} --help`.")


class _Gather(argparse.Action):
    """A flag for several columns may be repeated."""

    def __call__(
        self, parser: Any, namespace: argparse.Namespace, values: Any, flag: str | None = None
    ) -> None:
        earlier = getattr(namespace, self.dest) or type(values)()
        gathered = earlier | values if isinstance(values, dict) else earlier + values
        setattr(namespace, self.dest, gathered)


def _names(text: str) -> list[str]:
    """As a line of CSV, so that quotes keep a comma in a name."""
    return [name.strip() for name in next(csv.reader([text], skipinitialspace=True))]


def _numbers(text: str) -> dict[str, float]:
    pairs = (each.rsplit("=", 1) for each in _names(text))
    return {name.strip(): float(number) for name, number in pairs}


def _orders(text: str) -> dict[str, list[str]]:
    pairs = (each.split("=", 1) for each in _names(text))
    return {
        name.strip(): [each.strip() for each in _BETWEEN_LEVELS.split(levels)]
        for name, levels in pairs
    }


def _boolean(text: str) -> bool:
    return bool(("false", "true").index(text.lower()))


_READERS: dict[Kind[Any], tuple[Callable[[str], Any], str]] = {
    INTEGER: (int, "N"),
    NUMBER: (float, "X"),
    TEXT: (str, "TEXT"),
    NAMES: (_names, "A,B"),
    WEIGHTS: (_numbers, "A=2,B=0.5"),
    PERIODS: (_numbers, "A=24"),
    ORDERS: (_orders, "'A=S<M<L'"),
    BOOLEAN: (_boolean, "true|false"),
}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _add_option(parser: argparse.ArgumentParser, option: Option[Any], note: str = "") -> None:
    read, shown = _READERS[option.kind]

    def checked(text: str) -> Any:
        try:
            return read(text)
        except (ValueError, csv.Error):
            expected = {"N": "a whole number", "X": "a number"}.get(shown, f"the form {shown}")
            raise argparse.ArgumentTypeError(f"expected {expected}, not {text!r}") from None

    how: dict[str, Any] = {"type": checked, "metavar": "|".join(option.choices) or shown}
    if option.kind in (NAMES, WEIGHTS, PERIODS, ORDERS):
        how["action"] = _Gather
    elif option.kind is BOOLEAN:
        how = (
            how | {"nargs": "?", "const": True}
            if option.default
            else {"action": "store_const", "const": True}
        )
    parser.add_argument(flag(option.name), help=(option.help + note).replace("%", "%%"), **how)


def _add_options(
    parser: argparse.ArgumentParser, options: list[Option[Any]], note: str = ""
) -> None:
    for option in options:
        _add_option(parser, option, note)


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
    compiler = command("compile", "Print a SELECT that labels a table and needs no dbclust.")
    for each in (predict, compiler):
        each.add_argument("model", help="A model file, or the name of a stored model.")
        each.add_argument("--database", help="The DuckDB file that stores the model.")
    compiler.add_argument("table", help=TABLE.help)
    _add_options(compiler, [DIALECT, WITH_ROWS, LABEL_COLUMN, KEEP])
    for each in (run, predict):
        each.add_argument("input", help="A CSV, Excel, JSON or Parquet file, or a DuckDB file.")
        each.add_argument("--table", help="The table of a DuckDB file.")
        each.add_argument("--out", help="Write the labelled rows to this CSV or Parquet file.")
        each.add_argument("--overwrite", action="store_true", help="Replace a file or column.")
    _add_options(predict, [*SOURCE_OPTIONS, LABEL_COLUMN])
    run.add_argument("--method", choices=METHODS, default="dpcm")
    run.add_argument("--report", help="Write a self-contained HTML page.")
    _add_options(run, [OUTCOMES, TITLE], " For --report.")
    run.add_argument("--save-model", help="Write the model to a file, for `dbclust predict`.")
    _add_option(run, WITH_ROWS, " For --save-model.")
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
