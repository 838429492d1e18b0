"""The picture of a sampled formula: its rows, over the formula itself."""

from collections.abc import Mapping

import numpy as np

from annstudio.core.arrays import Array, thinned
from annstudio.core.figures import Axis, Curve, Image, Layer, Plot, Points
from annstudio.core.table import Table
from annstudio.core.text import msg
from annstudio.data.making.formula import Formula
from annstudio.data.making.sampling import Range

_MOST_POINTS = 2000
_CURVE_STEPS = 600
_MAP_STEPS = 240


def preview(formula: Formula, ranges: Mapping[str, Range], table: Table) -> Plot:
    shown = table.take(thinned(table.rows, _MOST_POINTS))
    (across, *others), result = formula.variables, shown[formula.target]
    if not others:
        x = np.linspace(*ranges[across], _CURVE_STEPS)
        layers: list[Layer] = [
            Points(shown[across], result, "train", msg("rows##points")),
            Curve(x, formula({across: x}), label=msg("formula")),
        ]
        # The rows set the height, since the curve may run off to a pole between them.
        margin = 0.08 * np.ptp(result) or 1
        return Plot(layers, Axis(across), Axis(formula.target, limits=(result.min() - margin, result.max() + margin)))

    up, *held = others
    values: dict[str, Array] = {name: np.mean(ranges[name], keepdims=True) for name in held}
    values[across], values[up] = np.meshgrid(*(np.linspace(*ranges[name], _MAP_STEPS) for name in (across, up)))
    extent = (*ranges[across], *ranges[up])
    if formula.gives_classes:
        layers = [Image(formula(values), extent, "classes")]
        for level in (0, 1):
            own = result == level
            layers.append(Points(shown[across][own], shown[up][own], level, f"{formula.target} = {level}"))
    else:
        layers = [
            Image(formula(values), extent, label=formula.target),
            Points(shown[across], shown[up], "surface", size=4),
        ]
    caption = msg("A slice: the other variables are in the middle of their ranges.") if held else ""
    return Plot(layers, Axis(across, limits=ranges[across]), Axis(up, limits=ranges[up]), caption=caption)
