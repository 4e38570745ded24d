"""DuckDB reads values by the very SQL that the fit used."""

from collections.abc import Callable, Mapping, Sequence

from ...core.query import literals
from ...features.readings import TRAILING_ZEROS, Reading, folded_sql, number_sql, text_sql
from ...source.relation import Column
from .dialect import MAX_CASE, ListDialect, case
from .layouts import CHOICE, PREFIX, Statement, chained, subquery

_ITEM = f"{PREFIX}item"
_MAX_SCANNED = 40  # texts; with more, hashing beats a scan of the list


def _column(sql: str, family: str) -> Column:
    return Column("", family.upper(), family, sql)


class DuckDB(ListDialect):
    name = "duckdb"

    def statement(self, statement: Statement) -> str:
        # A filter on the label stops at an unnest. Pushed through the steps, it would hold a copy
        # of each column's expression for every use of that column.
        *steps, last = statement.steps
        fenced = last._replace(columns={CHOICE: f"unnest([{last.columns[CHOICE]}])"})
        return chained(statement._replace(steps=[*steps, fenced]), hides_old_labels=True)

    def typed_value(self, reading: Reading, column: str, may_be_truth: bool) -> str:
        family = "hugeint" if reading.origin else "double"
        return number_sql(reading, _column(column, family if reading.kind == "number" else "date"))

    def parsed_value(self, reading: Reading, column: str) -> str:
        return number_sql(reading, _column(column, "varchar"))

    def is_text(self, column: str) -> str:
        return f"regexp_matches(typeof({column}), '^(VARCHAR|ENUM)')"

    def text(self, column: str) -> str:
        return text_sql(_column(column, "varchar"))

    def folded(self, text: str) -> str:
        return folded_sql(text)

    def without_trailing_zeros(self, key: str) -> str:
        return rf"regexp_replace({key}, '{TRAILING_ZEROS}', '\1\2')"

    def lookup(self, text: str, numbers: Mapping[str, int]) -> str:
        # A CASE would work out an expression again for each branch.
        if not numbers or (text.isidentifier() and len(numbers) <= MAX_CASE):
            return super().lookup(text, numbers)
        place = f"list_position([{literals(numbers)}], {text})"
        if len(numbers) > _MAX_SCANNED and not any("\0" in each for each in numbers):
            place = f"enum_code(try_cast({text} AS ENUM({literals(numbers)})))::BIGINT + 1"
        return f"{_list(list(map(str, numbers.values())), 'INTEGER')}[{place}]"

    def pick(self, index: str, items: Sequence[str], is_text: bool = False) -> str:
        return f"[{', '.join(items)}][{index}]" if is_text else f"{self.array(items)}[{index}]"

    def first(self, column: str, rows: str, order: str) -> str:
        return subquery(f"SELECT arg_min({column}, ({order})) FROM {rows}")  # a sort is far slower

    def array(self, numbers: Sequence[str]) -> str:
        return _list(numbers, "DOUBLE")

    def vector(self, column: str, length: int) -> str:
        items = f"CAST({column} AS DOUBLE[])"
        is_whole = f"len({items}) = {length} AND list_aggregate({items}, 'count') = {length}"
        is_finite = f"isfinite(list_aggregate({items}, 'sum'))"
        # A copy: a CASE leaves NULLs between its lists, which list_inner_product refuses.
        whole = case([(f"{is_whole} AND {is_finite}", items)])
        return f"list_select({whole}, range(1, {length + 1}))"

    def dot(self, first: str, second: str) -> str:
        return f"list_inner_product({first}, {second})"

    def distinct(self, texts: str, cell: Callable[[str], str]) -> str:
        return f"list_distinct(list_transform({texts}, lambda {_ITEM}: {cell(_ITEM)}))"

    def sum_picked(self, indices: str, numbers: Sequence[str]) -> str:
        added = f"list_aggregate(list_select({self.array(numbers)}, {indices}), 'sum')"
        return f"CASE WHEN len({indices}) = 0 THEN 0 ELSE {added} END"


def _list(numbers: Sequence[str], kind: str) -> str:
    """A long one is cast from a text, which is far quicker to parse and bind."""
    items = f"[{', '.join(numbers)}]"
    return items if len(numbers) <= _MAX_SCANNED else f"CAST('{items}' AS {kind}[])"
