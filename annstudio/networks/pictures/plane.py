"""The one or two inputs that a picture is drawn over, with all other inputs held at typical values."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.figures import Axis, Choice, Control
from annstudio.core.text import Text, msg
from annstudio.data.coding import CategoryCode, Code, Coding
from annstudio.data.dataset import Dataset
from annstudio.networks.base import Scene
from annstudio.numerics.linear_algebra import least_squares

_rankings: WeakKeyDictionary[Dataset, list[int]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Plane:
    inputs: Coding
    shown: tuple[int, ...]
    """The positions of the inputs on the axes: one if there is only one, and otherwise two."""
    controls: tuple[Control, ...]

    @classmethod
    def of(cls, scene: Scene) -> "Plane":
        names = scene.inputs.names
        if len(names) <= 2:
            return cls(scene.inputs, tuple(range(len(names))), ())
        first, second = _most_telling(scene.dataset)[:2]
        across = Choice.of(scene.options, "across", msg("Across"), names, first)
        up = Choice.of(scene.options, "up", msg("Up"), names, second)
        if up.value == across.value:
            up = Choice(up.name, up.label, names, second if across.value != second else first)
        return cls(scene.inputs, (across.value, up.value), (across, up))

    @property
    def caption(self) -> Text:
        return msg("A slice: other inputs at typical values.") if self.controls else ""

    @property
    def axes(self) -> list[Axis]:
        return [axis_of(self.inputs.codes[position], span(self.inputs.codes[position])) for position in self.shown]

    @property
    def extent(self) -> tuple[float, float, float, float]:
        return *span(self.inputs.codes[self.shown[0]]), *span(self.inputs.codes[self.shown[1]])

    def place(self, x: Array) -> list[Array]:
        """Coded rows (or centres, or prototypes) on the axes, in the user's units."""
        return [self.inputs.codes[at].decode(x[:, self.inputs.heads[at].units]) for at in self.shown]

    def grid(self, steps: int) -> Array:
        """Coded rows at the centres of equal cells over the axes, the first axis running fastest."""
        lines = []
        for position in self.shown:
            code = self.inputs.codes[position]
            low, high = span(code)
            line = low + (np.arange(steps) + 0.5) * (high - low) / steps
            lines.append(line.clip(code.low, code.high) if isinstance(code, CategoryCode) else line)
        meshes = [mesh.ravel() for mesh in np.meshgrid(*lines)]
        rows = np.tile(self.inputs.code([np.array([code.fill]) for code in self.inputs.codes]), (len(meshes[0]), 1))
        for position, mesh in zip(self.shown, meshes, strict=True):
            self.inputs.codes[position].code(mesh, rows[:, self.inputs.heads[position].units])
        return rows

    def tilted(self, grid: Array, x: Array) -> Array:
        """The grid with the other inputs following the shown ones as they do in x, so that it lies among the rows."""
        own = np.concatenate([np.arange(x.shape[1])[self.inputs.heads[at].units] for at in self.shown])
        slopes, constants = least_squares(x[:, own], x)
        rows = grid[:, own] @ slopes.T + constants
        rows[:, own] = grid[:, own]
        return rows


def span(code: Code) -> tuple[float, float]:
    """The training range with a margin."""
    if isinstance(code, CategoryCode):
        return -0.5, code.high + 0.5
    margin = 0.08 * code.high - 0.08 * code.low or max(abs(code.low) / 10, 1)
    return code.low - margin, code.high + margin


def axis_of(code: Code, limits: tuple[float, float] | None = None) -> Axis:
    return Axis(code.name, limits=limits, names=code.levels if isinstance(code, CategoryCode) else ())


def _most_telling(dataset: Dataset) -> list[int]:
    """Inputs by their correlation with the targets. Numbers come first, since categories make dull axes."""
    if dataset not in _rankings:
        part = dataset.drawn["train"]
        x, t = ((values - values.mean(axis=0)) / (values.std(axis=0) + 1e-300) for values in (part.x, part.t))
        strength = np.square(x.T @ t).sum(axis=1)
        keys = [
            (isinstance(code, CategoryCode), -strength[head.units].max())
            for code, head in zip(dataset.inputs.codes, dataset.inputs.heads, strict=True)
        ]
        _rankings[dataset] = sorted(range(len(keys)), key=keys.__getitem__)
    return _rankings[dataset]
