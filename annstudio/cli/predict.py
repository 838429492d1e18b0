"""Answer a table's rows with a saved network, as CSV."""

import argparse

from annstudio.cli.shared import declare_data, read_data, tell, write_table
from annstudio.core.text import msg
from annstudio.files.network_file import load
from annstudio.files.writing import require_writable


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("network", metavar="NET.ann", help="a saved network")
    declare_data(parser)
    parser.add_argument(
        "--by-position", action="store_true", help="take the columns in the order of the inputs, whatever their names"
    )
    parser.add_argument("-o", "--output", metavar="OUT.csv", help="write to this file in place of standard output")


def run(arguments: argparse.Namespace) -> None:
    if arguments.output:
        require_writable(arguments.output, keep=[arguments.data, arguments.network])
    model, table = load(arguments.network), read_data(arguments)
    if not arguments.by_position and model.position_offer(table):
        tell([msg("The names differ, but the number of columns fits. If their order is the same, add --by-position.")])
    answers = model.annotate(table, arguments.by_position)
    tell(answers.messages)
    write_table(answers, arguments.output)
