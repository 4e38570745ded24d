"""What a method returns in Python."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

import duckdb
import pyarrow as pa

from ..core.errors import DbclustError
from ..core.output import Output
from ..core.rows import Array
from ..core.work import Work
from ..functions.explain.labelled import LabelledRows, from_fit
from ..models.files import write_model
from ..models.model import SUMMARY_COLUMNS
from ..models.tables import from_tables, to_tables
from ..pipeline.calls import LABEL
from ..pipeline.clustering import Clustering

if TYPE_CHECKING:
    from .plots.figures import Picture


class Result:
    """A clustering. It holds no connection, so it outlives the database, and can be pickled.

    Attributes
    ----------
    method
        The name of the method.
    k
        The number of clusters.
    notes
        Warnings, then what was skipped, filled, clipped or sampled.
    seconds
        The time of each stage.
    """

    def __init__(self, clustering: Clustering, work: Work) -> None:
        self.clustering = clustering
        self.model = clustering.model
        self.method = self.model.method.name
        self.k = self.model.k
        self.notes = self.model.notes
        self.seconds = work.seconds
        self._threads = work.threads

    @cached_property
    def summary(self) -> pa.Table:
        """A row per cluster, as CALL returns it."""
        return Output.of(self.model.summary()).table(SUMMARY_COLUMNS)

    @cached_property
    def labels(self) -> Array:
        """A label per row, in source order; -1 for NULL."""
        return self.clustering.labels

    @cached_property
    def per_row(self) -> pa.Table:
        """The label and the method's per-row columns, in source order."""
        with Work(self._threads) as work:
            output = self.clustering.row_output(work)
        return output.table({LABEL: "INTEGER", **self.model.method.row_columns})

    @cached_property
    def tables(self) -> dict[str, pa.Table]:
        """The method's own tables, such as the Pareto front of `cbe`."""
        names = [reading.name for reading in self.model.encoding.readings]
        return {name: make(names) for name, make in self.clustering.fitted.fit.tables.items()}

    @cached_property
    def labelled(self) -> LabelledRows:
        """The fitted rows, as pictures and reports read them."""
        return from_fit(self.clustering.fitted, self.model)

    def export(self, path: str | PathLike[str], overwrite: bool = False) -> None:
        """Write the model to a file that `cluster_import` reads.

        Parameters
        ----------
        path
            The file.
        overwrite
            Replace the file if it exists.
        """
        with duckdb.connect() as con:
            write_model(con, self.model, path, overwrite)

    def plot(self, kind: Literal["decision", "gamma", "profile", "map"] | None = None) -> Picture:
        """Draw the clusters. Needs the `plot` extra.

        Parameters
        ----------
        kind
            One panel, or by default all. Only `dpcm` has 'decision' and 'gamma'.

        Returns
        -------
        matplotlib.figure.Figure
            It shows itself in a notebook; `savefig` writes it to a file.
        """
        from .plots.figures import draw

        return draw(self, kind)

    def report(self) -> str:
        """A self-contained HTML page."""
        from .plots.page import report_page

        return report_page(self)

    def __getstate__(self) -> dict[str, Any]:
        """Values only: a fit holds functions and compiled kernels."""
        for name, member in vars(Result).items():
            if isinstance(member, cached_property):
                with suppress(DbclustError):  # the rows of a run on Dask are not here
                    getattr(self, name)
        state = {name: value for name, value in vars(self).items() if name != "clustering"}
        return state | {"model": (self.model.name, to_tables(self.model))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, model=from_tables(*state["model"]))

    def _repr_html_(self) -> str:
        from .plots.page import summary_html

        return summary_html(self)

    def __repr__(self) -> str:
        sizes = ", ".join(f"{size:,}" for size in self.summary["size"].to_pylist())
        return f"<{self.method}: {self.k} clusters of {sizes} rows>"
