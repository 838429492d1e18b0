"""Train a network on a table, and print the verdict."""

import argparse
import sys
import time
from pathlib import Path
from typing import Any

from annstudio.cli.shared import assignments, declare_data, print_json, print_table, read_data, tell
from annstudio.core.settings import declared
from annstudio.core.table import cell_text
from annstudio.core.text import msg, number
from annstudio.data.reading import parse_number, read_table
from annstudio.data.setup import Setup
from annstudio.data.split import PART_NAMES
from annstudio.files.csv_file import save_csv, write_csv
from annstudio.files.network_file import load, save
from annstudio.files.writing import require_writable
from annstudio.networks import kind_of
from annstudio.training.experiment import Experiment
from annstudio.training.history import Epoch
from annstudio.training.result import Result


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("key", metavar="KEY", help="the kind of network; see `annstudio networks`")
    declare_data(parser)
    parser.add_argument("--target", action="append", metavar="COL", help="a column to predict (default: the last)")
    parser.add_argument("--input", action="append", metavar="COL", help="a column to predict from (default: the rest)")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="a setting of the network")
    for name, about in declared(Setup).items():
        choices = f" ({', '.join(about.choices)})" if about.choices else ""
        table = " Or a second table." if name in PART_NAMES else ""
        parser.add_argument(f"--{name.replace('_', '-')}", help=f"{about.help}{choices}{table}".replace("%", "%%"))
    parser.add_argument("--start", metavar="NET.ann", help="a saved network to train further")
    parser.add_argument("-o", "--output", metavar="NET.ann", help="save the network, or a tour as .csv")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace) -> None:
    network = kind_of(arguments.key)().changed(assignments(arguments.set))
    if arguments.output:
        require_writable(arguments.output, keep=filter(None, [arguments.data, arguments.test, arguments.validation]))
    table = read_data(arguments)
    experiment = Experiment(network, table, _setup(arguments), load(arguments.start) if arguments.start else None)
    tell([*table.messages, *experiment.dataset.notes, *experiment.cautions])
    with _Progress() as progress:
        result = experiment.train(progress.show)
    if arguments.output and result.table is not None and arguments.output.lower().endswith(".csv"):
        save_csv(result.table, arguments.output)
    elif arguments.output:
        save(result.model, arguments.output)
    tell(result.score_notes)
    if arguments.json:
        print_json(_content(result, table.notes))
    else:
        print_result(result)


def print_result(result: Result) -> None:
    print(*filter(None, [result.verdict, result.ending, result.choice]), sep="\n")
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


def _setup(arguments: argparse.Namespace) -> Setup:
    given: dict[str, Any] = {name: value for name in declared(Setup) if (value := getattr(arguments, name)) is not None}
    for part in given.keys() & PART_NAMES:
        if parse_number(given[part]) is None and Path(given[part]).suffix:
            given[f"{part}_rows"] = read_table(given.pop(part), **assignments(arguments.read))
    names = {"targets": arguments.target, "inputs": arguments.input}
    given |= {role: tuple(columns) for role, columns in names.items() if columns}
    return Setup(**given)


def _content(result: Result, reading_notes: list[str]) -> dict[str, Any]:
    model = result.model
    return {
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
        "verdict": str(result.verdict),
        "tone": result.verdict.tone,
        "notes": [*reading_notes, *result.notes],
    } | (
        {}
        if result.table is None
        else {"table": {name: [*map(cell_text, cells)] for name, cells in result.table.items()}}
    )


class _Progress:
    """One line that rewrites itself on a terminal; elsewhere, a line every few seconds."""

    def __enter__(self) -> "_Progress":
        self._live = sys.stderr.isatty()
        self._interval = 0.1 if self._live else 5.0
        self._due = time.monotonic() + self._interval
        self._width = 0
        return self

    def show(self, epoch: Epoch) -> None:
        if (now := time.monotonic()) >= self._due:
            self._due = now + self._interval
            line = str(
                msg("start {start}, epoch {n}: error {error}", start=epoch.start, n=epoch.number, error=epoch.train)
            )
            self._width = max(self._width, len(line))
            print(line.ljust(self._width), end="\r" if self._live else "\n", file=sys.stderr)

    def __exit__(self, *_: object) -> None:
        if self._live:
            print(" " * self._width, end="\r", file=sys.stderr)
