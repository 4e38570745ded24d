"""A result as HTML: a compact summary, and a self-contained report. Every value is escaped."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import PurePath

import pyarrow as pa

from ...functions.explain.profile import profile
from ..result import Result
from .wording import brief

_TRAITS = 3
_MIN_IMPORTANCE = 0.1
_LEFT = 'style="text-align:left"'
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1d2630; max-width: 68em; margin: 2em auto;
       padding: 0 1em; overflow-wrap: anywhere }
h1 { font-size: 1.6em } h2 { font-size: 1.15em; margin-top: 2em }
table { border-collapse: collapse; width: 100% } img { max-width: 100% }
td, th { padding: .35em .8em; border-bottom: 1px solid #dde2e7; text-align: right;
         vertical-align: top; font-variant-numeric: tabular-nums }
td:not([style]), th { white-space: nowrap; width: 1% } th[style] { width: auto }
small { color: #5b6672 }
"""


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]], texts: Sequence[int]) -> str:
    """`texts` are the columns that align left."""

    def line(tag: str, cells: Sequence[str]) -> str:
        html = (
            f"<{tag} {_LEFT * (at in texts)}>{escape(cell)}</{tag}>"
            for at, cell in enumerate(cells)
        )
        return f"<tr>{''.join(html)}</tr>"

    return f"<table>{line('th', headings)}{''.join(line('td', row) for row in rows)}</table>"


def summary_html(result: Result) -> str:
    traits: dict[int, list[str]] = {}
    for cell in profile(result.labelled):
        if cell["importance"] >= _MIN_IMPORTANCE:
            trait = f"{cell['column_name']}: {brief(cell['typical'])}"
            if cell["typical_share"] is None:
                trait += f" (overall {brief(cell['overall'])})"
            else:
                trait += f" ({cell['typical_share']:.0%})"
            traits.setdefault(cell["cluster"], []).append(trait)
    rows = (
        (
            f"{each['cluster']} {each['name'] or ''}".strip(),
            f"{each['size']:,}",
            f"{each['share']:.1%}",
            "; ".join(traits.get(each["cluster"], [])[:_TRAITS]),
        )
        for each in result.summary.to_pylist()
    )
    caption = f"{result.method}: {result.k} clusters in {result.model.sizes.sum():,} rows"
    table = _table(("cluster", "rows", "share", "what sets it apart"), rows, (3,))
    return f"<div><p><b>{caption}</b></p>{table}<p><small>{escape(result.notes)}</small></p></div>"


def report_page(result: Result, rules: pa.Table | None = None) -> str:
    """`rules` is what `cluster_rules` returned."""
    title = escape(f"Clusters of {PurePath(result.model.source).name}")
    picture = b64encode(result.plot()._repr_png_()).decode()
    sections = [f"<h1>{title}</h1>", summary_html(result)]
    if rules is not None:
        rows = (
            (
                str(each["cluster"]),
                each["rule"],
                f"{each['precision']:.1%}",
                f"{each['recall']:.1%}",
            )
            for each in rules.to_pylist()
        )
        sections += [
            "<h2>Rules</h2>",
            _table(("cluster", "rule", "precision", "recall"), rows, (1,)),
        ]
    centres = result.model.summary()
    rows_of_centres = (
        (name, *(brief(centre[name]) for centre in centres["centre"]))
        for name in result.model.encoding.names
    )
    headings = ("column", *(f"cluster {each}" for each in centres["cluster"]))
    sections += [
        "<h2>Pictures</h2>",
        f'<img alt="Plots of the clusters" src="data:image/png;base64,{picture}">',
        "<h2>Centres</h2>",
        f'<div style="overflow-x:auto">{_table(headings, rows_of_centres, (0,))}</div>',
    ]
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{title}</title><style>{_STYLE}</style></head><body>{''.join(sections)}</body></html>\n"
    )
