"""Pictures of fits and sweeps. matplotlib is imported only when one is drawn."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pyarrow as pa

if TYPE_CHECKING:
    from ..inputs import Frame
    from .canvas import Picture


def plot_sweep(sweep: Frame) -> Picture:
    """Draw the evidence for each k. Needs the `plot` extra.

    Parameters
    ----------
    sweep
        What `cluster_sweep` returned, as an Arrow table, a relation or a frame.

    Returns
    -------
    matplotlib.figure.Figure
        It shows itself in a notebook; `savefig` writes it to a file.
    """
    from .sweep import draw_sweep

    return draw_sweep(pa.table(sweep))
