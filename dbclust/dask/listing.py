"""Which files a data set has."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..core.errors import DbclustError
from ..core.query import literal
from ..core.session import Connection

Location = str | os.PathLike[str]


class Listing(NamedTuple):
    name: str
    files: list[Path]  # absolute, since workers have other working directories
    folders: list[Path]  # those that were given whole
    root: Path  # the layout below it is kept

    def versions(self) -> list[tuple[int, int]]:
        return [(found.st_size, found.st_mtime_ns) for found in map(Path.stat, self.files)]


def local_path(location: object) -> Path:
    if not isinstance(location, str | os.PathLike) or "://" in os.fspath(location):
        raise DbclustError(
            f"{location!r} is not a path. Give one on a file system that the workers share."
        )
    return Path(os.path.abspath(os.path.expanduser(location)))


def list_files(con: Connection, source: Location | Sequence[Location]) -> Listing:
    given = list(source) if isinstance(source, list | tuple) else [source]
    paths = [local_path(each) for each in given]
    if not paths:
        raise DbclustError("The list of files is empty. Give a folder, a glob or Parquet files.")
    files = list(dict.fromkeys(file for path in paths for file in _files_at(con, path)))
    folders = [path for path in paths if path.is_dir()]
    root = Path(os.path.commonpath(folders + [file.parent for file in files]))
    while "=" in root.name:  # a hive key that all files share is still a column
        root = root.parent
    return Listing(str(given[0] if len(given) == 1 else root), files, folders, root)


def is_hidden(path: Path) -> bool:
    """Such as Spark's `_SUCCESS` and `_temporary`."""
    return any(part.startswith((".", "_")) and "=" not in part for part in path.parts)


def _files_at(con: Connection, path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if path.is_dir():
        found = (file for file in path.rglob("*.parquet") if file.is_file())
        names = [str(file) for file in found if not is_hidden(file.relative_to(path))]
    else:
        names = [name for (name,) in con.sql(f"FROM glob({literal(str(path))})").fetchall()]
    if not names:
        raise DbclustError(f"There is no Parquet file at {path}. Give a folder, a glob or files.")
    return [Path(name) for name in sorted(names)]


def hive_keys(files: list[Path]) -> set[str]:
    """The keys of `key=value` folders; none unless all files agree, as DuckDB has it."""
    first, *others = (
        {part.partition("=")[0] for part in file.parent.parts if part.count("=") == 1} - {""}
        for file in files
    )
    return first if all(keys == first for keys in others) else set()
