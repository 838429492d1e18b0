"""Show how a file is read: its columns, their types, its rows and the notes."""

import argparse

from annstudio.cli.shared import declare_data, print_json, print_table, read_data
from annstudio.core.text import msg
from annstudio.data.summary import TYPE_NAMES, summarise


def declare(parser: argparse.ArgumentParser) -> None:
    declare_data(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace) -> None:
    table = read_data(arguments)
    summaries = {name: summarise(table, name) for name in table}
    if arguments.json:
        columns = [
            {"name": name, "type": summary.type, "missing": summary.blanks, "summary": str(summary.contents)}
            for name, summary in summaries.items()
        ]
        print_json({"rows": table.rows, "columns": columns, "notes": table.notes})
        return
    print(msg("Rows: {rows}. Columns: {columns}.", rows=table.rows, columns=len(table)), end="\n\n")
    print_table(
        [msg("Column"), msg("Type"), msg("Summary")],
        ((name, TYPE_NAMES[summary.type], summary.contents) for name, summary in summaries.items()),
    )
    for note in table.notes:
        print(f"note: {note}")
