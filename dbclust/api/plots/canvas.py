"""What every picture shares. matplotlib is an extra, imported only here."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from textwrap import fill
from unicodedata import east_asian_width

from ...core.errors import DbclustError

try:
    from matplotlib import font_manager, rc_context
    from matplotlib.axes import Axes as Axes
    from matplotlib.colors import to_rgb as to_rgb
    from matplotlib.figure import Figure
except ImportError:
    raise DbclustError(
        "Pictures need matplotlib. Install it with: pip install 'dbclust[plot]'"
    ) from None

GREY = "#9aa3ad"
# matplotlib's own font has no Chinese, Japanese or Korean. These come with the common systems.
_FALLBACK_FONTS = (
    *("Noto Sans CJK JP", "Arial Unicode MS", "Hiragino Sans", "PingFang SC"),
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Nirmala UI"),
)


class Picture(Figure):
    """Shows in a notebook without pyplot."""

    def _repr_png_(self) -> bytes:
        image = BytesIO()
        self.savefig(image, format="png", dpi=110)
        return image.getvalue()


@contextmanager
def new_picture(width: float, height: float) -> Iterator[Picture]:
    """In inches. Text that is added within the block stays text: a user's $ is a dollar sign."""
    installed = set(font_manager.get_font_names())
    with rc_context(
        {
            "font.family": ["sans-serif", *(each for each in _FALLBACK_FONTS if each in installed)],
            "text.parse_math": False,
            "text.usetex": False,
            "axes.spines.top": False,
            "axes.spines.right": False,
        }
    ):
        picture = Picture(figsize=(width, height))
        picture.set_layout_engine("constrained", h_pad=0.1, w_pad=0.1)
        yield picture


def wrapped(text: str, width: int) -> str:
    """On as many lines as it takes. `width` is in Latin letters; a Chinese one is two wide."""
    letters = sum(2 if east_asian_width(each) in "WF" else 1 for each in text)
    return fill(text, max(1, width * len(text) // max(letters, 1)))


def line_count(text: str) -> int:
    return text.count("\n") + 1
