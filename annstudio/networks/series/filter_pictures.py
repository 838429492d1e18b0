"""An adaptive filter's pictures: the signal that it has cleaned, and the weights of its taps."""

from typing import TYPE_CHECKING

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.figures import Axis, Bars, Curve, Layer, Picture, Plot
from annstudio.core.text import msg
from annstudio.data.series.dataset import Stretch
from annstudio.networks.base import Scene, Trained
from annstudio.networks.pictures.fit import target_choice
from annstudio.networks.series.pictures import on_axis, series_of, time_plot

if TYPE_CHECKING:
    from annstudio.networks.series.filter import Filter

_DRAWN_STEPS = 300
_MOST_DRAWN_INPUTS = 8


def cleaned_signal(trained: Trained, series: Stretch, outputs: Array) -> Array:
    return np.where(series.known[:, None], (series.t - outputs) * trained.targets.scaling[1], np.nan)


def cleaned_picture(network: "Filter", scene: Scene, series: Stretch) -> Picture:
    def draw() -> Plot:
        data, target, end = series_of(scene), target_choice(scene).value, len(series.t)
        latest = series.cut(end, begin=max(0, end - _DRAWN_STEPS - int(network.taps(1)[-1])))
        cleaned = cleaned_signal(scene, latest, network.follow(scene.weights, latest.x, latest.t))[
            -_DRAWN_STEPS:, target
        ]
        name, shown = scene.targets.names[target], slice(end - len(cleaned), end)
        times = on_axis(data.times[shown])
        layers = [
            Curve(times, data.table[name][shown], "faint", msg("actual")),
            Curve(times, cleaned, "good", msg("cleaned")),
        ]
        caption = msg("What is left of the target once all that the inputs explain is taken away.")
        return time_plot(layers, data.clock.name, data.times, name, caption)

    return Picture(msg("Cleaned signal"), draw)


def taps_picture(network: "Filter", scene: Scene) -> Picture:
    def draw() -> Plot:
        source, target = scene.inputs if scene.inputs.codes else scene.targets, target_choice(scene).value
        taps, spreads = network.taps(len(scene.inputs.units)), source.scaling[1]
        scaled = scene.weights["W"][target].reshape(len(taps), -1)
        gains = scaled * scene.targets.scaling[1][target] / np.where(spreads, spreads, np.inf)
        shown = np.sort(np.argsort(-abs(scaled).sum(axis=0))[:_MOST_DRAWN_INPUTS]).tolist()
        width = 0.8 / len(shown)
        layers: list[Layer] = [
            Bars(taps - 0.4 + (place + 0.5) * width, gains[:, unit], width, place, source.units[unit])
            for place, unit in enumerate(shown)
        ]
        caption = msg("The weight of each delayed value, in the table's own units.")
        return Plot(layers, Axis(msg("delay"), whole=True), Axis(msg("weight")), caption=caption)

    return Picture(msg("Taps"), draw)
