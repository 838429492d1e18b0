"""Forecast the steps after a saved network's last rows, or after a newer table, as CSV."""

import argparse

from annstudio.cli.shared import assignments, declare_reading, write_table
from annstudio.data.reading import read_table
from annstudio.files.network_file import load
from annstudio.files.writing import require_writable


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("network", metavar="NET.ann", help="a saved forecaster")
    parser.add_argument("--steps", type=int, metavar="N", help="how far ahead (default: the tested horizon)")
    parser.add_argument("--future", metavar="DATA", help="the outside inputs for those steps, where they are needed")
    parser.add_argument("--history", metavar="DATA", help="a newer table to go on from")
    declare_reading(parser)
    parser.add_argument("-o", "--output", metavar="OUT.csv", help="write to this file in place of standard output")


def run(arguments: argparse.Namespace) -> None:
    sources = (arguments.future, arguments.history)
    if arguments.output:
        require_writable(arguments.output, keep=filter(None, [arguments.network, *sources]))
    model = load(arguments.network)
    future, history = (read_table(path, **assignments(arguments.read)) if path else None for path in sources)
    write_table(model.forecast(arguments.steps, future, history), arguments.output)
