"""Write a saved network as a workbook, a formula, code or ONNX."""

import argparse

from annstudio.files.exports import FORMATS, export
from annstudio.files.network_file import load
from annstudio.files.writing import require_writable


def declare(parser: argparse.ArgumentParser) -> None:
    formats = ", ".join(f"{suffix} ({own.title})" for suffix, own in FORMATS.items())
    parser.add_argument("network", metavar="NET.ann", help="a saved network")
    parser.add_argument("output", metavar="OUT", help=f"the file to write. Its suffix chooses the format: {formats}")


def run(arguments: argparse.Namespace) -> None:
    require_writable(arguments.output, keep=[arguments.network])
    export(load(arguments.network), arguments.output)
