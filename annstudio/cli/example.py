"""List the built-in examples, or run one and print its outcome."""

import argparse

from annstudio.cli.compare import print_standings
from annstudio.cli.shared import print_table
from annstudio.cli.train import print_result
from annstudio.core.text import msg
from annstudio.examples import example, examples


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", nargs="?", help="an example, such as bp-curve")


def run(arguments: argparse.Namespace) -> None:
    if not arguments.name:
        print_table([msg("Name"), msg("Example")], ((name, one.title) for name, one in examples().items()))
        return
    chosen = example(arguments.name)
    print(chosen.title, chosen.watch, sep="\n")
    if standings := chosen.compare():
        print()
        print_standings(standings)
        return
    for run, result in zip(chosen.runs, chosen.train(), strict=True):
        settings = [f"{name}={text}" for name, text in run.network.unusual().items()]
        print(f"\n{run.table().name}:", run.network.key, *settings)
        print_result(result)
