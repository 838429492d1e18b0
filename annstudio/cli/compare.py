"""Compare networks, or the values of one or two settings, on identical folds."""

import argparse

from annstudio.analysis.comparison import Comparison, Design, run_comparison, sweep_values
from annstudio.analysis.standings import Standings
from annstudio.cli.choices import chosen_setup, declare_choices, declare_settings
from annstudio.cli.progress import showing_trials
from annstudio.cli.shared import assignments, declare_data, print_json, print_table, read_data, tell
from annstudio.core.settings import declared
from annstudio.core.table import is_text
from annstudio.core.text import number
from annstudio.files.csv_file import save_csv
from annstudio.files.writing import require_writable
from annstudio.networks import kind_of
from annstudio.networks.base import Network


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("keys", metavar="KEY[,KEY...]", help="the kinds of network, such as bp or bp,rbf,grnn")
    declare_data(parser)
    # Here --validation names the folds, and not a share of the rows.
    declare_choices(parser, without=["validation"])
    parser.add_argument(
        "--sweep", action="append", default=[], metavar="NAME=VALUES", help="such as hidden=2:11 or trainer=lm,gdx"
    )
    parser.add_argument(
        "--set", action="append", default=[], metavar="NAME=VALUE", help="a setting of the networks that have it"
    )
    declare_settings(parser, declared(Design))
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
    setup = chosen_setup(arguments)
    with showing_trials():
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
            "rows": rows,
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
