"""Time and memory of one piece of work, in a process of its own."""

import threading
import time

import psutil


class Watch:
    """Peak memory above what the process held at the start, in all and outside DuckDB's buffers."""

    def __init__(self, con):
        self._cursor, self._process = con.cursor(), psutil.Process()
        self._stop = threading.Event()
        self._start = self._peak = self._read()
        self._thread = threading.Thread(target=self._poll)
        self._thread.start()

    def _read(self):
        resident = self._process.memory_info().rss
        [(buffers,)] = self._cursor.execute(
            "SELECT sum(memory_usage_bytes) FROM duckdb_memory()"
        ).fetchall()
        return resident, resident - buffers

    def _poll(self):
        while not self._stop.wait(0.03):
            self._peak = tuple(map(max, self._peak, self._read()))

    def megabytes(self):
        self._stop.set()
        self._thread.join()
        return [
            max(peak - start, 0) / 1e6 for peak, start in zip(self._peak, self._start, strict=True)
        ]


def measure(con, work, reset, repeats):
    """The first run gives the memory; the fastest gives the time."""
    runs = []
    for number in range(repeats):
        reset()
        watch = Watch(con) if number == 0 else None
        wall, cpu = time.perf_counter(), time.process_time()
        outcome = work()
        runs.append((time.perf_counter() - wall, time.process_time() - cpu, number, outcome))
        if watch:
            memory, outside = watch.megabytes()
    wall, cpu, _, outcome = min(runs)
    return {"wall": wall, "cpu": cpu, "memory": memory, "outside": outside}, outcome
