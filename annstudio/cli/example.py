"""List the built-in examples, or run one and print its outcome."""

import argparse
from collections.abc import Callable

from annstudio.cli.compare import print_standings
from annstudio.cli.shared import print_table
from annstudio.cli.train import print_result
from annstudio.core.figures import Button, Options, Page, Sheet, Slider
from annstudio.core.table import cell_text
from annstudio.core.text import msg, number
from annstudio.examples import example, examples
from annstudio.training.arithmetic import before_training


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", nargs="?", help="an example, such as bp-curve")


def run(arguments: argparse.Namespace) -> None:
    if not arguments.name:
        print_table([msg("Name"), msg("Example")], ((name, one.title) for name, one in examples().items()))
        return
    chosen = example(arguments.name)
    print(chosen.title, chosen.watch, sep="\n")
    if chosen.pages:
        _print_view(chosen.pages)
        return
    if chosen.by_hand:
        first = chosen.runs[0]
        print(f"\n{before_training(first.network, first.table(), first.setup, first.start)}")
        return
    if standings := chosen.compare():
        print()
        print_standings(standings)
        return
    for run, result in zip(chosen.runs, chosen.train(), strict=True):
        settings = [f"{name}={text}" for name, text in run.network.unusual().items()]
        print(f"\n{run.table().name}:", run.network.key, *settings)
        print_result(result)


def _print_view(pages: Callable[[Options], list[Page]]) -> None:
    """What each of the view's buttons sets, and the tables that follow from it."""
    figures = [picture.draw() for picture in pages({})[0].pictures]
    for button in (control for figure in figures for control in figure.controls if isinstance(control, Button)):
        page = pages(button.sets)[0]
        sliders = (control for control in page.controls if isinstance(control, Slider))
        print("\n" + ", ".join(f"{slider.label} = {number(slider.value * slider.notch)}" for slider in sliders))
        for picture in page.pictures:
            if isinstance(sheet := picture.draw(), Sheet):
                print(picture.title)
                print_table(sheet.headers, zip(*(map(cell_text, column) for column in sheet.columns), strict=True))
