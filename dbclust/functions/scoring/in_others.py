"""The other dialects of sqlglot, translated from plain SQL. None is tested on its own engine."""

from ...core.errors import DbclustError, alternatives
from ...core.optional import require
from ...features.readings import Reading
from .dialect import LARGEST_DOUBLE, Dialect
from .layouts import LATERAL, Statement, chained, lateral

# They can leave columns out of a star, and have no general lateral join.
_CHAINED = {"bigquery", "clickhouse", "databricks", "redshift", "snowflake", "spark", "starrocks"}
_APPLYING = {"fabric", "oracle", "tsql"}  # their lateral join is CROSS APPLY
_EPOCH = "TIMESTAMP '1970-01-01 00:00:00'"


class Translated(Dialect):
    has_numbers_for_truths = True  # some of them

    def __init__(self, name: str, tested: list[str]) -> None:
        self.name = name
        self._sqlglot = require("sqlglot", "sql", f"The dialect {name!r}")
        known = {*tested, *(each.value for each in self._sqlglot.Dialects if each.value)}
        if name not in known:
            choices = [*tested, *sorted(known - set(tested))]
            raise DbclustError(f"There is no dialect {name!r}. {alternatives(name, choices)}")

    def statement(self, statement: Statement) -> str:
        join = "CROSS APPLY" if self.name in _APPLYING else LATERAL
        sql = chained(statement, False) if self.name in _CHAINED else lateral(statement, "", join)
        errors = self._sqlglot.errors
        try:
            [translated] = self._sqlglot.transpile(
                sql, "duckdb", self.name, pretty=True, unsupported_level=errors.ErrorLevel.RAISE
            )
        except errors.SqlglotError as error:
            raise DbclustError(
                f"sqlglot cannot write this model in the dialect {self.name!r} "
                f"({str(error).splitlines()[0]}). Use another dialect."
            ) from None
        return str(translated)

    def typed_value(self, reading: Reading, column: str, may_be_truth: bool) -> str:
        if reading.kind == "interval":
            self.refuse(reading.name, "intervals")
        if reading.kind == "time":
            units = {"hour": 3600, "minute": 60, "second": 1}
            return self.double(
                " + ".join(f"{units[at]} * extract({at} FROM {column})" for at in units)
            )
        if reading.kind != "number":
            return self.double(self._seconds(f"CAST({column} AS TIMESTAMP)"))
        value = self.double(f"{column} - ({reading.origin})" if reading.origin else column)
        return f"CASE WHEN abs({value}) <= {LARGEST_DOUBLE} THEN {value} END"

    def _seconds(self, moment: str) -> str:
        dialects = self._sqlglot.Dialect
        if issubclass(dialects[self.name], dialects["mysql"]):
            # date_diff would become DATEDIFF, which counts days. This is sqlglot's own order.
            return f"timestampdiff({moment}, {_EPOCH}, SECOND)"
        return f"date_diff('second', {_EPOCH}, {moment})"
