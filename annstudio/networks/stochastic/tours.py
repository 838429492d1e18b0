"""Round trips through points, and a conventional search to judge them by."""

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.core.progress import checkpoint

_SEARCHES = 30


def distances_between(points: Array) -> Array:
    return np.hypot.reduce(abs(points[:, None] - points), axis=2)


def legs(distances: Array, tour: Indices) -> Array:
    """From each stop to the next, and from the last one home."""
    return distances[tour, np.roll(tour, -1)]


def tour_length(distances: Array, tour: Indices) -> float:
    return float(legs(distances, tour).sum())


def two_opt(distances: Array, tour: Indices) -> Indices:
    """Reverse the stretch that shortens the tour most, until none does."""
    tour = tour.copy()
    while True:
        following, own = np.roll(tour, -1), legs(distances, tour)
        gains = np.triu(own[:, None] + own - distances[np.ix_(tour, tour)] - distances[np.ix_(following, following)], 2)
        first, last = np.unravel_index(gains.argmax(), gains.shape)
        if not gains[first, last] > 1e-12 * own.sum():
            return tour
        tour[first + 1 : last + 1] = tour[last:first:-1].copy()


def best_by_two_opt(distances: Array, tour: Indices) -> Indices:
    """The shortest that 2-opt finds, from this tour and from random ones."""
    rng, found = np.random.default_rng(0), [two_opt(distances, tour)]
    for _ in range(_SEARCHES):
        checkpoint()
        found.append(two_opt(distances, rng.permutation(len(tour))))
    return min(found, key=lambda own: tour_length(distances, own))
