"""What one unit responds to, for the pop-up over a network diagram."""

import math
from collections.abc import Sequence

import numpy as np

from annstudio.core.arrays import Array, thinned
from annstudio.core.figures import Axis, Curve, Figure, Image, Notice, Picture, Plot, Sheet
from annstudio.core.text import Message, Text, msg
from annstudio.data.coding import CategoryCode, Coding, NumberCode
from annstudio.networks.memory.grid import Grid, stem
from annstudio.numerics.stages import Affine, Distance, Logarithm, Stage, forward

_CURVE_POINTS, _PLANE_POINTS = 200, 48
_MOST_LISTED = 8
_MOST_VARIED = 1600
_FEWEST_PIXELS = 16


def response(inputs: Coding, stages: Sequence[Stage], unit: int, title: Text) -> Picture:
    """`stages` lead from the coded inputs up to the unit's layer. Without any, the unit is an input."""
    return Picture(title, lambda: _figure(inputs, stages, unit) if stages else _input(inputs, unit))


@np.errstate(all="ignore")
def _figure(inputs: Coding, stages: Sequence[Stage], unit: int) -> Figure:
    numbers = [code for code in inputs.codes if isinstance(code, NumberCode) and code.low < code.high]
    if len(numbers) == len(inputs.codes) <= 2:
        return _sweep(inputs, numbers, stages, unit)
    values, meaning = _leanings(inputs, stages, unit)
    if grid := _pixels(inputs):
        picture = Image(grid.image(values)[::-1], (0, grid.columns, 0, grid.rows), "diverging", label=meaning)
        return Plot([picture], Axis(hidden=True), Axis(hidden=True), equal=True)
    strongest = np.argsort(-abs(np.nan_to_num(values)), kind="stable")[:_MOST_LISTED]
    shading = np.nan_to_num(values[strongest, None] / (abs(values[strongest[0]]) or 1))
    return Sheet([meaning], [values[strongest]], [inputs.units[at] for at in strongest], shading, digits=3)


def _input(inputs: Coding, unit: int) -> Notice:
    code = next(code for code, head in zip(inputs.codes, inputs.heads, strict=True) if unit < head.units.stop)
    if isinstance(code, CategoryCode):
        return Notice(msg("An input that is 1 for this category, and otherwise 0."))
    return Notice(msg("An input that runs from {low} to {high}.", low=code.shown(code.low), high=code.shown(code.high)))


def _sweep(inputs: Coding, codes: Sequence[NumberCode], stages: Sequence[Stage], unit: int) -> Plot:
    sides = [np.linspace(code.low, code.high, _CURVE_POINTS if len(codes) == 1 else _PLANE_POINTS) for code in codes]
    outputs = forward(stages, inputs.code([side.ravel() for side in np.meshgrid(*sides)]))[:, unit]
    if len(codes) == 1:
        return Plot([Curve(sides[0], outputs, 0)], Axis(codes[0].name), Axis(msg("output")))
    x, y = codes
    field = Image(outputs.reshape(_PLANE_POINTS, -1), (x.low, x.high, y.low, y.high), label=msg("output"))
    return Plot([field], Axis(x.name, limits=(x.low, x.high)), Axis(y.name, limits=(y.low, y.high)))


def _leanings(inputs: Coding, stages: Sequence[Stage], unit: int) -> tuple[Array, Message]:
    """A number for each input, and what those numbers are."""
    weighted = [stage for stage in stages if not isinstance(stage, Logarithm)]
    if isinstance(first := weighted[0], Affine | Distance) and not any(
        isinstance(stage, Affine | Distance) for stage in weighted[1:]
    ):
        return first.weights[unit], msg("weight") if isinstance(first, Affine) else msg("centre")
    low, high, usual = (
        inputs.code([np.array([getattr(code, name)]) for code in inputs.codes])[0] for name in ("low", "high", "fill")
    )
    for head in inputs.heads:
        if head.classes:
            low[head.units], high[head.units] = 0, 1
    varied, effects = thinned(len(usual), _MOST_VARIED), np.full(len(usual), np.nan)
    ends = []
    for end in (high, low):
        rows = np.tile(usual, (len(varied), 1))
        rows[np.arange(len(varied)), varied] = end[varied]
        ends.append(forward(stages, rows)[:, unit])
    effects[varied] = ends[0] - ends[1]
    return effects, msg("effect, low to high")


def _pixels(inputs: Coding) -> Grid | None:
    """Inputs are an image where they are named by row and column, or are a square number of numbered ones."""
    names = inputs.units
    if len(names) < _FEWEST_PIXELS or len({stem(name) for name in names}) > 1:
        return None
    placed = stem(names[0]) != names[0].rstrip("0123456789")
    return Grid.of(names) if placed or math.isqrt(len(names)) ** 2 == len(names) >= 49 else None
