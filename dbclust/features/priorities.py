"""Choosing the distinct rows of highest priority, without grouping all the rows of a large table.

A row's priority is its weight over u, a uniform number from its hash. If no row weighed more than
a cap, only rows with a small u could be chosen, and the rest could be dropped before any GROUP BY.
So a first scan sums the weights in buckets of the hash. Their spread shows the usual weight, and a
bucket that stands out holds a heavy row and gets a higher cap. Caps depend on no order of rows,
and a capped row that is chosen stands for more rows, so the sample stays unbiased.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ..core.query import template
from ..core.rows import Array
from ..core.session import Session
from .merging import merge_sql

_BUCKETS = 2048  # few enough for DuckDB's perfect hash aggregate
_BUCKET = f"(row_hash & {_BUCKETS - 1})::SMALLINT"
_MERGE_HASHES = merge_sql("row_hash", least="row_key", total="copies ticks")
_ONE_SCAN_ROWS = 500_000  # grouping so few costs less than hashing them twice
_MIN_ROWS_PER_BUCKET = 100  # with fewer, the sums are not normal, and there is little to save
_CAP = 4.0  # times the usual weight
_CHANCE_EXCESS = 2.0  # standard deviations of a bucket's sum
_DEVIATION_PER_MAD = 1.4826  # of a normal distribution
_SAFETY = 0.9  # a guessed threshold is lowered by this, so that a second try is rare
_RETRY = 1 / 8
_NO_CAP = "'inf'::DOUBLE"


@dataclass(frozen=True)
class HashedRows:
    """SQL for a source's rows, and for each one's hash and weight."""

    session: Session
    rows: str
    row_hash: str
    ticks: str
    seed: int

    def highest(self, size: int, exact_limit: int) -> pa.Table:
        """All distinct rows up to `exact_limit`; else more than that, and the top `size + 1` first.

        The columns are those of sql/row_hashes.sql, and beyond the limit those of sql/sample.sql.
        """
        session, first = self.session, f"ORDER BY priority DESC, row_hash LIMIT {exact_limit + 1}"
        if session.count(self.rows) <= _ONE_SCAN_ROWS:
            hashes = self._distinct("true", lambda hashes: f"FROM {hashes}", "SELECT *")
            if len(hashes) <= exact_limit:
                return hashes
            with session.registered(hashes) as name:
                caps = _caps(_bucket_sums(session, _sums_sql(name)))
                return session.arrow(f"{self.prioritised(name, _cap_sql(caps))} {first}")
        hashed = f"(SELECT {self.row_hash} AS row_hash, {self.ticks} AS ticks FROM {self.rows})"
        merge = merge_sql("bucket", total="ticks")
        sums = _bucket_sums(session, session.by_parts(_sums_sql(hashed), merge))
        caps = _caps(sums)
        cap = _cap_sql(caps)
        threshold = float(_SAFETY * np.median(sums) * _BUCKETS / (size + 1))
        while True:
            is_filtered = caps.min() < threshold
            reach = f"{cap} / {self._uniform} >= {threshold!r}::DOUBLE" if is_filtered else "true"
            top = self._distinct(
                reach, lambda each: f"{self.prioritised(each, cap)} {first}", first
            )
            is_enough = len(top) > exact_limit and top["priority"][size].as_py() >= threshold
            if is_enough or not is_filtered:
                return top
            threshold *= _RETRY

    def prioritised(self, hashes: str, cap: str = _NO_CAP) -> str:
        return template("sample", hashes=hashes, cap=cap, uniform=self._uniform)

    @property
    def _uniform(self) -> str:
        return f"(((hash(row_hash, {self.seed}::UBIGINT) >> 11)::BIGINT + 1) / {2**53}::DOUBLE)"

    def _distinct(self, condition: str, summary: Callable[[str], str], merge: str) -> pa.Table:
        hashes = template(
            "row_hashes",
            row_hash=self.row_hash,
            ticks=self.ticks,
            rows=self.rows,
            condition=condition,
        )
        sql = self.session.by_groups(hashes, _MERGE_HASHES, "row_hash", summary, merge)
        return self.session.arrow(sql)


def _sums_sql(hashes: str) -> str:
    return f"SELECT {_BUCKET} AS bucket, sum(ticks)::BIGINT AS ticks FROM {hashes} GROUP BY ALL"


def _bucket_sums(session: Session, sql: str) -> Array:
    buckets, ticks = session.columns(sql)
    return np.bincount(buckets.to_numpy(), ticks.to_numpy(), _BUCKETS)


def _caps(sums: Array) -> Array:
    """A bucket's sum is compound Poisson: its variance over its mean is a row's usual weight."""
    middle = np.median(sums)
    deviation = _DEVIATION_PER_MAD * np.median(abs(sums - middle))
    if not 0 < _MIN_ROWS_PER_BUCKET * deviation**2 < middle**2:
        return np.full(_BUCKETS, np.inf)
    excess = np.maximum(sums - middle - _CHANCE_EXCESS * deviation, 0)
    return np.asarray(_CAP * deviation**2 / middle + excess)


def _cap_sql(caps: Array) -> str:
    return _NO_CAP if np.isinf(caps[0]) else f"('{caps.tolist()}'::DOUBLE[])[{_BUCKET} + 1]"
