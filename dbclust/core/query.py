"""The one place that quotes names and values, and fills the templates in sql/."""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from string import Template


def quote(*parts: str) -> str:
    """A name, qualified if it has several parts."""
    return ".".join('"' + part.replace('"', '""') + '"' for part in parts)


def literal(text: str) -> str:
    quoted = "'" + text.replace("'", "''") + "'"
    return "(" + quoted.replace("\0", "' || chr(0) || '") + ")" if "\0" in text else quoted


def literals(texts: Iterable[str]) -> str:
    return ", ".join(map(literal, texts))


@cache
def _read(name: str) -> Template:
    text = (files("dbclust.sql") / f"{name}.sql").read_text(encoding="utf-8")
    lines = (line for line in text.splitlines() if not line.lstrip().startswith("--"))
    return Template("\n".join(lines))


def template(template_name: str, /, **parts: str | float | Iterable[str]) -> str:
    """Fill sql/NAME.sql with SQL fragments; several are joined by commas."""
    joined = {
        name: str(part) if isinstance(part, str | int | float) else ", ".join(part)
        for name, part in parts.items()
    }
    return _read(template_name).substitute(joined)
