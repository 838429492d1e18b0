"""The options about the data that every command that trains has."""

import argparse
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from annstudio.cli.shared import assignments
from annstudio.core.settings import Setting, declared
from annstudio.data.reading import parse_number, read_table
from annstudio.data.setup import Setup
from annstudio.data.split import PART_NAMES


def declare_choices(parser: argparse.ArgumentParser, without: Collection[str] = ()) -> None:
    parser.add_argument("--target", action="append", metavar="COL", help="a column to predict (default: the last)")
    parser.add_argument("--input", action="append", metavar="COL", help="a column to predict from (default: the rest)")
    own = {name: about for name, about in declared(Setup).items() if name not in without}
    declare_settings(parser, own, takes_tables=PART_NAMES)
    parser.set_defaults(choices=list(own))


def declare_settings(
    parser: argparse.ArgumentParser, settings: Mapping[str, Setting], takes_tables: Collection[str] = ()
) -> None:
    for name, about in settings.items():
        choices = f" ({', '.join(about.choices)})" if about.choices else ""
        table = " Or a second table." if name in takes_tables else ""
        parser.add_argument(f"--{name.replace('_', '-')}", help=f"{about.help}{choices}{table}".replace("%", "%%"))


def chosen_setup(arguments: argparse.Namespace) -> Setup:
    given: dict[str, Any] = {
        name: value for name in arguments.choices if (value := getattr(arguments, name)) is not None
    }
    for part in given.keys() & PART_NAMES:
        if parse_number(given[part]) is None and Path(given[part]).suffix:
            given[f"{part}_rows"] = read_table(given.pop(part), **assignments(arguments.read))
    names = {"targets": arguments.target, "inputs": arguments.input}
    given |= {role: tuple(columns) for role, columns in names.items() if columns}
    return Setup(**given)
