"""Which files a data set has."""

import glob
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..core.errors import DbclustError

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


def list_files(source: Location | Sequence[Location]) -> Listing:
    given = list(source) if isinstance(source, list | tuple) else [source]
    paths = [local_path(each) for each in given]
    if not paths:
        raise DbclustError("The list of files is empty. Give a folder, a glob or Parquet files.")
    files = list(dict.fromkeys(file for path in paths for file in _files_at(path)))
    folders = [path for path in paths if path.is_dir()]
    root = Path(os.path.commonpath(folders + [file.parent for file in files]))
    while "=" in root.name:  # a hive key that all files share is still a column
        root = root.parent
    return Listing(str(given[0] if len(given) == 1 else root), files, folders, root)


def is_hidden(name: str) -> bool:
    """Such as Spark's `_SUCCESS` and `_temporary`."""
    return name.startswith((".", "_")) and "=" not in name


def _files_at(path: Path) -> list[Path]:
    """Links are followed: a partition that was left out would change the clusters unseen."""
    if path.is_file():
        return [path]
    if path.is_dir():
        names = list(map(str, _walk(path)))
    else:
        found = map(Path, glob.glob(str(path), recursive=True))
        names = [str(each) for each in found if not (each.is_dir() or _loops(each.parent))]
    if not names:
        raise DbclustError(f"There is no Parquet file at {path}. Give a folder, a glob or files.")
    return [_existing(Path(name)) for name in sorted(names)]


def _walk(folder: Path) -> Iterator[Path]:
    for path in map(_existing, (each for each in folder.iterdir() if not is_hidden(each.name))):
        if path.is_dir():
            yield from () if path.is_symlink() and _loops(path) else _walk(path)
        elif path.suffix.lower() == ".parquet":
            yield path


def _existing(path: Path) -> Path:
    if not path.exists():
        raise DbclustError(f"{path} is a link to nothing. Mend it or remove it.")
    return path


def _loops(folder: Path) -> bool:
    """Whether a link on the way leads back to a folder that holds it."""
    links = (each for each in (folder, *folder.parents) if each.is_symlink())
    return any(link.resolve() in map(Path.resolve, link.parents) for link in links)


def hive_keys(files: list[Path]) -> set[str]:
    """The keys of `key=value` folders; none unless all files agree, as DuckDB has it."""
    first, *others = (
        {part.partition("=")[0] for part in file.parent.parts if part.count("=") == 1} - {""}
        for file in files
    )
    return first if all(keys == first for keys in others) else set()
