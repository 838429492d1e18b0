"""Starting weights for one layer."""

import numpy as np

from annstudio.core.arrays import Array
from annstudio.numerics.transfer import Transfer


def uniform(units: int, inputs: int, bound: float, rng: np.random.Generator) -> tuple[Array, Array]:
    return rng.uniform(-bound, bound, (units, inputs)), rng.uniform(-bound, bound, units)


def nguyen_widrow(
    units: int, low: Array, high: Array, transfer: Transfer, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Spread the units' active regions evenly over inputs that run from `low` to `high`."""
    varying = (high > low) & np.isfinite(high - low)
    inputs = int(varying.sum())
    if transfer.active is None or not inputs:
        return uniform(units, len(low), 1, rng)
    length = 0.7 * units ** (1 / inputs)
    directions = rng.standard_normal((units, inputs))
    directions *= length / np.linalg.norm(directions, axis=1, keepdims=True)
    offsets = length * np.linspace(-1, 1, units) * np.sign(directions[:, 0]) if units > 1 else np.zeros(1)
    first, last = transfer.active
    half = (last - first) / 2
    weights = np.zeros((units, len(low)))
    weights[:, varying] = half * directions * 2 / (high - low)[varying]
    return weights, half * offsets + first + half - weights[:, varying] @ ((high + low)[varying] / 2)


def glorot(units: int, inputs: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Keeps the signal's variance about the same from layer to layer, which wide and deep networks need."""
    return uniform(units, inputs, np.sqrt(6 / (units + inputs)), rng)
