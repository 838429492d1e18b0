"""Make a table from a formula, as CSV."""

import argparse

from annstudio.cli.shared import assignments, tell, write_table
from annstudio.data.making.sampling import Sampling, sample


def declare(parser: argparse.ArgumentParser) -> None:
    usual = Sampling()
    parser.add_argument("formula", metavar="FORMULA", help='such as "z = x^2 + sin(pi*y)"; a comparison gives classes')
    parser.add_argument(
        "--range", action="append", default=[], metavar="NAME=LOW:HIGH", help="such as x=0:2pi (default: -1:1)"
    )
    parser.add_argument("--rows", default=usual.rows, metavar="N", help="how many points (default: %(default)s)")
    parser.add_argument("--layout", default=usual.layout, help="random (the default) or grid")
    parser.add_argument(
        "--noise",
        default=usual.noise,
        metavar="S",
        help="the error's standard deviation, or the share of wrong classes",
    )
    parser.add_argument("--seed", default=usual.seed, metavar="N", help="the same seed gives the same table")
    parser.add_argument("-o", "--output", metavar="OUT.csv", help="write to this file in place of standard output")


def run(arguments: argparse.Namespace) -> None:
    ranges = {name: ends.split(":") for name, ends in assignments(arguments.range).items()}
    how = {name: getattr(arguments, name) for name in Sampling().as_text()}
    table = sample(arguments.formula, ranges, **how)
    tell(table.messages)
    write_table(table, arguments.output)
