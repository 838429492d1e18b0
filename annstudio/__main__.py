"""The window, or a command."""

import sys
from typing import TYPE_CHECKING

from annstudio.cli import COMMANDS, run

if TYPE_CHECKING:
    from annstudio.core.figures import Diagram, Plot


def _draw(figure: "Plot | Diagram", width: int, height: int) -> bytes:
    from annstudio.gui.offscreen import draw

    return draw(figure, width, height)


def main() -> int:
    arguments = sys.argv[1:]
    if len(arguments) > 1 or (arguments and (arguments[0] in COMMANDS or arguments[0].startswith("-"))):
        return run(arguments, _draw)
    from annstudio.gui.app import open_window

    return open_window(arguments[0] if arguments else None)


if __name__ == "__main__":
    sys.exit(main())
