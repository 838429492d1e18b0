"""Compare networks, or the values of one or two settings, on identical folds."""

import argparse
import sys
import time

from annstudio.analysis.comparison import Comparison, Design, run_comparison, sweep_values
from annstudio.analysis.standings import Standings
from annstudio.cli.shared import assignments, declare_data, print_json, print_table, read_data, tell
from annstudio.cli.train import _setup
from annstudio.core.progress import watched_by
from annstudio.core.settings import declared
from annstudio.core.table import is_text
from annstudio.core.text import Message, number
from annstudio.data.setup import Setup
from annstudio.files.csv_file import save_csv
from annstudio.files.writing import require_writable
from annstudio.networks import kind_of
from annstudio.networks.base import Network


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("keys", metavar="KEY[,KEY...]", help="the kinds of network, such as bp or bp,rbf,grnn")
    declare_data(parser)
    parser.add_argument("--target", action="append", metavar="COL", help="a column to predict (default: the last)")
    parser.add_argument("--input", action="append", metavar="COL", help="a column to predict from (default: the rest)")
    parser.add_argument(
        "--sweep", action="append", default=[], metavar="NAME=VALUES", help="such as hidden=2:11 or trainer=lm,gdx"
    )
    parser.add_argument(
        "--set", action="append", default=[], metavar="NAME=VALUE", help="a setting of the networks that have it"
    )
    for name, about in (declared(Setup) | declared(Design)).items():
        choices = f" ({', '.join(about.choices)})" if about.choices else ""
        parser.add_argument(f"--{name.replace('_', '-')}", help=f"{about.help}{choices}".replace("%", "%%"))
    parser.add_argument("--scheduler", metavar="ADDRESS", help="a Dask scheduler (default: this computer)")
    parser.add_argument("--workers", type=int, metavar="N", help="how many trials run at once (default: all cores)")
    parser.add_argument("-o", "--output", metavar="TABLE.csv", help="save the table")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace) -> None:
    comparison = Comparison(
        _networks(arguments.keys, assignments(arguments.set)),
        {name: sweep_values(name, text) for name, text in assignments(arguments.sweep).items()},
        Design(**{name: text for name in declared(Design) if (text := getattr(arguments, name)) is not None}),
    )
    if arguments.output:
        require_writable(arguments.output, keep=filter(None, [arguments.data, arguments.test]))
    table = read_data(arguments)
    tell(table.messages)
    # Here --validation names the folds, and not a share of the rows.
    setup = _setup(argparse.Namespace(**vars(arguments) | {"validation": None}))
    with _Progress() as progress, watched_by(progress.show):
        standings = run_comparison(comparison, table, setup, None, arguments.scheduler, arguments.workers)
    if arguments.output:
        save_csv(standings.board, arguments.output)
    if not arguments.json:
        print_standings(standings)
        return
    board = standings.board
    rows = [
        dict(zip(board, cells, strict=True)) for cells in zip(*(board[name].tolist() for name in board), strict=True)
    ]
    print_json(
        {
            "measure": str(standings.measure),
            "verdict": str(standings.verdict),
            "tone": standings.verdict and standings.verdict.tone,
            "rows": [{name: None if cell != cell else cell for name, cell in row.items()} for row in rows],
        }
    )


def print_standings(standings: Standings) -> None:
    columns = {
        name: list(cells) if is_text(cells) else ["" if cell != cell else number(cell) for cell in cells.tolist()]
        for name, cells in standings.board.items()
    }
    shown = {name: cells for name, cells in columns.items() if any(cells)}
    print(standings.verdict, "", f"{standings.measure}:", sep="\n")
    print_table(list(shown), zip(*shown.values(), strict=True))


def _networks(keys: str, settings: dict[str, str]) -> tuple[Network, ...]:
    networks = [kind_of(key)() for key in keys.split(",")]
    owners = {name: [one for one in networks if name.partition(".")[0] in one.as_text()] for name in settings}
    # A setting that none of them has goes to all, and is refused with the nearest name.
    return tuple(
        one.changed({name: text for name, text in settings.items() if one in (owners[name] or networks)})
        for one in networks
    )


class _Progress:
    """One line that rewrites itself on a terminal; elsewhere, a line every few seconds."""

    def __enter__(self) -> "_Progress":
        self._live, self._width = sys.stderr.isatty(), 0
        self._interval = 0.1 if self._live else 5.0
        self._due = time.monotonic() + self._interval
        return self

    def show(self, doing: Message | None, _: float | None) -> None:
        if doing and (now := time.monotonic()) >= self._due:
            self._due, self._width = now + self._interval, max(self._width, len(str(doing)))
            print(str(doing).ljust(self._width), end="\r" if self._live else "\n", file=sys.stderr)

    def __exit__(self, *_: object) -> None:
        if self._live:
            print(" " * self._width, end="\r", file=sys.stderr)
