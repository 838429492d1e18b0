"""Møller's scaled conjugate gradient."""

from dataclasses import dataclass
from itertools import count

import numpy as np

from annstudio.core.arrays import Array
from annstudio.core.settings import setting
from annstudio.core.steps import Steps
from annstudio.core.text import msg
from annstudio.numerics.objective import Objective
from annstudio.numerics.trainers.base import FLAT, NO_DESCENT, Trainer, length, min_gradient_setting


@dataclass(frozen=True, kw_only=True)
class Scg(Trainer):
    """Steps to the minimum of a parabola along each conjugate direction p. λ stiffens the parabola when it misleads."""

    key = "scg"
    title = msg("Scaled conjugate gradient")
    summary = msg("Quick, with little memory and no rate to choose. Suits large networks.")
    aliases = ("trainscg",)

    sigma: float = setting(
        5e-5,
        msg("Probe length"),
        msg("How far to look when measuring curvature."),
        low=1e-12,
        matlab="sigma",
        advanced=True,
    )
    damping: float = setting(
        5e-7,
        msg("First damping"),
        msg("Added to the curvature at the start."),
        low=1e-20,
        matlab="lambda",
        advanced=True,
    )
    min_gradient: float = min_gradient_setting(1e-6)

    def minimise(self, x: Array, objective: Objective, rng: np.random.Generator) -> Steps:
        cost, gradient = objective.cost_gradient(x)
        direction = -gradient
        damping, counted_damping, curvature, moved = self.damping, 0.0, 0.0, True
        for epoch in count():
            yield objective.step(x, cost, {"gradient": length(gradient)})
            if length(gradient) <= self.min_gradient:
                return FLAT
            size, slope = direction @ direction, -direction @ gradient
            if slope * slope == 0 or damping > 1e100:
                break
            if moved:
                probe = self.sigma / np.sqrt(size)
                curvature = direction @ (objective.cost_gradient(x + probe * direction)[1] - gradient) / probe
            curvature += (damping - counted_damping) * size
            if curvature <= 0:
                damping, curvature = 2 * (damping - curvature / size), damping * size - curvature
            change = slope / curvature * direction
            tried, new = objective.cost_gradient(x + change)
            agreement = 2 * curvature * (cost - tried) / slope**2
            moved = bool(agreement >= 0)
            if moved:
                x += change
                direction = -new if epoch % len(x) == 0 else -new + direction * (new @ (new - gradient)) / slope
                cost, gradient, counted_damping = tried, new, 0.0
                if agreement >= 0.75:
                    damping /= 4
            else:
                counted_damping = damping
            if agreement < 0.25:
                damping += curvature * (1 - agreement) / size
        return NO_DESCENT
