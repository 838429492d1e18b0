"""The window, or a command."""

import sys

from annstudio.cli import COMMANDS, run
from annstudio.gui.offscreen import draw


def main() -> int:
    arguments = sys.argv[1:]
    if len(arguments) > 1 or (arguments and (arguments[0] in COMMANDS or arguments[0].startswith("-"))):
        return run(arguments, draw)
    from annstudio.gui.app import open_window

    return open_window(arguments[0] if arguments else None)


if __name__ == "__main__":
    sys.exit(main())
