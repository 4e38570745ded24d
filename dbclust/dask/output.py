"""The output folder, which appears whole or not at all."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..core.errors import DbclustError
from ..core.executor import unique_name
from .listing import Listing, Location, is_hidden, local_path

# What Spark, Arrow and macOS leave beside a data set.
_MARKER = re.compile(r"_SUCCESS|_(common_)?metadata|\.(_SUCCESS|.*\.parquet)\.crc|\.DS_Store")


class OutputFolder:
    def __init__(self, location: Location, listing: Listing, overwrite: bool) -> None:
        self.path = local_path(location).resolve()
        self._listing = listing
        self._overwrite = overwrite
        self._input_versions = listing.versions()
        self._layout = [file.relative_to(listing.root) for file in listing.files]
        self.files = [self.path / each for each in self._layout]
        self._require_free()

    def _require_free(self) -> None:
        path = self.path
        if not path.parent.is_dir() or (path.exists() and not path.is_dir()):
            raise DbclustError(f"Cannot write {path}: give a folder in a folder that exists.")
        holds_input = any(file.resolve().is_relative_to(path) for file in self._listing.files)
        is_in_input = any(path.is_relative_to(each.resolve()) for each in self._listing.folders)
        if holds_input or is_in_input:
            raise DbclustError(f"The output {path} overlaps the input. Choose a folder beside it.")
        if not (path.exists() and any(path.iterdir())):
            return
        if not self._overwrite:
            raise DbclustError(f"{path} already exists. Choose another, or pass overwrite=True.")
        for file in path.rglob("*"):
            if not self._may_be_output(file):
                raise DbclustError(
                    f"{path} is not replaced, since it holds {file.name}, which is no part of a "
                    "Parquet data set. Move that, or choose another folder."
                )

    def _may_be_output(self, file: Path) -> bool:
        if file.is_symlink():
            return False
        if file in self.files or (file.is_file() and _MARKER.fullmatch(file.name)):
            return True
        return not is_hidden(file.name) and (file.is_dir() or file.suffix.lower() == ".parquet")

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """A hidden folder for the workers, beside the output so that a rename can publish."""
        folder = self.path.with_name(f".{unique_name()}.partial")
        try:
            folder.mkdir()
        except OSError as error:
            raise DbclustError(f"Cannot write in {folder.parent}: {error.strerror}.") from None
        try:
            yield folder
        finally:
            # Renamed first, so that a cancelled task that still runs cannot add a file.
            shutil.rmtree(folder.rename(folder.with_suffix(".discarded")), ignore_errors=True)

    def publish(self, staging: Path, written: list[Path]) -> None:
        if self._listing.versions() != self._input_versions:
            raise DbclustError(f"{self._listing.name} changed during the run. Run it again.")
        new, old = staging / "new", staging / "old"
        for file, place in zip(written, self._layout, strict=True):
            (new / place).parent.mkdir(parents=True, exist_ok=True)
            file.rename(new / place)
        self._require_free()
        try:
            if self.path.exists():
                self.path.rename(old)
            new.rename(self.path)
        finally:
            if old.exists() and not self.path.exists():
                old.rename(self.path)
