"""The identifier's rule: gradient descent with momentum on the centres, widths and weights, after every step."""

import math
from typing import NamedTuple

import numpy as np

from annstudio.core.arrays import Array
from annstudio.numerics.blocks import row_blocks
from annstudio.numerics.compiled import CHUNK_NUMBERS, compiled
from annstudio.numerics.stages import Activate, Affine, Distance, Stage, forward

_DAMPING = 1e-8

_Three = tuple[Array, Array, Array]


@compiled
def _steps(
    plant: _Three, change: _Three, z: Array, t: Array, y: Array, slopes: Array, rate: float, alpha: float
) -> None:
    """hⱼ = exp(−|z − cⱼ|² / 2bⱼ²), y = w h and e = t − y. Then, from the old values and plus α times the last change,

    Δwⱼ = η e hⱼ, Δbⱼ = η e wⱼ hⱼ |z − cⱼ|² / bⱼ³ and Δcⱼ = η e wⱼ hⱼ (z − cⱼ) / bⱼ².
    ∂y/∂uᵢ = Σ wⱼ hⱼ (cⱼᵢ − zᵢ) / bⱼ² takes the new values and the old h.
    """
    (c, b, w), (dc, db, dw) = plant, change
    (units, width), outputs = c.shape, len(w)
    h, squares = np.empty(units), np.empty(units)
    for k in range(len(z)):
        for j in range(units):
            square = 0.0
            for i in range(width):
                square += (z[k, i] - c[j, i]) ** 2
            squares[j] = square / max(b[j] * b[j], 1e-300)
            h[j] = math.exp(-squares[j] / 2)
            for o in range(outputs):
                y[k, o] += w[o, j] * h[j]
        for j in range(units if rate else 0):
            pull, inverse = 0.0, b[j] / max(b[j] * b[j], 1e-300)
            for o in range(outputs):
                step = rate * (t[k, o] - y[k, o]) * h[j]
                pull += step * w[o, j]
                dw[o, j] = step + alpha * dw[o, j]
                w[o, j] += dw[o, j]
            for i in range(width):
                dc[j, i] = pull * (z[k, i] - c[j, i]) * inverse * inverse + alpha * dc[j, i]
                c[j, i] += dc[j, i]
            db[j] = pull * squares[j] * inverse + alpha * db[j]
            b[j] += db[j]
        for j in range(units):
            for o in range(outputs):
                share = w[o, j] * h[j] / max(b[j] * b[j], 1e-300)
                for i in range(width - outputs):
                    slopes[k, o, i] += share * (c[j, i] - z[k, i])


class Plant(NamedTuple):
    """Centres (units x z), widths, and output weights (outputs x units)."""

    c: Array
    b: Array
    w: Array

    def flat(self) -> Array:
        return np.concatenate([part.ravel() for part in self])

    def like(self, flat: Array) -> "Plant":
        c, b, w = np.split(flat, (self.c.size, self.c.size + self.b.size))
        return Plant(c.reshape(self.c.shape), b, w.reshape(self.w.shape))

    def stages(self) -> list[Stage]:
        sharpness = (2 * np.square(self.b).clip(min=1e-300)) ** -0.5
        return [Distance(self.c, sharpness), Activate("exp"), Affine(self.w, np.zeros(len(self.w)))]

    def answers(self, z: Array) -> tuple[Array, Array]:
        """The outputs and ∂y/∂u, with nothing learnt."""
        own = self.like(self.flat())
        return track(own, z, np.empty((len(z), len(self.w))), own, 0.0, 0.0)

    def solve(self, z: Array, t: Array) -> None:
        """Move w to the least-squares fit, damped so that units which are nearly alike do not cancel each other."""
        curvature, slope = _DAMPING * len(z) * np.eye(len(self.b)), np.zeros(self.w.T.shape)
        units = self.stages()[:-1]
        for rows in row_blocks(len(z), len(self.b)):
            h = forward(units, z[rows])
            curvature += h.T @ h
            slope += h.T @ (t[rows] - h @ self.w.T)
        self.w[:] += np.linalg.solve(curvature, slope).T


def track(plant: Plant, z: Array, t: Array, change: Plant, rate: float, momentum: float) -> tuple[Array, Array]:
    """Answer each row of z, then learn from it in place. Gives the outputs, and ∂y/∂u as rows x outputs x inputs."""
    y, slopes = np.zeros(t.shape), np.zeros((*t.shape, z.shape[1] - t.shape[1]))
    for rows in row_blocks(len(z), plant.c.size * t.shape[1], CHUNK_NUMBERS):
        _steps((*plant,), (*change,), z[rows], t[rows], y[rows], slopes[rows], float(rate), float(momentum))
    return y, slopes
