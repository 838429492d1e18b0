"""The command line. Results go to standard output and progress to standard error; a user's mistake exits with 2."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from annstudio.core.errors import AnnError
from annstudio.core.text import tr

if TYPE_CHECKING:
    from annstudio.files.report import Draw

COMMANDS = (
    "networks",
    "inspect",
    "sample",
    "train",
    "predict",
    "forecast",
    "explain",
    "compare",
    "search",
    "export",
    "report",
    "example",
)


def run(arguments: Sequence[str], draw: "Draw | None" = None) -> int:
    """`draw` gives reports their figures."""
    parser = argparse.ArgumentParser(
        prog="annstudio",
        description="Classical neural networks. With no command, or with just a file, the window opens.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version")
    commands = parser.add_subparsers(dest="command", required=True)
    # Only the help needs them all, and loading the others would double the time of a short command.
    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        module = import_module(f"{__name__}.{name}")
        module.declare(command := commands.add_parser(name, help=module.__doc__, description=module.__doc__))
        command.set_defaults(carry_out=module.run)
    parser.set_defaults(draw=draw)
    parsed = parser.parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected output on Windows would otherwise be in a code page that cannot hold every column name.
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        parsed.carry_out(parsed)
        sys.stdout.flush()
    except AnnError as error:
        print(f"annstudio: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would complain again as it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (OSError, MemoryError) as error:
        # A full disk behind a redirection, or a machine with less memory than the stated limits assume.
        print(f"annstudio: {str(error) or tr('There is not enough memory. Use fewer rows.')}", file=sys.stderr)
        return 2
    return 0


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"ANN Studio {version('annstudio')}")
        parser.exit()
