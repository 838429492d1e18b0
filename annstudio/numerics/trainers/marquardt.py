"""Levenberg-Marquardt, plain and with Bayesian regularisation."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from annstudio.core.arrays import Array, Indices
from annstudio.core.progress import checkpoint
from annstudio.core.settings import setting
from annstudio.core.steps import Step, Steps, Stop
from annstudio.core.text import msg
from annstudio.numerics.linear_algebra import inverse_factor
from annstudio.numerics.objective import Objective
from annstudio.numerics.trainers.base import FLAT, NO_DESCENT, Trainer, length, min_gradient_setting

MU_AT_LIMIT = Stop("mu", NO_DESCENT.reason)
_TINY = 1e-30
_POOLED = 0.1
_LIGHT_DECAY = 0.003


def _mu_setting(default: float) -> Any:
    return setting(
        default,
        msg("First mu"),
        msg("The damping at the start. Small is close to Gauss-Newton, large is close to gradient descent."),
        low=1e-20,
        matlab="mu",
        advanced=True,
    )


@dataclass(frozen=True, kw_only=True)
class Lm(Trainer):
    """d = −(JᵀJ + mu·I)⁻¹ Jᵀe. mu falls tenfold after a step that helps, and rises tenfold until one does."""

    key = "lm"
    title = msg("Levenberg-Marquardt")
    summary = msg("The quickest to a small error, for up to a few hundred weights.")
    aliases = ("trainlm",)
    squares_only = True
    matrices = 4

    mu: float = _mu_setting(0.001)
    mu_max: float = setting(
        1e10, msg("Largest mu"), msg("Stop when mu passes this."), low=1e-20, high=1e100, matlab="mu_max", advanced=True
    )
    min_gradient: float = min_gradient_setting(1e-7)

    def minimise(self, x: Array, objective: Objective, rng: np.random.Generator) -> Steps:
        mu, cost = self.mu, objective.cost(x)
        while True:
            curvature, slope = objective.normal_equations(x)
            if objective.decay is not None:
                curvature.flat[:: len(x) + 1] += objective.terms * objective.decay
                slope += objective.terms * objective.decay * x
            steepness = 2 * length(slope) / objective.terms
            yield objective.step(x, cost, {"gradient": steepness, "mu": mu})
            if steepness <= self.min_gradient:
                return FLAT
            if (found := self.descend(x, curvature, slope, mu, cost, objective.cost)) is None:
                return MU_AT_LIMIT
            mu, cost = found

    def descend(
        self, x: Array, curvature: Array, slope: Array, mu: float, cost: float, cost_at: Callable[[Array], float]
    ) -> tuple[float, float] | None:
        """Move x by the least damped step that lowers the cost. Gives the next mu and the new cost."""
        while mu <= self.mu_max:
            checkpoint()
            if (step := _damped_step(curvature, slope, mu)) is not None:
                tried = x - step
                if (lower := cost_at(tried)) < cost:
                    x[:] = tried
                    return max(mu / 10, 1e-20), lower
            mu *= 10
        return None


@dataclass(frozen=True, kw_only=True)
class Br(Lm):
    """Lowers F = β·Σe² + α·Σx², and re-estimates α and β from γ, the number of weights that the data determine."""

    key = "br"
    title = msg("Bayesian regularisation")
    summary = msg("Levenberg-Marquardt that finds its own weight decay. Generalises well on small tables.")
    aliases = ("trainbr",)
    patience = 0

    mu: float = _mu_setting(0.005)
    relevance: bool = setting(
        False,
        msg("Decay for each input"),
        msg("Finds a decay for each input and each layer, so that inputs that do not matter fade away."),
        advanced=True,
    )
    warm_up: int = setting(
        0,
        msg("Warm-up epochs"),
        msg("Keeps the decay light for this long, so that a curve not yet learnt is not taken for noise."),
        low=0,
        advanced=True,
    )

    def minimise(self, x: Array, objective: Objective, rng: np.random.Generator) -> Steps:
        terms, mu = objective.terms, self.mu
        groups = objective.groups(x) if self.relevance else np.zeros(len(x), np.intp)
        squares = terms * objective.error(x)
        effective = float(len(x))
        alpha = np.full(len(x), effective / (2 * max(float(x @ x), 1e-6)))
        beta = (terms - effective) / (2 * max(squares, _TINY)) if terms > effective else 1.0

        def cost_at(point: Array) -> float:
            nonlocal squares
            squares = terms * objective.error(point)
            return beta * squares + alpha @ (point * point)

        for epoch in count():
            if epoch < self.warm_up:
                alpha = alpha.clip(max=_LIGHT_DECAY * beta)
            curvature, slope = objective.normal_equations(x)
            curvature *= beta
            curvature.flat[:: len(x) + 1] += alpha
            slope = beta * slope + alpha * x
            steepness = 2 * length(slope) / (beta * terms)
            # F changes with α and β, so costs of different epochs do not compare: the latest weights are the answer.
            yield Step(squares / terms, None, {"gradient": steepness, "mu": mu, "effective": effective})
            if steepness <= self.min_gradient:
                return FLAT
            if (found := self.descend(x, curvature, slope, mu, beta * squares + alpha @ (x * x), cost_at)) is None:
                break
            mu = found[0]
            with suppress(np.linalg.LinAlgError):
                determined = (1 - alpha * np.square(inverse_factor(curvature)).sum(axis=0)).clip(0, 1)
                effective = float(np.clip(determined.sum(), 1e-3, terms - 1e-3))
                alpha = _group_decays(x, determined, effective, groups)
            beta = max(terms - effective, 1e-3) / (2 * max(squares, _TINY))
        return MU_AT_LIMIT


def _group_decays(x: Array, determined: Array, effective: float, groups: Indices) -> Array:
    """α = γ / 2Σx² for each group. Each also gets a little of the whole, so that none is switched off for good."""
    counts = np.bincount(groups, determined) + _POOLED
    squares = np.bincount(groups, x * x) + _POOLED * max(float(x @ x), _TINY) / effective
    return (counts / (2 * squares))[groups]


def _damped_step(curvature: Array, slope: Array, mu: float) -> Array | None:
    damped = curvature.copy()
    damped.flat[:: len(damped) + 1] += mu
    try:
        return np.linalg.solve(damped, slope)
    except np.linalg.LinAlgError:
        return None
