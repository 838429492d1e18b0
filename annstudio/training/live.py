"""The pictures of a run as it learns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from annstudio.core.arrays import Array, Weights
from annstudio.core.figures import Axis, Colour, Curve, Page, Picture, Plot
from annstudio.core.text import Text, msg
from annstudio.data.split import PART_NAMES
from annstudio.networks.base import Scene
from annstudio.networks.pictures.structure import diagram_picture
from annstudio.training.error_surface import surface_picture
from annstudio.training.run import Outcome
from annstudio.training.tasks import handler_of

_EPOCH = Axis(msg("Epoch"), whole=True)


def replayed_pages(scene: Scene, outcome: Outcome) -> list[Page]:
    """A finished run: as it ended, or as it was at the epoch in the options."""
    if (epoch := scene.options.get("epoch", -1)) not in outcome.replay:
        return live_pages(scene, outcome.start, list(outcome.replay.values()))
    history = outcome.history
    so_far = history.take(np.flatnonzero((history["start"] == outcome.start) & (history["epoch"] <= epoch)))
    trail = [weights for at, weights in outcome.replay.items() if at < epoch]
    return live_pages(replace(scene, weights=outcome.replay[epoch], history=so_far), outcome.start, trail)


def live_pages(scene: Scene, featured: int | None = None, trail: Sequence[Weights] = ()) -> list[Page]:
    """`featured` is the start to draw boldly; by default, the latest. `trail` holds its earlier weights."""
    network, handler = scene.network, handler_of(scene.network)
    pictures = [Picture(network.error_name(scene.dataset.problem), lambda: _errors(scene, featured))]
    if gauges := [name for name in scene.history if name in network.gauges]:
        pictures.append(
            Picture(
                network.gauges[gauges[0]] if len(gauges) == 1 else msg("Trainer"),
                lambda: _gauges(scene, gauges, featured),
                printed=False,
            )
        )
    pages = network.live_pages(scene)
    if (surface := surface_picture(scene, trail)) and len(scene.inputs.units) == 1:
        pictures.append(surface)
    elif surface:
        # This slice moves with the bias, and is too slow to work out for every frame unless it is asked for.
        pages = [Page(msg("Error surface"), [surface]), *pages]
    if scene.stages:
        pictures.append(diagram_picture(scene))
    pictures += handler.live_pictures(scene, network.portrait(scene))
    return [Page(msg("Learning"), pictures, handler.live_controls(scene)), *pages]


def _errors(scene: Scene, featured: int | None) -> Plot:
    history = scene.history
    curves = list(_curves(scene, "train", "train", PART_NAMES["train"], featured))
    if "validation" in scene.dataset.parts:
        curves += _curves(scene, "validation", "validation", PART_NAMES["validation"], featured)
    # A logarithm cannot show an error that reaches zero, nor an energy below it.
    log = bool(len(history["train"]) and history["train"].min() > 0)
    first, last = history["start"][[0, -1]].astype(int) if len(history["start"]) else (1, 1)
    caption = msg("Start {n} is bold; the other starts are faint.", n=featured or last) if last > first else ""
    return Plot(curves, _EPOCH, Axis(log=log), caption=caption)


def _gauges(scene: Scene, names: list[str], featured: int | None) -> Plot:
    curves = [
        curve
        for number, name in enumerate(names)
        for curve in _curves(scene, name, number + 3, scene.network.gauges[name], featured)
        if curve.style == "solid"
    ]
    return Plot(curves, _EPOCH, Axis(log=not any(np.any(curve.y[:-1] <= 0) for curve in curves)))


def _curves(scene: Scene, column: str, colour: Colour, label: Text, featured: int | None) -> Iterator[Curve]:
    starts, epochs, values = scene.history["start"], scene.history["epoch"], scene.history[column]
    if not len(starts):
        return
    first, last = np.searchsorted(starts, (featured or starts[-1]) + np.array([0, 1]))
    if last - first < len(starts):
        others = np.r_[:first, last : len(starts)]
        breaks = np.flatnonzero(np.diff(starts[others])) + 1
        yield Curve(_broken(epochs[others], breaks), _broken(values[others], breaks), colour, style="faint")
    yield Curve(epochs[first:last], values[first:last], colour, label)


def _broken(values: Array, breaks: Array) -> Array:
    return np.insert(values, breaks, np.nan)
