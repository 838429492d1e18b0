"""Hopfield and Tank's network for the travelling salesman. V[city, stop] = ½(1 + tanh U) says who is visited when.

E = ½ Σ (row sum − 1)² + ½ Σ (column sum − 1)² + D Σ d[x, y] V[x, i] V[y, i + 1] + c Σ V (1 − V),  dU/dt = −∂E/∂V

c rises from below zero, where it keeps the neurons undecided, to above it, where it forces them to choose.
"""

import math
from dataclasses import dataclass
from itertools import count

import numpy as np

from annstudio.core.arrays import Array, Indices, Weights
from annstudio.core.errors import DataError, TooLargeError
from annstudio.core.settings import setting
from annstudio.core.steps import Step, Steps, Stop
from annstudio.core.text import Message, msg
from annstudio.data.dataset import Problem
from annstudio.networks.base import Family, Network, Schedule, Task
from annstudio.networks.stochastic.tours import distances_between, tour_length
from annstudio.numerics.compiled import compiled, tanh

MOST_CITIES = 50
_TIME_STEP = 0.5
_STEPS_PER_CITY = 3
_FIRST_DECISIONS, _LAST_DECISION = (-0.3, 0.1), 0.5
_JOLT = 0.02
_DECIDED = 0.99


@compiled
def relax(u: Array, v: Array, distances: Array, decision: float, steps: int) -> None:
    """Euler steps. `distances` already carry their weight D."""
    cities = len(u)
    columns, journey = np.empty(cities), np.empty(cities)
    for _ in range(steps):
        reach = distances @ v
        for stop in range(cities):
            columns[stop] = -1
        for city in range(cities):
            for stop in range(cities):
                columns[stop] += v[city, stop]
        for city in range(cities):
            row = -1.0
            for stop in range(cities):
                row += v[city, stop]
            journey[0], journey[-1] = reach[city, -1] + reach[city, 1], reach[city, -2] + reach[city, 0]
            for stop in range(cities - 2):
                journey[stop + 1] = reach[city, stop] + reach[city, stop + 2]
            for stop in range(cities):
                slope = row + columns[stop] + journey[stop] + decision * (1 - 2 * v[city, stop])
                # Bounded, or a neuron that has long been off could never come back.
                u[city, stop] = min(max(u[city, stop] - _TIME_STEP * slope, -15.0), 15.0)
            for stop in range(cities):
                v[city, stop] = (1 + tanh(u[city, stop])) / 2


def energy(v: Array, distances: Array, decision: float) -> float:
    faults = np.square(v.sum(axis=1) - 1).sum() + np.square(v.sum(axis=0) - 1).sum()
    return float(faults / 2 + np.sum(v * (distances @ np.roll(v, -1, axis=1))) + decision * np.sum(v * (1 - v)))


def tour_in(v: Array) -> Indices | None:
    """The cities in order from the first, if exactly one neuron is on in every row and in every column."""
    on = v > 0.5
    if (on.sum(axis=0) != 1).any() or (on.sum(axis=1) != 1).any():
        return None
    return np.roll(on.argmax(axis=0), -on[0].argmax())


@dataclass(frozen=True, kw_only=True)
class Tsp(Network):
    key = "tsp"
    title = msg("Travelling salesman")
    summary = msg("A Hopfield-Tank network settles on a short round trip through a table of cities.")
    family = Family.STOCHASTIC
    task = Task.SOLVE

    restarts: int = setting(
        60,
        msg("Starts"),
        msg("Each start may end in another tour, or in none. The shortest valid one is kept."),
        low=1,
        high=10_000,
    )
    epochs: int = setting(
        40,
        msg("Epochs"),
        msg("How gradually each start makes its neurons choose. More is slower, and tends to give shorter tours."),
        low=1,
        high=10**5,
    )
    distance_weight: float = setting(
        0.6,
        msg("Distance weight"),
        msg(
            "D: how much length counts against visiting each city once. Higher gives shorter but fewer valid tours. "
            "Each start takes between half and one and a half times this."
        ),
        low=0.01,
        high=10,
    )

    def check(self, problem: Problem) -> list[Message]:
        if problem.rows > MOST_CITIES:
            raise TooLargeError(
                msg(
                    "The table has {n} rows. This network needs a neuron for each city at each stop, "
                    "and takes up to {most} cities. Leave rows out.",
                    n=problem.rows,
                    most=MOST_CITIES,
                )
            )
        if len(np.unique(problem.train.x, axis=0)) < 3:
            raise DataError(msg("A tour needs at least three cities in different places. Add rows."))
        return []

    def schedule(self) -> Schedule:
        return Schedule(starts=self.restarts)

    def can_continue(self) -> bool:
        return False

    def error_name(self, problem: Problem) -> Message:
        return msg("Energy")

    def initial(self, problem: Problem, rng: np.random.Generator) -> Weights:
        """Every city is about equally likely at every stop."""
        cities = problem.rows
        u = -np.log(cities - 1) / 2 + rng.uniform(-0.1, 0.1, (cities, cities))
        return {"U": u, "V": (1 + np.tanh(u)) / 2}

    def learn(self, weights: Weights, problem: Problem, rng: np.random.Generator) -> Steps:
        u, v = weights["U"], weights["V"]
        distances = distances_between(problem.train.x)
        distances /= distances.max()
        # Starts that differed only in their noise would mostly end in the same tour, or all in none.
        weighted = distances * self.distance_weight * rng.uniform(0.5, 1.5)
        first = rng.uniform(*_FIRST_DECISIONS)
        for epoch in count():
            tour = tour_in(v)
            # The cost makes the run keep the shortest valid tour, and never prefer an invalid state to one.
            yield Step(energy(v, weighted, _LAST_DECISION), math.inf if tour is None else tour_length(distances, tour))
            if epoch == self.epochs or (tour is not None and v.max(axis=0).min() > _DECIDED):
                break
            # A tour and its mirror image pull equally, and only a jolt can part them.
            u += rng.normal(0, _JOLT, u.shape)
            decision = first + (_LAST_DECISION - first) * (epoch + 1) / self.epochs
            relax(u, v, weighted, decision, _STEPS_PER_CITY * max(problem.rows, 10))
        if tour is None:
            return Stop("epochs", msg("the neurons did not settle on a tour"))
        return Stop("converged", msg("the neurons have settled on a tour"))
