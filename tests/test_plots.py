"""Pictures: what they hold, and that all of it fits."""

import numpy as np
import pyarrow as pa
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from samples import segments

import dbclust
from dbclust import DbclustError

MARKUP = r"<i>$\x$"


def assert_fits(picture):
    FigureCanvasAgg(picture).draw()
    drawn, (width, height) = picture.get_tightbbox(), picture.get_size_inches()
    assert min(drawn.x0, drawn.y0, width - drawn.x1, height - drawn.y1) >= 0


@pytest.mark.parametrize(("method", "panels"), [("dpcm", 4), ("kprototypes", 2)])
def test_values_stay_text_and_whole(method, panels):
    columns, _ = segments(200)
    columns[MARKUP + " a long name" * 8] = np.char.add(columns.pop("plan"), MARKUP)
    result = getattr(dbclust, method)(None, pa.table(columns), 3)
    picture = result.plot()
    assert len([axes for axes in picture.axes if axes.get_title()]) == panels
    assert_fits(picture)
    assert "Basic&lt;i&gt;" in result._repr_html_()
    assert MARKUP not in result._repr_html_()


def test_the_profile_has_every_cluster_and_colours_direction():
    spend = np.repeat(np.arange(11) * 100.0, np.arange(30, 19, -1))
    [axes] = dbclust.kmeans(None, pa.table({"spend": spend}), 11).plot("profile").axes
    assert [each.get_text() for each in axes.get_xticklabels()] == [*map(str, range(11)), "all"]
    assert [each.get_text() for each in axes.texts] == [*map(str, range(0, 1100, 100)), "400"]
    red, _, blue = axes.images[0].get_array()[0].T
    assert red[0] < blue[0]
    assert red[10] > blue[10]


def test_a_fit_with_groups_draws_one_of_them():
    rows = pa.table(segments(200)[0] | {"is_new": np.arange(200) % 2 == 0})
    result = dbclust.kprototypes(None, rows, 3, group_by=["is_new"])
    assert result.plot("map", group=[True]).axes
    with pytest.raises(DbclustError, match="group="):
        result.plot()
    assert result.summary["is_new"].to_pylist() == [False] * 3 + [True] * 3


def test_the_sweep_rings_the_chosen_k(con, customers):
    sweep = dbclust.cluster_sweep(con, "customers", method="kprototypes", ks=[2, 3, 4])
    picture = dbclust.plot_sweep(sweep)
    line, ring = picture.axes[1].get_lines()
    assert list(line.get_ydata()) == sweep["silhouette"].to_pylist()
    assert list(ring.get_xdata()) == [3]
    assert_fits(picture)
    with pytest.raises(DbclustError, match="cluster_sweep"):
        dbclust.plot_sweep(con.table("customers"))
