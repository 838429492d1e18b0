"""Names for the array types in use."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Indices = NDArray[np.intp]
Weights = dict[str, Array]


def thinned(count: int, most: int) -> Indices:
    """At most `most` of `count` positions, in order. Drawn by a fixed seed, as even steps alias with periodic rows."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def copied(weights: Weights) -> Weights:
    return {name: array.copy() for name, array in weights.items()}
