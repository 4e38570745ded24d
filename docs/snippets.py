"""A page's snippets as one program."""

import re
import shlex


def as_script(page):
    """Python blocks as they are, SQL blocks on `con`, and `dbclust` commands."""
    lines = []
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
        if language == "python":
            lines.append(code)
        elif language == "sql":
            lines.append(
                f"for each in con.extract_statements({code!r}): con.execute(each.query).fetchall()"
            )
        elif language == "sh":
            commands = (
                shlex.split(line)[1:] for line in code.splitlines() if line.startswith("dbclust ")
            )
            lines += [
                f"import dbclust.cli; assert dbclust.cli.main({each}) == 0" for each in commands
            ]
    return "\n".join(lines)
