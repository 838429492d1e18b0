"""Searches by a population, which need no gradient. Both start from points (one per row), and give the best one met."""

from collections.abc import Callable

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.progress import checkpoint

Cost = Callable[[Array], float]

_CROSSOVER = 0.8
_OVERREACH = 0.25
"""How far beyond its parents a gene may fall, as a share of their distance. Pure averaging shrinks the population."""
_MUTATION = 0.1
_INERTIA, _PULL = 0.7298, 1.49618
"""Clerc and Kennedy's constriction values, with which a swarm neither flies apart nor freezes."""


def genetic(cost: Cost, points: Array, generations: int, rng: np.random.Generator) -> Array:
    """Real-coded: tournaments of three, blend crossover, Gaussian mutation that fades, and survival of the best."""
    size, reach = len(points), points.std(axis=0)
    costs = _costs(cost, points)
    for generation in range(generations):
        rivals = rng.integers(size, size=(2, size - 1, 3))
        mothers, fathers = points[np.take_along_axis(rivals, costs[rivals].argmin(axis=2)[..., None], 2)[..., 0]]
        blend = rng.uniform(-_OVERREACH, 1 + _OVERREACH, mothers.shape) * (rng.random((size - 1, 1)) < _CROSSOVER)
        children = mothers + blend * (fathers - mothers)
        mutated = rng.random(children.shape) < _MUTATION
        children += mutated * rng.standard_normal(children.shape) * reach * (1 - generation / generations)
        best = costs.argmin()
        points, costs = np.vstack([points[best], children]), np.r_[costs[best], _costs(cost, children)]
    return points[costs.argmin()]


def swarm(cost: Cost, points: Array, generations: int, rng: np.random.Generator) -> Array:
    """v = w·v + c·r₁·(own best − x) + c·r₂·(swarm's best − x), then x = x + v."""
    fastest, speeds = points.std(axis=0), np.zeros_like(points)
    bests, least = points.copy(), _costs(cost, points)
    for _ in range(generations):
        own, shared = _PULL * rng.random((2, *points.shape))
        speeds = _INERTIA * speeds + own * (bests - points) + shared * (bests[least.argmin()] - points)
        points = points + speeds.clip(-fastest, fastest, out=speeds)
        costs = _costs(cost, points)
        better = costs < least
        bests[better], least[better] = points[better], costs[better]
    return bests[least.argmin()]


def _costs(cost: Cost, points: Array) -> Array:
    costs = np.empty(len(points))
    for at, point in enumerate(points):
        checkpoint()
        costs[at] = cost(point)
    return np.where(np.isnan(costs), np.inf, costs)
