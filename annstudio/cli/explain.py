"""Say which inputs of a saved network matter, how its answer follows them, or which are best, as CSV."""

import argparse

from annstudio.analysis.explain import best_inputs, importance, response
from annstudio.cli.progress import showing_trials
from annstudio.cli.shared import assignments, declare_reading, read_data, tell, write_table
from annstudio.core.errors import SettingError
from annstudio.core.text import msg
from annstudio.files.network_file import load
from annstudio.files.writing import require_writable


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("network", metavar="NET.ann", help="a saved network")
    parser.add_argument(
        "data", metavar="DATA", nargs="?", help="rows to shuffle; with --best, the rows that it was trained on"
    )
    declare_reading(parser)
    question = parser.add_mutually_exclusive_group()
    question.add_argument(
        "--vary", action="append", metavar="COL", help="the answer over this input's range; twice for a grid"
    )
    question.add_argument("--best", metavar="GOAL", help="the inputs for max, min, a value to hit, or a class")
    parser.add_argument("--hold", action="append", default=[], metavar="COL=VALUE", help="keep an input at this value")
    parser.add_argument("--anywhere", action="store_true", help="let --best go far from the rows of DATA")
    parser.add_argument("--target", metavar="COL", help="the target to explain (default: the first)")
    parser.add_argument("--steps", type=int, default=50, metavar="N", help="points along each varied input")
    parser.add_argument("-o", "--output", metavar="OUT.csv", help="write to this file in place of standard output")


def run(arguments: argparse.Namespace) -> None:
    varied, held = arguments.vary or [], assignments(arguments.hold)
    if len(varied) > 2:
        raise SettingError(msg("Vary one input or two."))
    if held and not varied and arguments.best is None:
        raise SettingError(msg("--hold goes with --vary or --best."))
    if arguments.output:
        require_writable(arguments.output, keep=filter(None, [arguments.network, arguments.data]))
    model, table = load(arguments.network), read_data(arguments) if arguments.data and not varied else None
    with showing_trials():
        if varied:
            found = response(model, *varied, at=held, steps=arguments.steps)
        elif arguments.best is not None:
            found = best_inputs(
                model, arguments.best, target=arguments.target, fixed=held, near=not arguments.anywhere, table=table
            )
        else:
            found = importance(model, table, target=arguments.target)
    tell(found.messages)
    write_table(found, arguments.output)
