"""An Elman network's context units: their states in time, and the weights that feed them back."""

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.figures import Axis, Image, Picture, Plot
from annstudio.core.text import msg
from annstudio.networks.base import Scene
from annstudio.networks.series.base import windows
from annstudio.networks.series.elman_windows import Reading
from annstudio.networks.series.pictures import series_of
from annstudio.numerics.recurrence import Recurrent

_DRAWN_STEPS = 150


def states_picture(scene: Scene, layer: Recurrent, reading: Reading | None) -> Picture:
    """Only a forecaster has a `reading`."""

    def draw() -> Plot:
        train = series_of(scene).problem.train
        if reading is None:
            states = layer.states(train.x[None, -4 * _DRAWN_STEPS :])[0, 1:][-_DRAWN_STEPS:]
        else:
            steps = np.arange(reading.memory, len(train.t))[-_DRAWN_STEPS:]
            states = layer.states(reading.inputs(windows(train.t, steps, reading.memory)))[:, -1]
        end = len(train.t) + 0.5
        image = Image(states.T, (end - len(states), end, 0.5, len(layer.b) + 0.5), "diverging", (-1, 1), msg("state"))
        return Plot([image], Axis(msg("training step"), whole=True), Axis(msg("unit"), whole=True))

    return Picture(msg("Context units"), draw)


def feedback_picture(u: Array) -> Picture:
    def draw() -> Plot:
        edge, size = len(u) + 0.5, float(abs(u).max()) or 1
        image = Image(u, (0.5, edge, 0.5, edge), "diverging", (-size, size), msg("weight"))
        return Plot([image], Axis(msg("from context unit"), whole=True), Axis(msg("to unit"), whole=True))

    return Picture(msg("Feedback weights"), draw)
