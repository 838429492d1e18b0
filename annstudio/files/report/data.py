"""The data: its file, its columns, its parts, and what was left out or filled in."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from annstudio.core.progress import checkpoint
from annstudio.core.table import Table
from annstudio.core.text import Message, Text, counted, msg, percent
from annstudio.data.coding import CategoryCode, Code
from annstudio.data.split import PART_NAMES
from annstudio.data.summary import TYPE_NAMES, summarise
from annstudio.files.report.paper import Paper
from annstudio.files.report.subject import Subject
from annstudio.networks.base import Task
from annstudio.training.result import Result
from annstudio.training.tasks import handler_of

_MOST_COLUMNS = 40
_MOST_PATTERN_CELLS = 8
_MOST_NOTES = 30


def write_data(paper: Paper, subject: Subject) -> None:
    paper.heading(msg("Data"))
    if subject.result and subject.table is not None:
        _write_table(paper, subject.result, subject.table)
        return
    paper.paragraph(
        msg(
            "This network was saved without its table, so the rows, the scores and the fit cannot be shown. "
            "It keeps the verdict of its training, and the ranges of its training rows."
        )
    )
    model = subject.model
    sides = ((handler_of(model.network).target_role, model.targets), (msg("Input"), model.inputs))
    rows: list[list[Text]] = [[code.name, role, _range(code)] for role, side in sides for code in side.codes]
    few = rows[: _most_listed(model.network.task)]
    headers = [msg("Column"), msg("Role"), msg("In the training rows")]
    paper.table(headers, few, msg("The columns"), not_listed(len(rows) - len(few)))


def _write_table(paper: Paper, result: Result, table: Table) -> None:
    data, task = result.dataset, result.requested.task
    size = {"rows": table.rows, "columns": len(table)}
    if table.name:
        paper.paragraph(
            msg("The table “{name}” has {rows} rows and {columns} columns.", name=Path(table.name).name, **size)
        )
    else:
        paper.paragraph(msg("The table has {rows} rows and {columns} columns.", **size))
    marked = [*data.roles.targets, *filter(None, [data.roles.label])]
    roles = dict.fromkeys(data.roles.inputs, msg("Input"))
    roles |= dict.fromkeys(marked, handler_of(result.requested).target_role)
    roles |= {name: msg("Time##role") for name in data.context.get("clock", {}).get("columns", ()) if name in table}
    by_weight = dict.fromkeys([*filter(None, [data.roles.label]), *marked, *roles, *table])
    shown = set(list(by_weight)[: _most_listed(task)])
    rows: list[list[Text]] = []
    for name in filter(shown.__contains__, table):
        checkpoint()
        summary = summarise(table, name)
        rows.append([name, roles.get(name, msg("Not used")), TYPE_NAMES[summary.type], summary.contents])
    headers = [msg("Column"), msg("Role"), msg("Type"), msg("Range or values")]
    paper.table(headers, rows, msg("The columns"), not_listed(len(table) - len(rows)))
    if len(data.parts) > 1:
        total = sum(len(part.rows) for part in data.parts.values())
        shares: list[list[Text]] = [
            [PART_NAMES[name], f"{len(part.rows):,}", percent(len(part.rows) / total), Path(part.table.name).name]
            for name, part in data.parts.items()
        ]
        width = 4 if len({row[3] for row in shares}) > 1 else 3
        headers = [msg("Part"), msg("Rows"), msg("Share"), msg("File")]
        paper.table(headers[:width], [row[:width] for row in shares], msg("The split"))
    notes = list(dict.fromkeys(map(str, [*table.messages, *data.notes, *_fillings(result)])))
    if notes:
        paper.heading(msg("Notes on the data"), 2)
        hidden = len(notes) - _MOST_NOTES
        paper.bullets([*notes[:_MOST_NOTES], *([msg("and {n} more", n=hidden)] if hidden > 0 else [])])


def _fillings(result: Result) -> Iterator[Message]:
    if result.requested.task not in (Task.SUPERVISED, Task.CLASSIFY, Task.CLUSTER):
        return
    inputs, counts = result.dataset.inputs, np.zeros(len(result.dataset.inputs.codes), int)
    for part in result.dataset.parts.values():
        counts += [np.count_nonzero(~np.isfinite(values[part.rows])) for values in inputs.read(part.table)]
    for code, count in zip(inputs.codes, counts.tolist(), strict=True):
        if count:
            yield counted(
                count,
                "In “{name}”, {n} cell was filled in with {value}.",
                "In “{name}”, {n} cells were filled in with {value}.",
                name=code.name,
                value=code.shown(code.fill),
            )


def _most_listed(task: Task) -> int:
    """A pattern's cells are all alike, so a handful will do."""
    return _MOST_PATTERN_CELLS if task is Task.MEMORY else _MOST_COLUMNS


def not_listed(hidden: int) -> Text:
    return counted(hidden, "{n} more column is not listed.", "{n} more columns are not listed.") if hidden else ""


def _range(code: Code) -> Message:
    if isinstance(code, CategoryCode):
        return msg("{n} values: {labels}", n=len(code.levels), labels=code.levels)
    return msg("{low} to {high}", low=code.shown(code.low), high=code.shown(code.high))
