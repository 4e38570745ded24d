"""A summary as plain text."""

import re

from ..api.plots.wording import brief
from ..api.result import Result


def summary_text(result: Result) -> str:
    lines = [f"{'cluster':>7}  {'size':>10}  {'share':>6}  centre"]
    for each in result.summary.to_pylist():
        centre = ", ".join(f"{name}={brief(value)}" for name, value in each["centre"])
        name = f"[{each['name']}] " if each["name"] else ""
        lines.append(
            f"{each['cluster']:>7}  {each['size']:>10}  {each['share']:>6.1%}  {name}{centre}"
        )
    lines += [f"note: {note}" for note in result.notes.split("; ") if note]
    # Control characters in users' values would act on the terminal.
    return "\n".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line) for line in lines)
