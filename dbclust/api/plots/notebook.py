"""A result as a small table in a notebook. It needs no extra, and every value is escaped."""

from collections.abc import Iterable
from html import escape

from ...core.options import GROUP_BY
from ...functions.explain.wording import MISSING, percent
from ...models.model import GROUP, Model

_MAX_LINES = 60


def _line(tag: str, cells: Iterable[object]) -> str:
    *others, last = (escape(str(each)) for each in cells)
    right = "".join(f"<{tag}>{each}</{tag}>" for each in others)
    return f'<tr>{right}<{tag} style="text-align:left">{last}</{tag}></tr>'


def summary_html(model: Model) -> str:
    summary, group_by = model.summary(), model.settings[GROUP_BY] or []
    count = len(summary["cluster"])
    lines = [_line("th", [*group_by, "cluster", "rows", "share", "what sets it apart"])]
    for at in range(min(count, _MAX_LINES)):
        row = {name: values[at] for name, values in summary.items()}
        group = (MISSING if each is None else each for each in row[GROUP])
        name = ": ".join(filter(None, (row["name"], row["description"])))
        lines.append(
            _line("td", [*group, row["cluster"], f"{row['size']:,}", percent(row["share"]), name])
        )
    caption = f"{model.method.name}: {count:,} clusters in {sum(summary['size']):,} rows"
    caption += f" (the first {_MAX_LINES}; see .summary)" * (count > _MAX_LINES)
    warnings = "".join(f"<p><b>Warning:</b> {escape(each)}</p>" for each in model.warnings[:3])
    remarks = f"<p><small>{escape('; '.join(model.remarks))}</small></p>"
    return f"<div><p><b>{caption}</b></p>{warnings}<table>{''.join(lines)}</table>{remarks}</div>"
