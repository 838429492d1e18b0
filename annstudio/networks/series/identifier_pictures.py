"""The identifier's pictures: how it tracked the plant, and its ∂y/∂u in time and against the input."""

import math
from typing import TYPE_CHECKING

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.core.figures import Axis, Choice, Curve, Figure, Layer, Notice, Page, Picture, Plot, Points
from annstudio.core.text import Message, Text, msg, number
from annstudio.networks.base import Scene, Trained
from annstudio.networks.pictures.fit import target_choice
from annstudio.networks.series.pictures import on_axis, series_of, time_plot

if TYPE_CHECKING:
    from annstudio.networks.series.identifier import Identifier

_NOT_BEGUN = Notice(msg("It has not learnt from any step yet."))
_LATEST_POINTS = 1000

_Line = tuple[Array, str, Message]


def slopes_in_units(trained: Trained, slopes: Array) -> Array:
    spreads = trained.inputs.scaling[1]
    return slopes * trained.targets.scaling[1][:, None] / np.where(spreads, spreads, np.inf)


def slope_name(trained: Trained, target: int, unit: int) -> str:
    return f"∂{trained.targets.names[target]}/∂{trained.inputs.units[unit]}"


def tracking_picture(network: "Identifier", scene: Scene) -> Picture:
    def draw() -> Figure:
        target, data = target_choice(scene).value, series_of(scene)
        steps, outputs, _ = network.replay(scene.weights, data.problem.train)
        name, (centres, spreads) = scene.targets.names[target], scene.targets.scaling
        misses = spreads[target] * network.latest_misses(scene.weights, data.problem.train)[:, target]
        rmse = number(math.sqrt(misses @ misses / max(len(misses), 1)), 3)
        caption = msg("RMSE of the last {n} steps: {rmse}.", n=len(misses), rmse=rmse)
        if scene.weights["lap_rate"][0]:
            caption = msg("Each step is answered, then learnt. {score}", score=caption)
        tracked = centres[target] + spreads[target] * outputs[:, target]
        lines = [(data.table[name][steps], "faint", msg("actual")), (tracked, "train", msg("tracked"))]
        return _in_time(scene, steps, lines, name, caption)

    return Picture(msg("Online tracking"), draw)


def plant_page(network: "Identifier", scene: Scene) -> Page:
    choices = [target_choice(scene), Choice.of(scene.options, "input", msg("Input"), scene.inputs.units)]
    (target, unit), train = (choice.value for choice in choices), series_of(scene).problem.train
    name, (centres, spreads) = slope_name(scene, target, unit), scene.inputs.scaling

    def estimated() -> tuple[Indices, Array, Array]:
        steps, _, slopes = network.replay(scene.weights, train)
        u = centres[unit] + spreads[unit] * train.x[steps - (network.delay or 0), unit]
        return steps, u, slopes_in_units(scene, slopes)[:, target, unit]

    def truth(u: Array, colour: str) -> list[_Line]:
        known = network.true_slope if target == unit == 0 else None
        return [(np.polyval(known[::-1], u), colour, msg("true"))] if known else []

    def in_time() -> Figure:
        steps, u, slope = estimated()
        caption = msg("How much the output moves when the input rises by one.")
        return _in_time(scene, steps, [*truth(u, "faint"), (slope, "train", msg("estimate"))], name, caption)

    def against_input() -> Figure:
        steps, u, slope = estimated()
        if not len(steps):
            return _NOT_BEGUN
        latest, span = np.flatnonzero(np.isfinite(slope))[-_LATEST_POINTS:], np.linspace(u.min(), u.max(), 100)
        layers: list[Layer] = [Points(u[latest], slope[latest], "train", msg("latest estimates"), size=3)]
        layers += [Curve(span, *line) for line in truth(span, "ink")]
        return Plot(layers, Axis(scene.inputs.units[unit]), Axis(name))

    slopes = [Picture(msg("∂y/∂u in time"), in_time), Picture(msg("∂y/∂u against the input"), against_input)]
    return Page(msg("Plant"), [tracking_picture(network, scene), *slopes], choices)


def _in_time(scene: Scene, steps: Indices, lines: list[_Line], label: Text, caption: Text) -> Figure:
    if not len(steps):
        return _NOT_BEGUN
    data = series_of(scene)
    layers = [Curve(on_axis(data.times[steps]), *line) for line in lines]
    return time_plot(layers, data.clock.name, data.times, label, caption)
