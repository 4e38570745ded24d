"""What a method returns in Python."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

import duckdb
import pyarrow as pa

from ..core.caching import cached_property
from ..core.errors import DbclustError
from ..core.options import OUTCOMES, OVERWRITE, WITH_ROWS
from ..core.output import Output
from ..core.rows import Array
from ..core.session import Session
from ..core.work import Work
from ..features.groups import GroupKey
from ..functions.explain.labelled import LabelledRows, from_fit
from ..functions.report.given_rows import with_outcomes_in
from ..functions.report.page import render_page
from ..functions.report.registry import TITLE, write_page
from ..functions.report.subject import subject_of_model
from ..models.files import write_model
from ..models.model import SUMMARY_COLUMNS
from ..models.tables import from_tables, to_tables
from ..pipeline.calls import LABEL
from ..pipeline.clustering import Clustering
from ..source.opening import open_source
from .groups import model_groups, result_table
from .plots.notebook import summary_html

if TYPE_CHECKING:
    from .inputs import Frame
    from .plots.canvas import Picture


class Result:
    """A clustering. It holds no connection, so it outlives the database, and can be pickled.

    Attributes
    ----------
    method
        The name of the method.
    k
        The number of clusters; with `group_by`, the most in any group.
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
        return result_table(
            Output.of(self.model.summary()), SUMMARY_COLUMNS, model_groups(self.model)
        )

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
        groups = model_groups(self.model)
        return {
            name: result_table(Output.of(self.clustering.table(name)), table.columns, groups)
            for name, table in self.model.method.tables.items()
        }

    @cached_property
    def _labelled(self) -> dict[GroupKey, LabelledRows]:
        """The fitted rows, as pictures and reports read them."""
        return {key: from_fit(each, self.model, key) for key, each in self.clustering.fits.items()}

    def export(
        self, path: str | PathLike[str], overwrite: bool = False, with_rows: bool = False
    ) -> None:
        """Write the model to a file that `cluster_import` reads.

        Parameters
        ----------
        path
            The file.
        overwrite
            Replace the file if it exists.
        with_rows
            Allow the file to hold rows of the table, which some models need in order to predict.
        """
        overwrite, with_rows = OVERWRITE.check(overwrite), WITH_ROWS.check(with_rows)
        with duckdb.connect() as con:
            write_model(con, self.model, path, overwrite, with_rows)

    def plot(
        self,
        kind: Literal["decision", "gamma", "profile", "map"] | None = None,
        group: Sequence[object] | None = None,
    ) -> Picture:
        """Draw the clusters. Needs the `plot` extra.

        Parameters
        ----------
        kind
            One panel, or by default all. Only `dpcm` has 'decision' and 'gamma'.
        group
            After a fit with `group_by`, the values of the group to draw, such as ['north'].

        Returns
        -------
        matplotlib.figure.Figure
            It shows itself in a notebook; `savefig` writes it to a file.
        """
        from .plots.figures import draw

        key = self._key(group)
        return draw(self.model.segmentations[key], self._labelled[key], kind)

    def report(
        self,
        path: str | PathLike[str] | None = None,
        *,
        title: str | None = None,
        outcomes: Sequence[str] | None = None,
        rows: Frame | None = None,
        overwrite: bool = False,
    ) -> str:
        """The page that `cluster_report` writes. Needs the `plot` extra.

        Parameters
        ----------
        path
            An HTML file to write it to.
        title
            The heading; by default it names the source.
        outcomes
            Columns of `rows` to describe per cluster, such as churn.
        rows
            For `outcomes`: the source's rows in their order, as a frame or relation.
        overwrite
            Replace the file if it exists.

        Returns
        -------
        str
            The page, as self-contained HTML.
        """
        subject = subject_of_model(self.model, self._labelled.values())
        names, title = OUTCOMES.check(outcomes), TITLE.check(title)
        if names and rows is None:
            raise DbclustError(
                "A result holds only the columns of the fit. For `outcomes`, also give the "
                "source's rows, as rows=frame or rows=con.table('name')."
            )
        with duckdb.connect() as con, Work(self._threads) as work:
            session = Session(con, work)
            with session.transaction():
                if names:
                    source = open_source(session, rows, None)
                    subject = with_outcomes_in(subject, source, self.labels, names)
                page = render_page(subject, title, work)
                if path is not None:
                    write_page(session, page, path, OVERWRITE.check(overwrite))
        return page

    def _key(self, group: Sequence[object] | None) -> GroupKey:
        values: Sequence[object] = [group] if isinstance(group, str | int) else group or ()
        for key in self.model.segmentations:
            if len(key) == len(values) and all(map(_is_written_as, values, key)):
                return key
        if not self.model.is_grouped:
            raise DbclustError("This fit has no groups. Leave `group` out.")
        example = list(next(iter(self.model.segmentations)))
        raise DbclustError(f"Name one of the fit's groups to draw, such as group={example}.")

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
        return summary_html(self.model)

    def __repr__(self) -> str:
        if self.model.is_grouped:
            groups = len(self.model.segmentations)
            return f"<{self.method}: {len(self.summary):,} clusters in {groups:,} groups>"
        sizes = ", ".join(f"{size:,}" for size in self.summary["size"].to_pylist())
        return f"<{self.method}: {self.k} clusters of {sizes} rows>"


def _is_written_as(value: object, text: str | None) -> bool:
    if value is None or text is None:
        return value is text
    return text == (str(value).lower() if isinstance(value, bool) else str(value))
