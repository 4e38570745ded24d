"""The command line."""

import sys
from collections.abc import Sequence

import duckdb

from ..core.errors import DbclustError
from . import commands
from .arguments import parse
from .printing import tolerate_narrow_console
from .start_up import leave_pandas_unloaded


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:  # the process is ours
        leave_pandas_unloaded()
    tolerate_narrow_console()
    try:
        given = parse(arguments)
        getattr(commands, given.command)(given)
    except BrokenPipeError:  # as under `| head`
        sys.stdout = None
    except (DbclustError, duckdb.Error, OSError, RuntimeError) as error:
        message = str(error).partition("\nLINE ")[0].removeprefix("Invalid Input Error: ")
        print("dbclust:", " ".join(message.split()), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("dbclust: interrupted", file=sys.stderr)
        return 130
    return 0
