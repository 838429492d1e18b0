"""What a network makes of a sketch, drawn over the whole canvas."""

from dataclasses import replace

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.figures import Curve, Image, Layer, Points
from annstudio.core.text import msg
from annstudio.data.coding import CategoryCode
from annstudio.data.making.sketch import Mode, Sketch
from annstudio.networks import kind_of, kinds
from annstudio.networks.base import Network, Scene, Task
from annstudio.training.experiment import Experiment

_TASKS = {
    Mode.CLASSES: (Task.SUPERVISED, Task.CLASSIFY),
    Mode.CLUSTERS: (Task.CLUSTER,),
    Mode.CURVE: (Task.SUPERVISED,),
}
_CURVE_STEPS = 400
_GRID_NUMBERS = 2e8


def kinds_for(mode: Mode) -> list[type[Network]]:
    """ART1 is left out, since it takes only zeros and ones."""
    return [kind for key, kind in kinds().items() if kind.task in _TASKS[mode] and key != "art1"]


def network_for(mode: Mode, wanted: Network) -> Network:
    """The wanted network if it suits, and otherwise the usual one."""
    return wanted if type(wanted) in kinds_for(mode) else kind_of("competitive" if mode is Mode.CLUSTERS else "bp")()


def experiment_on(sketch: Sketch, network: Network, tested: bool = False) -> Experiment:
    """Unless it is `tested`, no point is held out: each one that is placed should move the answer."""
    setup = sketch.setup()
    return Experiment(network, sketch.table(), setup if tested else replace(setup, test=0, validation=0))


def response(sketch: Sketch, scene: Scene) -> list[Layer]:
    """The regions or the curve, then the kind's own marks, such as prototypes."""
    if sketch.mode is Mode.CURVE:
        x = np.linspace(sketch.low[0], sketch.high[0], _CURVE_STEPS)
        y = scene.targets.decode(scene.outputs(scene.inputs.code([x])))[0]
        # A wild fit would otherwise be drawn millions of pixels tall.
        y = y.clip(sketch.low[1] - sketch.size[1], sketch.high[1] + sketch.size[1])
        return [Curve(x, y, "ink", msg("Network")), *_marks(scene, None)]
    size = sum(array.size for array in scene.weights.values())
    steps = int(np.clip(np.sqrt(_GRID_NUMBERS / max(size, 1)), 80, 280))
    centres = sketch.low + sketch.size * (np.arange(steps)[:, None] + 0.5) / steps
    outputs = scene.outputs(scene.inputs.code([mesh.ravel() for mesh in np.meshgrid(*centres.T)]))
    if sketch.mode is Mode.CLASSES:
        code = scene.targets.codes[0]
        assert isinstance(code, CategoryCode)
        # The network numbers only the classes that have points.
        colours = np.array([sketch.levels.index(level) for level in code.levels])
        regions = colours[scene.targets.decode(outputs)[0].astype(int)]
    else:
        colours, regions = None, outputs.argmax(axis=1)
    extent = (sketch.low[0], sketch.high[0], sketch.low[1], sketch.high[1])
    return [Image(regions.reshape(steps, steps).astype(float), extent, "classes"), *_marks(scene, colours)]


def held_out(scene: Scene) -> list[Layer]:
    """Rings about the points that were kept for testing."""
    if (test := scene.dataset.parts.get("test")) is None:
        return []
    across, up, *_ = test.table.values()
    return [Points(across[test.rows], up[test.rows], "muted", msg("held out for testing"), "ring", 13)]


def _marks(scene: Scene, colours: Array | None) -> list[Layer]:
    """What the kind's portrait shows beside the rows and the fit."""
    portrait = scene.network.portrait(scene)
    marks: list[Layer] = []
    for layer in getattr(portrait.draw(), "layers", ()) if portrait else ():
        if isinstance(layer, Curve) and layer.label != msg("Network"):
            marks.append(layer)
        elif isinstance(layer, Points) and layer.symbol != "dot":
            if colours is not None and isinstance(layer.colour, int):
                layer = replace(layer, colour=int(colours[layer.colour]))
            marks.append(layer)
    return marks
