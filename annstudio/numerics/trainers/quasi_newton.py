"""BFGS, which builds up the inverse curvature from how the gradient changes, in full or from the last few steps."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.steps import Steps
from annstudio.core.text import msg
from annstudio.numerics.objective import Objective
from annstudio.numerics.trainers.base import FLAT, NO_DESCENT, Trainer, length, min_gradient_setting


class FullMemory:
    def __init__(self, size: int) -> None:
        self.inverse = np.eye(size)

    def direction(self, gradient: Array) -> Array:
        return -(self.inverse @ gradient)

    def learn(self, step: Array, turn: Array) -> None:
        share = 1 / (step @ turn)
        bent = self.inverse @ turn
        half = share * ((1 + share * (turn @ bent)) / 2 * step - bent)
        self.inverse += np.stack([half, step], axis=1) @ np.stack([step, half])


class ShortMemory:
    def __init__(self) -> None:
        self.pairs: deque[tuple[Array, Array, float]] = deque(maxlen=10)

    def direction(self, gradient: Array) -> Array:
        if not self.pairs:
            return -gradient / max(length(gradient), 1)
        direction = -gradient
        amounts = []
        for step, turn, share in reversed(self.pairs):
            amounts.append(share * (step @ direction))
            direction -= amounts[-1] * turn
        _, turn, share = self.pairs[-1]
        direction /= share * (turn @ turn)
        for step, turn, share in self.pairs:
            direction += (amounts.pop() - share * (turn @ direction)) * step
        return direction

    def learn(self, step: Array, turn: Array) -> None:
        self.pairs.append((step, turn, 1 / (step @ turn)))


@dataclass(frozen=True, kw_only=True)
class Bfgs(Trainer):
    key = "bfgs"
    title = msg("BFGS quasi-Newton")
    summary = msg("Learns the curvature as it goes. Needs few epochs, and memory for weights × weights.")
    aliases = ("trainbfg",)
    matrices = 2

    min_gradient: float = min_gradient_setting(1e-6)

    def empty_memory(self, size: int) -> FullMemory | ShortMemory:
        return FullMemory(size)

    def minimise(self, x: Array, objective: Objective, rng: np.random.Generator) -> Steps:
        memory, fresh = self.empty_memory(len(x)), True
        cost, gradient = objective.cost_gradient(x)
        while True:
            yield objective.step(x, cost, {"gradient": length(gradient)})
            if length(gradient) <= self.min_gradient:
                return FLAT
            while (found := _backtrack(x, memory.direction(gradient), cost, gradient, objective)) is None:
                if fresh:
                    return NO_DESCENT
                memory, fresh = self.empty_memory(len(x)), True
            step, cost, new = found
            turn = new - gradient
            x += step
            gradient = new
            # Without positive curvature along the step, the update would point uphill.
            if step @ turn > 1e-10 * length(step) * length(turn):
                memory.learn(step, turn)
                fresh = False
            elif not fresh:
                memory, fresh = self.empty_memory(len(x)), True


@dataclass(frozen=True, kw_only=True)
class Lbfgs(Bfgs):
    key = "lbfgs"
    title = msg("L-BFGS")
    summary = msg("BFGS that remembers only its last ten steps, so it suits networks of any size.")
    aliases = ("l-bfgs",)
    matrices = 0

    def empty_memory(self, size: int) -> ShortMemory:
        return ShortMemory()


def _backtrack(
    x: Array, direction: Array, cost: float, gradient: Array, objective: Objective
) -> tuple[Array, float, Array] | None:
    """From a full step, shrink towards the minimum of a parabola until the cost falls enough."""
    slope = direction @ gradient
    size = 1.0
    while slope < 0 and size > 1e-14:
        tried, new = objective.cost_gradient(x + size * direction)
        if tried < cost and tried <= cost + 0.001 * size * slope:
            return size * direction, tried, new
        lowest = -slope * size / (2 * (tried - cost - slope * size))
        size *= min(lowest, 0.5) if lowest > 0.1 else 0.1
    return None
