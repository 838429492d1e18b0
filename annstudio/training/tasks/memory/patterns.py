"""A table as patterns: which columns are cells, which one names the rows, and how on and off are written."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.errors import DataError
from annstudio.core.progress import checkpoint
from annstudio.core.table import Table, blanks, cell_text, is_number, is_text
from annstudio.core.text import Message, msg
from annstudio.data.coding import CategoryCode, Coding, NumberCode
from annstudio.data.roles import Roles, is_whole, named
from annstudio.data.setup import Setup
from annstudio.networks.memory.base import MOST_PATTERNS
from annstudio.networks.memory.grid import stem


def pattern_roles(table: Table, setup: Setup, pairs: bool) -> Roles:
    """The targets are the answer's cells, if it differs from the cue, and the column of names."""
    if not table.rows:
        raise DataError(msg("The table has no rows."))
    targets = named(table, setup.targets or ())
    label = next((name for name in targets if not _is_cell(table, name)), None)
    answers = [name for name in targets if name != label]
    notes: list[Message] = []
    if setup.inputs is None:
        cues = [name for name in table if is_number(table[name]) and name not in targets]
        for name in _numbering(table, cues):
            cues.remove(name)
            notes.append(msg("“{name}” is not a cell: it numbers the patterns.", name=name))
    else:
        cues = [name for name in named(table, setup.inputs) if name != label]
    label = label or _names_column(table, {*cues, *answers})
    if not pairs:
        cues, answers = [name for name in table if name in {*cues, *answers}], []
    elif setup.targets is None and len(sides := [list(side) for _, side in groupby(cues, stem)]) == 2:
        cues, answers = sides
        notes.append(msg("Going by their names, {names} are the answer to the other cells.", names=answers))
    return Roles(tuple(cues), (*answers, *filter(None, [label])), label, tuple(notes))


def pattern_codings(table: Table, setup: Setup, roles: Roles) -> tuple[Coding, Coding]:
    """The cue's cells; and the answer's cells, followed by the names."""
    if not roles.inputs:
        raise DataError(msg("A memory needs patterns: a row for each, in columns of 0 and 1, or of −1 and 1."))
    answers = [name for name in roles.targets if name != roles.label]
    cues = _cell_codes(table, roles.inputs, setup)
    cells = _cell_codes(table, answers, setup) if answers else cues
    if roles.label is None:
        return Coding(cues), Coding(cells)
    if len(table.labels(roles.label)[1]) > MOST_PATTERNS:
        raise DataError(
            msg("“{name}” holds over {n} names. Choose another column for them.", name=roles.label, n=MOST_PATTERNS)
        )
    return Coding(cues), Coding((*cells, CategoryCode.fit(table, roles.label, np.arange(table.rows))))


def _is_cell(table: Table, name: str) -> bool:
    checkpoint()
    return is_number(table[name]) and not _strays(table, name).size


def _strays(table: Table, name: str) -> Array:
    column = table[name]
    return column[(column != 0) & (abs(column) != 1) & ~np.isnan(column)]


def _numbering(table: Table, numeric: Sequence[str]) -> list[str]:
    """A first or last column of other whole numbers, beside cells: the digits 0 to 9 as names, or row numbers."""
    ends = [name for name in dict.fromkeys([*numeric[:1], *numeric[-1:]]) if not _is_cell(table, name)]
    rest = [name for name in numeric if name not in ends]
    if len(rest) > 1 and all(is_whole(table[name]) for name in ends) and all(_is_cell(table, name) for name in rest):
        return ends
    return []


def _names_column(table: Table, taken: set[str]) -> str | None:
    spare = [name for name in table if name not in taken]
    numbered = [name for name in reversed(spare) if is_number(table[name]) and not _is_cell(table, name)]
    for name in [*(name for name in spare if is_text(table[name])), *numbered]:
        # The first rows of a long table of codes or measurements already hold too many.
        if len(table.take(slice(2 * MOST_PATTERNS)).labels(name)[1]) > MOST_PATTERNS:
            continue
        if not blanks(table[name]).any() and len(table.labels(name)[1]) <= MOST_PATTERNS:
            return name
    return None


def _cell_codes(table: Table, names: Sequence[str], setup: Setup) -> tuple[NumberCode, ...]:
    """Off codes as −1, on as 1, and a blank as 0."""
    for name in names:
        if not _is_cell(table, name):
            held = cell_text(_strays(table, name)[0]) if is_number(table[name]) else cell_text(table[name][0])
            raise DataError(
                msg(
                    "A memory stores patterns of 0 and 1, or of −1 and 1, but “{name}” holds {value}.",
                    name=name,
                    value=held,
                )
            )
    for name in names:
        if setup.fill != "drop" and (empty := blanks(table[name])).any():
            raise DataError(
                msg(
                    "Row {row} is blank in “{name}”. Only whole patterns can be stored: "
                    "fill the cell in, or leave the row out.",
                    row=int(empty.argmax()) + 1,
                    name=name,
                )
            )
    zero, minus = (next((name for name in names if (table[name] == off).any()), None) for off in (0, -1))
    if zero and minus:
        raise DataError(
            msg(
                "“{zero}” holds 0 and “{minus}” holds −1. Write all patterns with 0 and 1, or all with −1 and 1.",
                zero=zero,
                minus=minus,
            )
        )
    off = 0.0 if zero else -1.0
    middle = (off + 1) / 2
    return tuple(NumberCode(name, middle, 1 - middle, middle, off, 1.0) for name in names)
