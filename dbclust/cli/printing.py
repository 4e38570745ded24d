"""A summary as plain text, on any console."""

import codecs
import io
import re
import sys
from collections.abc import Iterable

from ..core.options import GROUP_BY
from ..functions.explain.wording import brief
from ..models.model import Model

_BOX_LINES = {"─": "-", "│": "|", "·": ".", "…": "~"}
_WITH_LEVELS = ("category", "ordinal", "tags")


def tolerate_narrow_console() -> None:
    """What the console cannot show, as a Windows one cannot show most letters, becomes ASCII."""

    def stand_in(error: UnicodeError) -> tuple[str, int]:
        assert isinstance(error, UnicodeEncodeError)
        letters = error.object[error.start : error.end]
        plain = (_BOX_LINES.get(each, "+" if "─" <= each <= "╿" else "?") for each in letters)
        return "".join(plain), error.end

    codecs.register_error("dbclust.plain", stand_in)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="dbclust.plain")


def summary_text(model: Model, notes: Iterable[str] = ()) -> str:
    lines: list[str] = []
    for key, group in model.by_group().items():
        if key:
            values = zip(model.settings.required(GROUP_BY), key, strict=True)
            named = (f"{name} = {'NULL' if value is None else value}" for name, value in values)
            lines.append(", ".join(named))
        lines += [f"warning: {warning}" for warning in group.warnings] + _clusters(group)
        if key:
            lines += [*(f"note: {note}" for note in group.only.remarks), ""]
    lines += [f"note: {note}" for note in (*model.remarks, *notes)]
    # Control characters in users' values would act on the terminal.
    return "\n".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line) for line in lines).rstrip()


def _clusters(model: Model) -> list[str]:
    summary = model.summary()
    levelled = {each.name for each in model.encoding.features if each.kind in _WITH_LEVELS}
    lines = [f"{'cluster':>7}  {'size':>10}  {'share':>6}  description and centre"]
    for row in zip(*summary.values(), strict=True):
        each = dict(zip(summary, row, strict=True))
        figures = f"{each['cluster']:>7}  {each['size']:>10}  {each['share']:>6.1%}  "
        centre = ", ".join(
            f"{name}={_shown(value, name in levelled)}"
            for name, value in dict(each["centre"]).items()
        )
        name = f"[{each['name']}] " if each["name"] else ""
        if each["description"]:
            lines += [figures + name + each["description"], " " * len(figures) + centre]
        else:
            lines.append(figures + name + centre)
    return lines


def _shown(value: str | None, is_level: bool) -> str:
    """Without thousands separators, since commas part the columns."""
    return value if is_level and value is not None else brief(value).replace(",", "")
