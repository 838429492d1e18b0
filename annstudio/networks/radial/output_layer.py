"""The linear output layer over radial units: its least-squares weights, and their leave-one-out errors."""

import numpy as np

from annstudio.core.arrays import Array, Weights
from annstudio.data.dataset import Samples
from annstudio.networks.radial.spread import HALF_HEIGHT
from annstudio.numerics.blocks import row_blocks
from annstudio.numerics.distances import Centres

_RESOLVED = 1e-14
"""An eigenvalue below this share of the largest is rounding noise."""
_BLOCK_NUMBERS = 2**19


def bells(x: Array, centres: Array, spreads: Array | float) -> Array:
    """Each unit's answer to each row, rows x units."""
    return Centres(centres).bells(x, HALF_HEIGHT / spreads)


def fitted(samples: Samples, centres: Array, spreads: Array, ridge: float) -> Weights:
    """The network whose W and b minimise |A Wᵀ + b − t|² + ridge·|W|², in memory that does not grow with the rows."""
    x, t_mean = samples.x, samples.t.mean(axis=0)
    # Wide bells are nearly constant, so their sums are taken about a rough mean.
    origin = bells(x[:: len(x) // 100 + 1], centres, spreads).mean(axis=0)
    gram, reach, total = np.zeros((len(centres),) * 2), np.zeros((len(centres), len(t_mean))), np.zeros(len(centres))
    for rows in row_blocks(len(x), len(centres), _BLOCK_NUMBERS):
        answers = bells(x[rows], centres, spreads) - origin
        gram += answers.T @ answers
        reach += answers.T @ (samples.t[rows] - t_mean)
        total += answers.sum(axis=0)
    sizes, directions = _principal(gram - np.outer(total, total) / len(x))
    w = (directions @ (directions.T @ reach / (sizes + ridge)[:, None])).T
    return {"centres": centres, "spreads": spreads, "W": w, "b": t_mean - w @ (origin + total / len(x))}


def left_out_errors(answers: Array, t: Array, ridges: Array) -> Array:
    """For each ridge, the mean of (e / (1 − h))²: each row's error, had `fitted` not seen it. h is its leverage."""
    centred, wanted = answers - answers.mean(axis=0), t - t.mean(axis=0)
    sizes, directions = _principal(centred.T @ centred)
    scores = centred @ directions
    along, shrink = scores.T @ wanted, 1 / (sizes[:, None] + ridges)
    free = np.maximum(1 - 1 / len(t) - np.square(scores) @ shrink, 1e-9)
    misses = ((wanted - scores @ (along * shrink[:, [at]])) / free[:, [at]] for at in range(len(ridges)))
    return np.array([np.mean(np.square(miss)) for miss in misses])


def left_out_exact_errors(answers: Array, t: Array, ridges: Array) -> Array:
    """The same for (Φ + λI) w = t, where a row's unit leaves with it: eᵢ = wᵢ / (Φ + λI)⁻¹ᵢᵢ (Rippa's formula)."""
    sizes, directions = np.linalg.eigh(answers)
    along, squares = directions.T @ t, np.square(directions)
    errors = np.full(len(ridges), np.inf)
    for at, ridge in enumerate(ridges):
        if sizes[0] + ridge > _RESOLVED * sizes[-1]:
            inverse = 1 / (sizes + ridge)[:, None]
            errors[at] = np.mean(np.square(directions @ (along * inverse) / (squares @ inverse)))
    return errors


def _principal(gram: Array) -> tuple[Array, Array]:
    sizes, directions = np.linalg.eigh(gram)
    real = sizes > _RESOLVED * max(sizes[-1], 1e-10)
    return sizes[real], directions[:, real]
