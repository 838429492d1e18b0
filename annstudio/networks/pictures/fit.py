"""What a supervised network has learnt, drawn over its inputs: a curve, a map, or decision regions."""

import numpy as np

from annstudio.core.arrays import thinned
from annstudio.core.figures import Choice, Curve, Image, Layer, Picture, Plot, Points
from annstudio.core.text import msg
from annstudio.data.coding import CategoryCode
from annstudio.data.split import PART_NAMES
from annstudio.networks.base import Scene
from annstudio.networks.pictures.plane import Plane, axis_of

_CURVE_STEPS = 300
_MOST_TILTED = 100
_GRID_NUMBERS = 2e7


def target_choice(scene: Scene) -> Choice:
    return Choice.of(scene.options, "target", msg("Target"), scene.targets.names)


def fit_picture(scene: Scene) -> Picture:
    classified = scene.targets.heads[target_choice(scene).value].classes
    return Picture(msg("Decision regions") if classified else msg("Fit"), lambda: fit_plot(scene))


def fit_plot(scene: Scene) -> Plot:
    plane, target = Plane.of(scene), target_choice(scene).value
    code = scene.targets.codes[target]
    if len(plane.shown) == 1:
        grid = plane.grid(_CURVE_STEPS)
        layers: list[Layer] = [
            Points(plane.place(part.x)[0], part.actual[target], name, PART_NAMES[name])
            for name, part in scene.dataset.drawn.items()
        ]
        layers.append(
            Curve(plane.place(grid)[0], scene.targets.decode(scene.outputs(grid))[target], label=msg("Network"))
        )
        return Plot(layers, plane.axes[0], axis_of(code))

    # Borders between classes show every pixel, so they get a finer grid, as far as the network's size allows.
    size = sum(array.size for array in scene.weights.values())
    steps = int(np.clip(np.sqrt(_GRID_NUMBERS / size), 24, 120 if isinstance(code, CategoryCode) else 48))
    train, grid, caption = scene.dataset.drawn["train"], plane.grid(steps), plane.caption
    if isinstance(code, CategoryCode) and plane.controls and train.x.shape[1] <= _MOST_TILTED:
        # At fixed values of the other inputs, whole classes would seem to lie in the wrong region.
        grid, caption = plane.tilted(grid, train.x), msg("A slice: points off it may seem misplaced.")
    answers = scene.targets.decode(scene.outputs(grid))[target].reshape(steps, steps)
    across, up = plane.place(train.x)
    if isinstance(code, CategoryCode):
        layers = [Image(answers, plane.extent, "classes")]
        for position, level in enumerate(code.levels):
            own = train.actual[target] == position
            layers.append(Points(across[own], up[own], position, level))
    else:
        few = thinned(len(across), 400)
        layers = [Image(answers, plane.extent, label=code.name), Points(across[few], up[few], "faint", size=3)]
    return Plot(layers, plane.axes[0], plane.axes[1], caption=caption, controls=plane.controls)
