"""Which output units belong to which target."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annstudio.core.arrays import Array, Indices


@dataclass(frozen=True)
class Head:
    """The units of one target: one for a number, one (0 or 1) for two classes, and one per class beyond two."""

    start: int
    classes: int = 0
    """0 for a number."""

    @property
    def width(self) -> int:
        return self.classes if self.classes > 2 else 1

    @property
    def units(self) -> slice:
        return slice(self.start, self.start + self.width)

    def code(self, classes: Indices) -> Array:
        """Class numbers as this head's targets, rows x width."""
        return (classes[:, None] == np.arange(self.classes)[-self.width :]).astype(float)

    def shares(self, outputs: Array) -> Array:
        """A score for every class, rows x classes, from the outputs of all heads."""
        own = outputs[:, self.units]
        return np.hstack([1 - own, own]) if self.classes == 2 else own

    def winners(self, outputs: Array) -> Indices:
        return self.shares(outputs).argmax(axis=1)


Heads = Sequence[Head]
