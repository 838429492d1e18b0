"""Sketches to start from."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.text import Message, msg
from annstudio.data.making.sketch import Mode, Sketch

_ALONG = np.linspace(0, 1, 40)
_ARC = np.exp(1j * np.pi * _ALONG)
_ACROSS = 1.8 * _ALONG - 0.9


@dataclass(frozen=True)
class Shape:
    title: Message
    parts: Callable[[], list[Array]]
    """The points of each class, in the complex plane."""
    noise: complex
    """Its standard deviation across and up."""

    def sketch(self, mode: Mode) -> Sketch:
        sketch, rng = Sketch(mode), np.random.default_rng(1)
        for level, part in enumerate(self.parts()):
            noise = rng.normal(0, (self.noise.real, self.noise.imag), (len(part), 2))
            sketch = sketch.added(np.column_stack([part.real, part.imag]) + noise, level)
        return sketch


def _spirals() -> list[Array]:
    turns = np.sqrt(np.linspace(0.02, 1, 70))
    return [side * 0.88 * turns * np.exp(3j * np.pi * turns) for side in (1, -1)]


def _curve(title: Message, height: Callable[[Array], Array], noise: float) -> Shape:
    return Shape(title, lambda: [_ACROSS + 1j * height(_ACROSS)], noise * 1j)


_GROUPS = Shape(msg("Three groups"), lambda: [np.full(25, at) for at in (-0.5 - 0.4j, 0.5 - 0.3j, 0.5j)], 0.14 + 0.14j)
_MOONS = Shape(msg("Two moons"), lambda: [0.55 * _ARC - 0.27 - 0.12j, 0.27 + 0.12j - 0.55 * _ARC], 0.05 + 0.05j)
_RINGS = Shape(msg("Two rings"), lambda: [0.75 * _ARC**2, 0.3 * _ARC**2], 0.05 + 0.05j)
_XOR = Shape(msg("XOR"), lambda: [np.repeat([at, -at], 15) for at in (0.45 + 0.45j, 0.45 - 0.45j)], 0.13 + 0.13j)
_SPIRALS = Shape(msg("Two spirals"), _spirals, 0.015 + 0.015j)

SHAPES = {
    Mode.CLASSES: (_MOONS, _GROUPS, _XOR, _RINGS, _SPIRALS),
    Mode.CLUSTERS: (_GROUPS, _MOONS, _RINGS, _SPIRALS),
    Mode.CURVE: (
        _curve(msg("Wave"), lambda x: 0.6 * np.sin(5 * x), 0.05),
        _curve(msg("Straight line"), lambda x: 0.7 * x, 0.1),
        _curve(msg("Stair"), lambda x: 0.5 * np.sign(x), 0.02),
        _curve(msg("Peak"), lambda x: 1.2 * np.exp(-30 * x**2) - 0.5, 0.03),
    ),
}
