"""The error of a single neuron over two of its weights, with the path that learning takes."""

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from annstudio.core.arrays import Array, Weights, thinned
from annstudio.core.figures import Axis, Curve, Image, Layer, Picture, Plot, Points
from annstudio.core.text import msg
from annstudio.data.dataset import Dataset
from annstudio.networks.base import Scene
from annstudio.numerics.linear_algebra import least_squares
from annstudio.numerics.objective import flattened

_STEPS = 61
_ROWS = 500
_BANDS = 14


class _Surface(NamedTuple):
    low: Array
    high: Array
    held: Array
    """The bias, where it is on neither axis."""
    errors: Array


_surfaces: WeakKeyDictionary[Dataset, _Surface] = WeakKeyDictionary()


def surface_picture(scene: Scene, trail: Sequence[Weights]) -> Picture | None:
    """Over the weight and the bias of a neuron with one input, or over the two weights of one with two."""
    if [array.size for array in scene.weights.values()] not in ([1, 1], [2, 1]) or list(scene.weights) != ["W", "b"]:
        return None
    return Picture(msg("Error surface"), lambda: _plot(scene, np.array([*map(flattened, (*trail, scene.weights))])))


def _plot(scene: Scene, path: Array) -> Plot:
    path, held = path[:, :2], path[-1, 2:]
    known = _surfaces.get(scene.dataset)
    # It stays as it is while the path keeps inside it.
    if not (known and np.all((known.low <= path) & (path <= known.high)) and np.array_equal(known.held, held)):
        known = _surfaces[scene.dataset] = _surface(scene, path, held)
    (left, bottom), (right, top) = known.low.tolist(), known.high.tolist()
    # Even steps of the root give evenly spaced rings, as on a contour map.
    height = np.sqrt(known.errors - known.errors.min())
    layers: list[Layer] = [
        Image(np.floor(_BANDS * height / (height.max() or 1)), (left, right, bottom, top), "ink", (0, 2.2 * _BANDS)),
        Curve(path[:, 0], path[:, 1], "train"),
        Points(path[:1, 0], path[:1, 1], "train", msg("Start##of a path"), "ring"),
        Points(path[-1:, 0], path[-1:, 1], "bad", msg("Now"), size=10),
    ]
    across, up, *_ = *(msg("Weight of {name}", name=name) for name in scene.inputs.units), msg("Bias")
    caption = (
        msg("A slice at the present bias, {bias}. The stronger the grey, the higher the error.", bias=held[0])
        if held.size
        else ""
    )
    return Plot(layers, Axis(across, limits=(left, right)), Axis(up, limits=(bottom, top)), caption=caption)


def _surface(scene: Scene, path: Array, held: Array) -> _Surface:
    train = scene.dataset.problem.train
    rows = train.take(thinned(len(train.x), _ROWS))
    middle = np.append(*least_squares(rows.x, rows.t))[:2]
    reach = np.abs(path - middle).max(axis=0)
    reach = 1.4 * np.maximum(reach, 0.2 * reach.max() or 1)
    across, up = middle[:, None] + reach[:, None] * np.linspace(-1, 1, 2 * _STEPS + 1)[1::2]
    measure = scene.network.measure(rows, scene.targets.heads)
    points = np.array([[*point[::-1], *held] for point in np.broadcast(up[:, None], across)])
    with np.errstate(over="ignore", invalid="ignore"):
        errors = [measure({"W": point[None, :-1], "b": point[-1:]}) for point in points]
    return _Surface(middle - reach, middle + reach, held, np.nan_to_num(errors).reshape(_STEPS, _STEPS))
