"""The stages of a forward pass. Prediction, the diagram, the weight tables and the exports read a list of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.numerics.blocks import row_blocks
from annstudio.numerics.distances import Centres
from annstudio.numerics.transfer import TRANSFERS

ALONE = -1


@dataclass(frozen=True)
class Affine:
    """n = W p + b"""

    weights: Array
    bias: Array

    def __call__(self, rows: Array) -> Array:
        return rows @ self.weights.T + self.bias


@dataclass(frozen=True)
class Distance:
    """n = k − (b ‖s·(p − c)‖)². Then exp makes radial units, softmax normalised ones, and compet a winner."""

    weights: Array
    """The centres c, units x inputs."""
    sharpness: Array | float = 1.0
    """b, for all units or for each."""
    stretch: Array | float = 1.0
    """s, for all inputs or for each."""
    lift: Array | float = 0.0
    """k, for all units or for each: the logarithm of how many rows a unit stands for."""

    @cached_property
    def _centres(self) -> Centres:
        return Centres(self.weights * self.stretch)

    def __call__(self, rows: Array) -> Array:
        net = self._centres.squared_distances(rows * self.stretch)
        net *= -np.square(self.sharpness)
        if np.ndim(self.lift) or self.lift:
            net += self.lift
        return net


@dataclass(frozen=True)
class Product:
    """n = p[left] · p[right]. Where right is ALONE, p[left] passes unchanged."""

    left: Indices
    right: Indices

    def __call__(self, rows: Array) -> Array:
        return rows[:, self.left] * np.where(self.right == ALONE, 1, rows[:, self.right])


@dataclass(frozen=True)
class Activate:
    """a = f(n), on all units or on those of one head."""

    transfer: str
    units: slice | None = None

    def __call__(self, rows: Array) -> Array:
        apply = TRANSFERS[self.transfer].apply
        if self.units is None:
            return apply(rows.T).T
        outputs = rows.copy()
        outputs[:, self.units] = apply(rows[:, self.units].T).T
        return outputs


@dataclass(frozen=True)
class Logarithm:
    """n = o + g·asinh((p − o) / s) on some columns: a logarithm far from o, a line near it, and defined everywhere."""

    columns: Indices
    origin: Array
    scale: Array
    gain: Array

    def __call__(self, rows: Array) -> Array:
        outputs = rows.astype(float)
        outputs[:, self.columns] = self.origin + self.gain * np.arcsinh(
            (rows[:, self.columns] - self.origin) / self.scale
        )
        return outputs


@dataclass(frozen=True)
class Average:
    """n = Σ share · member(p), where each member is a list of stages and the shares add up to 1."""

    members: Sequence[Sequence["Stage"]]
    shares: Array

    def __call__(self, rows: Array) -> Array:
        return np.tensordot(self.shares, [forward(member, rows) for member in self.members], 1)


Stage = Affine | Distance | Product | Activate | Logarithm | Average


class StandIn:
    """Takes the place of an array of rows, in order to write down the arithmetic that is done to it."""

    def through(self, stages: Sequence[Stage]) -> Array:
        raise NotImplementedError


def forward(stages: Sequence[Stage], x: Array) -> Array:
    """Pass rows through the stages, a block at a time, so that memory does not grow with rows x units."""
    if isinstance(x, StandIn):
        return x.through(stages)
    match stages:
        case [Logarithm() as first, *rest]:
            return forward(rest, first(x))
        case [Distance() as near, Activate("softmax", None), Affine() as out] if not np.ndim(near.sharpness):
            # A unit for each stored row makes these three the whole cost, and together they fit the cache.
            scale = near.sharpness * near.stretch
            return Centres(near.weights * scale).weighted_means(x, out.weights.T, near.lift, scale) + out.bias
    widest = max((len(stage.weights) for stage in stages if isinstance(stage, Affine | Distance)), default=1)
    outputs = []
    for block in row_blocks(max(len(x), 1), widest):
        signal = x[block]
        for stage in stages:
            signal = stage(signal)
        outputs.append(signal)
    return np.concatenate(outputs)
