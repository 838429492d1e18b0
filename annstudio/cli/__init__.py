"""The command line. Results go to standard output and progress to standard error; a user's mistake exits with 2."""

import argparse
import io
import os
import sys
from collections.abc import Sequence

from annstudio.cli import compare, example, explain, export, forecast, inspect, networks, predict, report, search, train
from annstudio.core.errors import AnnError
from annstudio.core.text import tr
from annstudio.files.report import Draw

COMMANDS = {
    "networks": networks,
    "inspect": inspect,
    "train": train,
    "predict": predict,
    "forecast": forecast,
    "explain": explain,
    "compare": compare,
    "search": search,
    "export": export,
    "report": report,
    "example": example,
}


def run(arguments: Sequence[str], draw: Draw | None = None) -> int:
    """`draw` gives reports their figures."""
    parser = argparse.ArgumentParser(
        prog="annstudio",
        description="Classical neural networks. With no command, or with just a file, the window opens.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in COMMANDS.items():
        module.declare(commands.add_parser(name, help=module.__doc__, description=module.__doc__))
    parser.set_defaults(draw=draw)
    parsed = parser.parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected output on Windows would otherwise be in a code page that cannot hold every column name.
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        COMMANDS[parsed.command].run(parsed)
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
