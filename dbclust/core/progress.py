"""A progress bar for terminals and notebooks, which appears once a call has taken a while."""

import sys
import time
from datetime import timedelta
from typing import TextIO

_QUIET_SECONDS = 1.0
_REDRAW_SECONDS = 0.2
_BAR_WIDTH = 24
_LINE_WIDTH = 72


def _screen() -> TextIO | None:
    if type(sys.stdout).__module__.startswith(("ipykernel", "marimo")):
        return sys.stdout
    return sys.stderr if sys.stderr is not None and sys.stderr.isatty() else None


class Progress:
    def __init__(self) -> None:
        self._screen = _screen()
        self._stage = ""
        self._stage_start = time.monotonic()
        self._next_draw = self._stage_start + _QUIET_SECONDS
        self._is_drawn = False
        self._done = 0.0
        self._is_iterating = False  # the stage makes an unknown number of passes

    def begin(self, stage: str) -> None:
        self._stage, self._stage_start = stage, time.monotonic()
        self._done, self._is_iterating = 0.0, False
        self.show(0)

    def show(self, done: float) -> None:
        self._is_iterating |= self._done >= 1
        self._done, now = done, time.monotonic()
        if now < self._next_draw:
            return
        self._next_draw, self._is_drawn = now + _REDRAW_SECONDS, True
        if self._is_iterating:
            self._draw(f"dbclust: {self._stage}, {now - self._stage_start:.0f} s so far")
            return
        bar = ("#" * int(done * _BAR_WIDTH)).ljust(_BAR_WIDTH, ".")
        line = f"dbclust: {self._stage} [{bar}] {done:.0%}"
        if done:
            left = (now - self._stage_start) * (1 - done) / done
            line += f", {timedelta(seconds=round(left))} left"
        self._draw(line)

    def clear(self) -> None:
        if self._is_drawn:
            self._draw("")

    def _draw(self, line: str) -> None:
        if self._screen:
            print(line.ljust(_LINE_WIDTH), end="\r", file=self._screen, flush=True)
