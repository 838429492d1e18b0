"""The energy of a two-neuron memory as a map, with the paths that recall takes over it."""

from collections.abc import Sequence

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.figures import Axis, Curve, Image, Layer, Plot, Points
from annstudio.core.text import msg
from annstudio.training.tasks.memory.store import Store

_STARTS = 15
_PIXELS = 120


def is_flat(store: Store) -> bool:
    return not store.memory.pairs and store.weights["W"].shape == (2, 2)


def random_paths(store: Store) -> list[Array]:
    starts = np.random.default_rng(0).uniform(-1, 1, (_STARTS, 2))
    return [store.memory.trace(store.weights, start).states for start in starts]


def surface(store: Store, own_path: Array | None = None) -> Plot:
    line = (np.arange(_PIXELS) + 0.5) * 2 / _PIXELS - 1
    energies = store.memory.energy(store.weights, np.column_stack([mesh.ravel() for mesh in np.meshgrid(line, line)]))
    assert energies is not None
    low, high = store.cue.codes[0].low, store.cue.codes[0].high
    paths = random_paths(store)

    def placed(states: Sequence[Array] | Array) -> tuple[Array, Array]:
        x, y = store.cue.decode(np.array(states))
        return x, y

    layers: list[Layer] = [
        Image(energies.reshape(_PIXELS, _PIXELS), (low, high, low, high), label=msg("energy")),
        Curve(*placed([state for path in paths for state in (*path, np.full(2, np.nan))]), 4),
        Points(*placed([path[0] for path in paths]), 4, msg("random starts"), size=7),
        Points(*placed(store.cues), 5, msg("stored"), "diamond", 15),
    ]
    if own_path is not None:
        layers += [Curve(*placed(own_path), 1), Points(*placed(own_path[-1:]), 1, msg("your probe"), size=12)]
    margin = 0.06 * (high - low)
    x, y = (Axis(name, limits=(low - margin, high + margin)) for name in store.cue.names)
    return Plot(layers, x, y, equal=True)
