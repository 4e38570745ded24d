"""Naming a file to DuckDB, and writing a file whole or not at all."""

import glob
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import DbclustError
from .executor import Executor, unique_name
from .query import literal


def exact_path(path: str | os.PathLike[str]) -> str:
    """SQL for a path to read. To DuckDB every path is a pattern, and e[1].csv would mean e1.csv."""
    name = os.path.expanduser(path)
    return literal(glob.escape(name) if os.path.isfile(name) else name)


def require_new(path: str | os.PathLike[str], overwrite: bool) -> Path:
    target = Path(path)
    if target.is_dir() or not target.parent.is_dir():
        raise DbclustError(f"Cannot write {target}: give a file name in a folder that exists.")
    if target.exists() and not overwrite:
        raise DbclustError(f"{target} already exists. Choose another name, or ask to overwrite it.")
    return target


@contextmanager
def new_file(path: str | os.PathLike[str], overwrite: bool) -> Iterator[Path]:
    """A name to write to, with the same ending. The file takes its place once it is complete."""
    target = require_new(path, overwrite)
    partial = target.with_name(f".{unique_name()}.{target.name}")
    try:
        yield partial
        if target.exists():
            partial.chmod(target.stat().st_mode)
        partial.replace(require_new(target, overwrite))
    finally:
        partial.unlink(missing_ok=True)


def copy_to(executor: Executor, query: str, path: Path, options: str) -> int:
    """Write a query's rows, and count them. DuckDB writes, so its rules on file access hold."""
    return int(executor.value(f"COPY ({query}) TO {literal(str(path))} ({options})"))
