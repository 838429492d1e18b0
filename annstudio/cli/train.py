"""Train a network on a table, and print the verdict."""

import argparse
import dataclasses
import sys
from typing import Any

from annstudio.analysis.explain.conformal import USUAL_LEVEL, in_words, require_level, with_intervals
from annstudio.cli.choices import chosen_setup, declare_choices
from annstudio.cli.progress import ProgressLine, showing_trials
from annstudio.cli.shared import assignments, declare_data, print_json, print_table, read_data, tell
from annstudio.core.errors import AnnError
from annstudio.core.table import cell_text
from annstudio.core.text import msg, number
from annstudio.data.split import PART_NAMES
from annstudio.files.csv_file import save_csv, write_csv
from annstudio.files.network_file import load, save
from annstudio.files.report import Subject, require_report_name, write_report
from annstudio.files.writing import require_writable
from annstudio.networks import kind_of
from annstudio.training.experiment import Experiment
from annstudio.training.result import Result


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("key", metavar="KEY", help="the kind of network; see `annstudio networks`")
    declare_data(parser)
    declare_choices(parser)
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="a setting of the network")
    parser.add_argument("--start", metavar="NET.ann", help="a saved network to train further")
    parser.add_argument(
        "--intervals",
        type=float,
        nargs="?",
        const=USUAL_LEVEL,
        metavar="LEVEL",
        help="add prediction intervals (default level: 0.9)",
    )
    parser.add_argument("-o", "--output", metavar="NET.ann", help="save the network, or a tour as .csv")
    parser.add_argument("--report", metavar="OUT.docx", help="write a Word report")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace) -> None:
    network = kind_of(arguments.key)().changed(assignments(arguments.set))
    if arguments.intervals is not None:
        require_level(arguments.intervals)
    if arguments.output:
        require_writable(arguments.output, keep=filter(None, [arguments.data, arguments.test, arguments.validation]))
    if arguments.report:
        require_report_name(arguments.report)
    table = read_data(arguments)
    experiment = Experiment(network, table, chosen_setup(arguments), load(arguments.start) if arguments.start else None)
    tell([*table.messages, *experiment.dataset.notes, *experiment.cautions])
    with ProgressLine() as line:
        result = experiment.train(
            lambda epoch: line.show(
                msg("start {start}, epoch {n}: error {error}", start=epoch.start, n=epoch.number, error=epoch.train)
            )
        )
    if arguments.intervals is not None:
        result = _with_intervals(result, arguments.intervals)
    if arguments.output and result.table is not None and arguments.output.lower().endswith(".csv"):
        save_csv(result.table, arguments.output)
    elif arguments.output:
        save(result.model, arguments.output)
    if arguments.report:
        write_report(Subject(result.model, result, table, experiment.setup.seed), arguments.report, arguments.draw)
    tell(result.score_notes)
    if arguments.json:
        print_json(result_content(result, table.notes))
    else:
        print_result(result)


def _with_intervals(result: Result, level: float) -> Result:
    """A network that cannot have them is still worth keeping."""
    try:
        with showing_trials():
            return with_intervals(result, level)
    except AnnError as error:
        tell([error.message])
        return result


def print_result(result: Result) -> None:
    print(*filter(None, [result.verdict, result.ending, result.choice]), sep="\n")
    if intervals := result.intervals:
        for name in intervals.half_widths:
            print(*in_words(intervals, name))
    if result.table is not None:
        write_csv(result.table, sys.stdout, line_end="\n")
    rows = [(part, target, scores) for part, targets in result.scores.items() for target, scores in targets.items()]
    if metrics := list(dict.fromkeys(metric for _, _, scores in rows for metric in scores)):
        print()
        print_table(
            [msg("Rows"), msg("Target"), *metrics],
            (
                [PART_NAMES[part], target, *(number(own[m]) if m in own else "" for m in metrics)]
                for part, target, own in rows
            ),
        )


def result_content(result: Result, reading_notes: list[str]) -> dict[str, Any]:
    model = result.model
    content: dict[str, Any] = {
        "network": model.network.key,
        "settings": model.network.as_text(),
        "chosen": result.chosen,
        "inputs": model.inputs.names,
        "targets": model.targets.names,
        "rows": {name: len(part.rows) for name, part in result.dataset.parts.items()},
        "epochs": result.epochs,
        "stop_reason": result.stop_reason,
        "seconds": result.outcome.seconds,
        "scores": result.scores,
        "beats_baseline": result.beats_baseline,
        "intervals": result.intervals and dataclasses.asdict(result.intervals),
        "verdict": str(result.verdict),
        "tone": result.verdict.tone,
        "notes": [*reading_notes, *result.notes],
    }
    if result.table is not None:
        content["table"] = {name: [*map(cell_text, cells)] for name, cells in result.table.items()}
    return content
