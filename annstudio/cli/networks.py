"""List the kinds of network, or one kind's settings."""

import argparse
from collections.abc import Iterator

from annstudio.cli.shared import print_table
from annstudio.core.settings import Settings, declared, spelled
from annstudio.core.text import Text, msg
from annstudio.networks import kind_of, kinds


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("key", metavar="KEY", nargs="?", help="a kind, such as bp")


def run(arguments: argparse.Namespace) -> None:
    if not arguments.key:
        print_table(
            [msg("Key"), msg("Family"), msg("What it does"), msg("In MATLAB")],
            ((key, kind.family.value, kind.summary, ", ".join(kind.aliases)) for key, kind in kinds().items()),
        )
        return
    kind = kind_of(arguments.key)
    print(f"{kind.title}: {kind.summary}\n")
    print_table([msg("Setting"), msg("Default"), msg("Meaning"), msg("In MATLAB")], _rows(kind()))


def _rows(settings: Settings, prefix: str = "") -> Iterator[tuple[Text, ...]]:
    for name, about in declared(type(settings)).items():
        meaning = (
            msg("{help} One of: {keys}.", help=about.help, keys=", ".join(about.choices))
            if about.choices
            else about.help
        )
        yield prefix + name, spelled(getattr(settings, name)), meaning, about.matlab
        for key, option in about.options.items():
            yield f"  {prefix}{name}={key}", "", option.summary, ", ".join(option.aliases)
            yield from _rows(option(), f"    {prefix}{name}.")
