"""Find the best network for a table within a time budget, and print the verdict."""

import argparse
import math
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from annstudio.analysis.search import run_search
from annstudio.analysis.search_outcome import Found
from annstudio.cli.shared import declare_data, print_json, print_table, read_data, tell
from annstudio.cli.train import _content, _setup
from annstudio.core.progress import Cancelled, watched_by
from annstudio.core.settings import declared
from annstudio.core.table import is_number
from annstudio.core.text import Message, msg, number, percent
from annstudio.data.setup import Setup
from annstudio.data.split import PART_NAMES
from annstudio.files.network_file import save
from annstudio.files.writing import require_writable

_MOST_PRINTED = 10
_PROGRESS_EVERY = 2.0


def declare(parser: argparse.ArgumentParser) -> None:
    declare_data(parser)
    parser.add_argument("--target", action="append", metavar="COL", help="a column to predict (default: the last)")
    parser.add_argument("--input", action="append", metavar="COL", help="a column to predict from (default: the rest)")
    parser.add_argument("--seconds", type=float, default=10, metavar="S", help="how long to search (default: 10)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="a Dask scheduler to run the trials on")
    for name, about in declared(Setup).items():
        choices = f" ({', '.join(about.choices)})" if about.choices else ""
        table = " Or a second table." if name in PART_NAMES else ""
        if name != "validation":
            parser.add_argument(f"--{name.replace('_', '-')}", help=f"{about.help}{choices}{table}".replace("%", "%%"))
    parser.add_argument("-o", "--output", metavar="NET.ann", help="save the best network")
    parser.add_argument("--single", action="store_true", help="take the best single network, and never a committee")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.set_defaults(validation=None)


def run(arguments: argparse.Namespace) -> None:
    if arguments.output:
        require_writable(arguments.output, keep=filter(None, [arguments.data, arguments.test]))
    table = read_data(arguments)
    tell(table.messages)
    with _progress():
        found = run_search(table, _setup(arguments), arguments.seconds, scheduler=arguments.scheduler)
    result = found.single if arguments.single else found.best
    tell([*result.dataset.notes, *result.score_notes])
    if arguments.output:
        save(result.model, arguments.output)
    verdict = found.verdict if result is found.best else result.verdict
    if arguments.json:
        search = {"verdict": str(verdict), "tone": verdict.tone, "requested": result.requested.unusual()}
        print_json(_content(result, table.notes) | search | _board(found))
        return
    print(verdict, end="\n\n")
    print_table(
        [msg("Network"), found.standings.measure, msg("Folds"), msg("Note")],
        (
            [one.name, number(one.mean), str(one.errors.size), one.note or ""]
            for place, one in enumerate(found.standings.contenders)
            if place < _MOST_PRINTED or one.network is None
        ),
    )


def _board(found: Found) -> dict[str, Any]:
    columns = {
        name: [cell if math.isfinite(cell) else None for cell in cells.tolist()] if is_number(cells) else list(cells)
        for name, cells in found.board.items()
    }
    return {"measure": str(found.standings.measure), "board": columns}


@contextmanager
def _progress() -> Iterator[None]:
    """A line now and then. Ctrl+C ends the search with the best so far."""
    interrupted, due = threading.Event(), time.monotonic() + _PROGRESS_EVERY

    def watch(doing: Message | None, done: float | None) -> None:
        nonlocal due
        if interrupted.is_set():
            raise Cancelled
        if doing and done is not None and time.monotonic() > due:
            due = time.monotonic() + _PROGRESS_EVERY
            print(doing, percent(round(done, 2)), file=sys.stderr)

    before = signal.signal(signal.SIGINT, lambda *_: interrupted.set())
    try:
        with watched_by(watch):
            yield
    except Cancelled:
        raise KeyboardInterrupt from None
    finally:
        signal.signal(signal.SIGINT, before)
