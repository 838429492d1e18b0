"""A first look at a table: two of its columns against each other."""

import numpy as np

from annstudio.core.arrays import Array, Indices, thinned
from annstudio.core.figures import Axis, Choice, Figure, Layer, Notice, Options, Plot, Points
from annstudio.core.table import Table, is_date, is_number, is_text
from annstudio.core.text import msg

_MOST_POINTS = 4000
_MOST_COLOURS = 12


def scatter(table: Table, inputs: tuple[str, ...], target: str | None, options: Options) -> Figure:
    """By default a number to predict is drawn against an input, and classes colour two inputs."""
    if not table.rows:
        return Notice(msg("The table has no rows."))
    names, rows = list(table), thinned(table.rows, _MOST_POINTS)
    distinct = len(set(table[target][rows].tolist())) if target else 0
    colours = target if target and distinct <= (_MOST_COLOURS if is_text(table[target]) else 2) else None
    wanted = [name for name in inputs if is_number(table[name])] + list(inputs) + names
    first = wanted[0]
    second = target if target and not colours else next((name for name in wanted if name != first), first)
    across = Choice.of(options, "across", msg("Across"), names, names.index(first))
    up = Choice.of(options, "up", msg("Up"), names, names.index(second))
    (x, x_axis), (y, y_axis) = (_placed(table, names[choice.value], rows) for choice in (across, up))
    layers: list[Layer] = [Points(x, y, "train")]
    if colours:
        codes, labels = table.labels(colours)
        layers = [
            Points(x[codes[rows] == at], y[codes[rows] == at], at, labels[at])
            for at in np.unique(codes[rows]).tolist()
            if at >= 0
        ]
    caption = msg("{n} of the rows, at random.", n=len(rows)) if len(rows) < table.rows else ""
    return Plot(layers, x_axis, y_axis, caption=caption, controls=[across, up])


def _placed(table: Table, name: str, rows: Indices) -> tuple[Array, Axis]:
    column = table[name]
    if is_date(column):
        return (column[rows] - np.datetime64(0, "s")) / np.timedelta64(1, "s"), Axis(name, dates=True)
    if is_number(column):
        return column[rows], Axis(name)
    codes, labels = Table({name: column[rows]}).labels(name)
    # Spread out a little, or a category's rows would hide each other.
    jitter = np.random.default_rng(len(name)).uniform(-0.2, 0.2, len(rows))
    return np.where(codes >= 0, codes + jitter, np.nan), Axis(name, names=labels)
