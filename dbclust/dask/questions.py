"""Asking each partition the pipeline's SQL, and merging the answers on the workers."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from operator import getitem

import numpy as np
import pyarrow as pa
from distributed import Future

from ..core.executor import Connection, Executor
from ..core.session import Session
from ..core.work import Work, ranges
from ..features.merging import merge_sql
from .database import worker_database
from .partitions import Partition
from .tasks import Shared, Tasks

_ANSWERS_PER_MERGE = 8
_MIN_GROUPS_PER_BUCKET = 200_000
_MAX_GROUPS_PER_BUCKET = 8_000_000


def ask(partition: Partition, query: str, frames: Shared[dict[str, object]]) -> pa.Table:
    with partition.opened() as con:
        for name, frame in frames.value.items():
            con.register(name, frame)
        return Executor(con).arrow(query)


def combine(query: str, *answers: pa.Table) -> pa.Table:
    with worker_database() as con:
        con.register("answers", pa.concat_tables(answers))
        return Executor(con).arrow(query)


def split(groups: pa.Table, key: str, count: int) -> list[pa.Table]:
    # Salted, so that a bucket's keys do not crowd one end of DuckDB's own hash tables.
    query = f"SELECT (hash({key}, 'bucket') % {count})::INTEGER FROM answers"
    buckets = combine(query, groups).column(0).to_numpy()
    edges = np.cumsum(np.bincount(buckets, minlength=count))[:-1]
    groups = groups.combine_chunks()
    return [groups.take(rows) for rows in np.split(np.argsort(buckets, kind="stable"), edges)]


class ClusterSession(Session):
    """Its own connection sees only merged answers."""

    def __init__(
        self, con: Connection, work: Work, tasks: Tasks, partitions: list[Partition]
    ) -> None:
        super().__init__(con, work)
        self.tasks = tasks
        self.partitions = partitions
        self._frames: dict[str, object] = {}

    def count(self, rows: str) -> int:
        if rows not in self._counts:
            sql = self.by_parts(f"SELECT count(*) AS size FROM {rows}", merge_sql(total="size"))
            self._counts[rows] = self.rows(sql)[0][0]
        return self._counts[rows]

    @contextmanager
    def registered(self, frame: object) -> Iterator[str]:
        """The workers see the frame too."""
        with super().registered(frame) as name:
            self._frames[name] = frame
            try:
                yield name
            finally:
                del self._frames[name]

    def by_parts(self, query: str, merge: str) -> str:
        return self._merged(self._ask_all(query), merge)

    def by_groups(
        self, groups: str, regroup: str, key: str, summary: Callable[[str], str], merge: str
    ) -> str:
        query = summary(f"(FROM answers {regroup})")
        summaries = [
            self.tasks.submit(combine, query, *bucket)
            for bucket in self._buckets(self._ask_all(groups), key)
        ]
        return self._merged(summaries, merge)

    def _ask_all(self, query: str) -> list[Future[pa.Table]]:
        frames = self.tasks.share(self._frames)
        return [self.tasks.submit(ask, each, query, frames) for each in self.partitions]

    def _buckets(self, answers: list[Future[pa.Table]], key: str) -> list[list[Future[pa.Table]]]:
        """Bring the groups of one key together, in buckets that each fit on a worker."""
        submit = self.tasks.submit
        size = sum(self.tasks.gather([submit(len, answer) for answer in answers]))
        busy = min(size // _MIN_GROUPS_PER_BUCKET, self.tasks.threads)
        count = max(busy, -(-size // _MAX_GROUPS_PER_BUCKET))
        if count <= 1:
            return [answers]
        pieces = [submit(split, answer, key, count) for answer in answers]
        return [[submit(getitem, each, bucket) for each in pieces] for bucket in range(count)]

    def _merged(self, answers: list[Future[pa.Table]], merge: str) -> str:
        while len(answers) > _ANSWERS_PER_MERGE:
            answers = [
                self.tasks.submit(combine, f"FROM answers {merge}", *answers[start:stop])
                for start, stop in ranges(len(answers), _ANSWERS_PER_MERGE)
            ]
        gathered = pa.concat_tables(self.tasks.gather(answers))
        return f"FROM {self.cleanups.enter_context(super().registered(gathered))} {merge}"
