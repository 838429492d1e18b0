"""A table put in time order, with exactly one row for each step."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.core.errors import DataError
from annstudio.core.progress import checkpoint
from annstudio.core.table import Table, cell_text, is_number, is_text
from annstudio.core.text import Message, counted, msg
from annstudio.data.series.clock import Clock, times_in

_MOST_REPEATED = 0.2
_MOST_STRETCH = 3
"""Times that would need more than this many steps per row are not evenly spaced."""


@dataclass(frozen=True, eq=False)
class Regular:
    table: Table
    """The time, then the columns asked for. An absent step is a row of blanks."""
    clock: Clock
    places: Indices
    """Where each of the given rows went, or -1 for one without a time."""
    notes: list[Message]


def regular(table: Table, names: Sequence[str], clock: Clock | tuple[str, ...]) -> Regular:
    """`clock` is a model's, or the time columns to work one out from."""
    columns = clock.columns if isinstance(clock, Clock) else clock
    times = clock.checked(times_in(table, columns)) if isinstance(clock, Clock) else times_in(table, columns)
    timed = np.flatnonzero(~np.isnan(times))
    distinct, own = _ranked(times[timed])
    checkpoint()
    if not distinct.size:
        raise DataError(msg("No row has a time."))
    clock = clock if isinstance(clock, Clock) else Clock.of(columns, distinct)
    notes = _notes_on_order(clock, table.rows, own, distinct)

    checkpoint()
    ticks = clock.ticks(distinct)
    strides = np.diff(ticks) / clock.step
    steps = np.rint(strides)
    if steps.size and (np.mean(abs(strides - steps) > 0.25) > 0.1 or steps.sum() > _MOST_STRETCH * len(ticks)):
        steps = np.ones(len(steps))
        notes.append(msg("The times are not evenly spaced. They set the order, and each row counts as one step."))
    positions = np.append(0, np.cumsum(steps)).astype(np.intp)
    count = int(positions[-1]) + 1
    if absent := count - 1 - int(np.count_nonzero(steps)):
        notes.append(counted(absent, "{n} step is absent from the table.", "{n} steps are absent from the table."))
    places = np.full(table.rows, -1)
    places[timed] = positions[own]

    checkpoint()
    stamps = clock.times(np.interp(np.arange(count), positions, ticks))
    spread = {name: _spread(table[table.require(name)][timed], places[timed], count) for name in names}
    title = clock.name if clock.name not in spread else f"{clock.name} (time)"
    marks = {name: table.blanked.get(table.require(name), {}) for name in names}
    blanked = {
        name: {mark: places[rows][places[rows] >= 0] for mark, rows in own.items()} for name, own in marks.items()
    }
    return Regular(Table({title: stamps, **spread}, name=table.name, blanked=blanked), clock, places, notes)


def _ranked(times: Array) -> tuple[Array, Indices]:
    """The different times in order, and each one's place among them. Most tables need no sorting."""
    return (times, np.arange(len(times))) if np.all(times[1:] > times[:-1]) else np.unique(times, return_inverse=True)


def _notes_on_order(clock: Clock, rows: int, own: Indices, distinct: Array) -> list[Message]:
    if not clock.columns:
        return [msg("No column tells the time, so the rows are taken in their order, oldest first.")]
    notes = [msg("“{name}” tells the time, in steps of {interval}.", name=clock.name, interval=clock.interval)]
    if untimed := rows - len(own):
        notes.append(
            counted(untimed, "{n} row has no time and is left out.", "{n} rows have no time and are left out.")
        )
    if np.any(np.diff(own) < 0):
        notes.append(msg("The rows were put in time order."))
    if repeated := len(own) - len(distinct):
        example = cell_text(distinct[np.bincount(own).argmax()])
        if repeated > max(2, _MOST_REPEATED * len(own)):
            raise DataError(
                msg(
                    "Many rows share their time, such as {time}, so this looks like several series in one table. "
                    "Keep the rows of one of them, or choose another time column.",
                    time=example,
                )
            )
        notes.append(
            counted(
                repeated,
                "{n} row repeats a time ({time}), and the two were averaged.",
                "{n} rows repeat a time, such as {time}. Rows of one time were averaged.",
                time=example,
            )
        )
    return notes


def _spread(column: Array, places: Indices, count: int) -> Array:
    checkpoint()
    if is_number(column):
        known = ~np.isnan(column)
        sums, counts = (np.bincount(places[known], weights, count) for weights in (column[known], None))
        return np.where(counts > 0, sums / np.maximum(counts, 1), np.nan)
    spread = np.full(count, "" if is_text(column) else np.datetime64("NaT"), column.dtype)
    spread[places] = column
    return spread
