"""The command line."""

import re
import sys
from collections.abc import Sequence

import duckdb

from ..core.errors import DbclustError
from . import commands
from .arguments import flag, parse
from .printing import tolerate_narrow_console
from .start_up import leave_pandas_unloaded


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:  # the process is ours
        leave_pandas_unloaded()
    tolerate_narrow_console()
    is_sql = False
    try:
        given = parse(arguments)
        is_sql = given.command == "sql"
        getattr(commands, given.command)(given)
    except BrokenPipeError:  # as under `| head`
        sys.stdout = None
    except (DbclustError, duckdb.Error, OSError, RuntimeError) as error:
        message = str(error).partition("\nLINE ")[0].removeprefix("Invalid Input Error: ")
        if not is_sql:
            message = re.sub(r"\b(\w+) := true", lambda found: flag(found[1]), message)
        print("dbclust:", " ".join(message.split()), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("dbclust: interrupted", file=sys.stderr)
        return 130
    return 0
