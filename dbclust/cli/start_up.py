"""Cutting the fixed cost of a command, which is most of a small one."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.abc import MetaPathFinder


class _WithoutPandas(MetaPathFinder):
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("The command line does not use pandas.", name=name)


def leave_pandas_unloaded() -> None:
    """Arrow and DuckDB import it if they can, to see whether a value is a frame. None is, here."""
    sys.meta_path.insert(0, _WithoutPandas())


@contextmanager
def loading_numba() -> Iterator[None]:
    """Import it while the input is read, which mostly runs outside Python's lock."""
    thread = threading.Thread(target=import_module, args=("numba",))
    thread.start()
    try:
        yield
    finally:
        thread.join()
