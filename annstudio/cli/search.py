"""Find the best network for a table within a time budget, and print the verdict."""

import argparse
import math
from typing import Any

from annstudio.analysis.search import run_search
from annstudio.analysis.search_outcome import Found
from annstudio.cli.choices import chosen_setup, declare_choices
from annstudio.cli.progress import showing_trials
from annstudio.cli.shared import declare_data, print_json, print_table, read_data, tell
from annstudio.cli.train import result_content
from annstudio.core.table import is_number
from annstudio.core.text import msg, number
from annstudio.files.network_file import save
from annstudio.files.report import Subject, require_report_name, write_report
from annstudio.files.writing import require_writable

_MOST_PRINTED = 10


def declare(parser: argparse.ArgumentParser) -> None:
    declare_data(parser)
    declare_choices(parser, without=["validation"])
    parser.add_argument("--seconds", type=float, default=10, metavar="S", help="how long to search (default: 10)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="a Dask scheduler to run the trials on")
    parser.add_argument("-o", "--output", metavar="NET.ann", help="save the best network")
    parser.add_argument("--single", action="store_true", help="take the best single network, and never a committee")
    parser.add_argument("--report", metavar="OUT.docx", help="write a Word report")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace) -> None:
    if arguments.output:
        require_writable(arguments.output, keep=filter(None, [arguments.data, arguments.test]))
    if arguments.report:
        require_report_name(arguments.report)
    table = read_data(arguments)
    tell(table.messages)
    with showing_trials():
        found = run_search(table, chosen_setup(arguments), arguments.seconds, scheduler=arguments.scheduler)
    result = found.single if arguments.single else found.best
    tell([*result.dataset.notes, *result.score_notes])
    if arguments.output:
        save(result.model, arguments.output)
    if arguments.report:
        write_report(Subject(result.model, result, table, standings=found.standings), arguments.report, arguments.draw)
    verdict = found.verdict if result is found.best else result.verdict
    if arguments.json:
        search = {"verdict": str(verdict), "tone": verdict.tone, "requested": result.requested.unusual()}
        print_json(result_content(result, table.notes) | search | _board(found))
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
