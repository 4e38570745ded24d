"""Writes docs/reference.md from the declarations: python docs/make_reference.py"""

from pathlib import Path

from dbclust import FUNCTIONS, METHODS
from dbclust.pipeline.calls import Effect

PATH = Path(__file__).with_name("reference.md")
INTRODUCTION = """\
# Reference

<!-- Written by make_reference.py. Edit the declarations, not this page. -->

| Form | Runs on | Source |
|---|---|---|
| `CALL name(...)`, for functions that write | its own transaction, committed at the end | a permanent table |
| `FROM name(...)`, for the others | the caller's snapshot | a table, view, CTE, frame or file |
| `dbclust.name(con, ...)` | the caller's connection and transaction | a table, view, frame, relation or file |

SQL forms need `dbclust.install(con)` or `dbclust.connect(path)`, once per connection or cursor. Name
options with `:=` or `=>`. A cursor that was not installed on can read through the catalog `dbclust`:
`FROM dbclust.dpcm_labels('t')`.

Python twins return an Arrow table, and raise `dbclust.DbclustError` for bad input. A method returns
a result instead, and with `write=False` only fits.

| Result | Is |
|---|---|
| `summary`, `k`, `notes` | what `CALL` returns |
| `labels` | a NumPy array in source order, -1 for NULL |
| `per_row`, `tables` | the method's per-row columns, and its own tables |
| `plot(kind)` | a matplotlib figure: `'decision'`, `'gamma'`, `'profile'`, `'map'`, or all |
| `report()` | a self-contained HTML page |
| `export(path)` | writes the model to a file |
| `seconds` | the time of each stage |

`dbclust run`, `dbclust predict` and `dbclust sql` take the same options as flags (`--label-column`);
see `--help`. With `--table`, `run` writes into the table unless `--out` is given.
"""


def option_table(options):
    lines = ["| Option | Takes | Default | Meaning |", "|---|---|---|---|"]
    for option in options:
        default = "" if option.default is None else f"`{option.default!r}`".lower()
        lines.append(f"| `{option.name}` | {option.expected} | {default} | {option.help} |")
    return "\n".join(lines)


def columns(function):
    listed = ", ".join(f"`{name}` {kind}" for name, kind in function.columns.items())
    start = "Returns the source's rows, plus" if function.effect is Effect.ROWS else "Returns"
    return f"{start} {listed}."


def render():
    common = [
        option
        for option in METHODS["dpcm"].options
        if all(option.name in (o.name for o in each.options) for each in METHODS.values())
    ]
    parts = [INTRODUCTION.rstrip(), "## Options of every method", option_table(common)]
    for function in FUNCTIONS.values():
        keyword = "CALL" if function.effect is Effect.WRITE else "FROM"
        required = ", ".join(option.name for option in function.required)
        parts += [
            f"## {function.name}",
            f"`{keyword} {function.name}({required})`",
            function.summary,
        ]
        method = next((each for each in METHODS if function.name.startswith(each)), None)
        shared = [each for each in function.options if each in common]
        own = [each for each in function.options if each not in common]
        if method and function.name != method:
            parts.append(f"Takes the options of `{method}`, but stores no model.")
        elif method:
            parts += ["Takes the options of every method, and:", option_table(own)] if own else []
        else:
            parts += [option_table(own)] if own else []
            if shared:
                names = ", ".join(f"`{each.name}`" for each in shared)
                parts.append(f"Takes {names}, as the methods do.")
        parts.append(columns(function))
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PATH.write_text(render())
