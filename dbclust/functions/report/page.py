"""The page: one HTML file with no script, and nothing to fetch."""

import re
from datetime import date
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from ...core.errors import DbclustError
from ...core.options import GROUP_BY
from ...core.version import __version__
from ...core.work import Work
from ..explain.wording import MISSING, either, percent, rule_wording
from .chapter import Chapter, write_chapter
from .making import making_of
from .subject import Part, Subject
from .verdict import Verdict, judge_groups

if TYPE_CHECKING:
    from jinja2 import Template

# Without a mark after it, an Arabic or Hebrew value would pull the figure that follows to its left.
_RIGHT_TO_LEFT_END = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc](?=[:,] )")
_MAX_CHAPTERS = 8  # each is several printed pages, and costs refits of its own


class Group(NamedTuple):
    title: str
    rows: int
    finding: str
    anchor: str | None


class Overview(NamedTuple):
    verdict: Verdict
    guide: str
    groups: list[Group]


@cache
def page_template() -> "Template":
    """Call it first, to fail before any work is done if the extra is missing."""
    try:
        import jinja2
    except ImportError:
        raise DbclustError(
            "The report needs jinja2. Install it with: pip install 'dbclust[plot]'"
        ) from None
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "count": "{:,}".format,
        "percent": percent,
        "in_order": partial(_RIGHT_TO_LEFT_END.sub, "\\g<0>\u200e"),
        "wording": rule_wording,
        "css_share": "{:.1%}".format,
    }
    return environment.get_template("page.html")


def render_page(subject: Subject, title: str | None, work: Work) -> str:
    template, group_by = page_template(), subject.settings[GROUP_BY] or []
    parts = sorted(subject.parts, key=lambda part: (-_row_count(part), _title(group_by, part)))
    with work.stage("report"):
        chapters = [
            write_chapter(subject, part, f"part-{at}", _title(group_by, part), work)
            for at, part in enumerate(parts[:_MAX_CHAPTERS])
        ]
    rows = _counted(sum(map(_row_count, parts)), "row")
    if group_by:
        subtitle = f"{rows} in {_counted(len(parts), 'group')} by {either(group_by, 'and')}"
    else:
        subtitle = f"{rows} in {_counted(len(chapters[0].segments), 'segment')}"
    return template.render(
        title=title or f"Segments of {subject.source}".removesuffix(" of the frame"),
        subtitle=subtitle,
        overview=_overview(group_by, parts, chapters) if len(parts) > 1 else None,
        chapters=chapters,
        making=making_of(subject),
        version=__version__,
        today=date.today(),
    )


def _overview(group_by: list[str], parts: list[Part], chapters: list[Chapter]) -> Overview:
    groups = [Group(each.title, each.rows, each.verdict.headline, each.anchor) for each in chapters]
    for part in parts[len(chapters) :]:
        sizes = part.labelled.sizes
        shares = ", ".join(map(percent, sizes / sizes.sum()))
        finding = f"{_counted(len(sizes), 'segment')}: {shares}"
        finding += "; no natural segments" * (part.has_structure is False)
        groups.append(Group(_title(group_by, part), _row_count(part), finding, None))
    guide = "Each group follows in full, the largest first."
    if len(chapters) < len(parts):
        guide = (
            f"The {len(chapters)} largest groups follow in full. For any other, make a report with "
            "a filter on that group."
        )
    return Overview(judge_groups([each.verdict for each in chapters], len(parts)), guide, groups)


def _row_count(part: Part) -> int:
    return int(part.labelled.row_counts.sum())


def _title(group_by: list[str], part: Part) -> str:
    values = (MISSING if each is None else each for each in part.labelled.group or ())
    return ", ".join(f"{name}: {value}" for name, value in zip(group_by, values, strict=True))


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
