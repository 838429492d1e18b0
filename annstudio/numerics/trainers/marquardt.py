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
_DROWNS_ROUNDING = 1e-6
_POOLED = 0.1
"""How many weights' worth of the overall decay each group is given."""
_LIGHT_DECAY = 0.003
"""The most that α/β may be during the warm-up."""


class _Equations:
    """JᵀJ and Jᵀe, with JᵀJ in single precision for as long as what is added to its diagonal drowns the rounding."""

    def __init__(self, objective: Objective) -> None:
        self._objective, self._least_damping = objective, 0.0

    def at(self, x: Array, damping: float) -> tuple[Array, Array]:
        if damping > self._least_damping:
            curvature, slope = self._measured(*self._objective.rough_normal_equations(x))
            if damping > self._least_damping / 3:
                return curvature, slope
        return self._measured(*self._objective.normal_equations(x))

    def _measured(self, curvature: Array, slope: Array) -> tuple[Array, Array]:
        self._least_damping = _DROWNS_ROUNDING * length(curvature.diagonal())
        return curvature, slope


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
    """d = −(JᵀJ + mu·I)⁻¹ Jᵀe. mu falls after a step that helps, and rises until one does."""

    key = "lm"
    title = msg("Levenberg-Marquardt")
    summary = msg("The quickest to a small error, for up to a few hundred weights.")
    aliases = ("trainlm",)
    squares_only = True
    matrices = 4

    mu: float = _mu_setting(0.001)
    mu_decrease: float = setting(
        0.1,
        msg("mu decrease"),
        msg("Multiplies mu after a step that lowers the error."),
        low=0.001,
        high=1,
        matlab="mu_dec",
        advanced=True,
    )
    mu_increase: float = setting(
        10,
        msg("mu increase"),
        msg("Multiplies mu before a failed step is tried again."),
        low=1.1,
        high=1000,
        matlab="mu_inc",
        advanced=True,
    )
    mu_max: float = setting(
        1e10, msg("Largest mu"), msg("Stop when mu passes this."), low=1e-20, high=1e100, matlab="mu_max", advanced=True
    )
    min_gradient: float = min_gradient_setting(1e-7)

    def minimise(self, x: Array, objective: Objective, rng: np.random.Generator) -> Steps:
        mu, cost, equations = self.mu, objective.cost(x), _Equations(objective)
        while True:
            curvature, slope = equations.at(x, mu)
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
                    return max(mu * self.mu_decrease, 1e-20), lower
            mu *= self.mu_increase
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
    by_evidence: bool = setting(
        False,
        msg("Judge by evidence"),
        msg("Keeps the epoch and the start that explain the rows most simply, and not those that fit them closest."),
        advanced=True,
    )

    def minimise(self, x: Array, objective: Objective, rng: np.random.Generator) -> Steps:
        terms, mu, equations = objective.terms, self.mu, _Equations(objective)
        groups = objective.groups(x) if self.relevance else np.zeros(len(x), np.intp)
        squares = terms * objective.error(x)
        effective, determined, complexity = float(len(x)), np.ones(len(x)), 0.0
        alpha = np.full(len(x), effective / (2 * max(float(x @ x), 1e-6)))
        beta = (terms - effective) / (2 * max(squares, _TINY)) if terms > effective else 1.0

        def cost_at(point: Array) -> float:
            nonlocal squares
            squares = terms * objective.error(point)
            return beta * squares + alpha @ (point * point)

        for epoch in count():
            if epoch < self.warm_up:
                alpha = alpha.clip(max=_LIGHT_DECAY * beta)
            curvature, slope = equations.at(x, alpha.min() / beta)
            curvature *= beta
            curvature.flat[:: len(x) + 1] += alpha
            slope = beta * slope + alpha * x
            steepness = 2 * length(slope) / (beta * terms)
            cost = beta * squares + alpha @ (x * x)
            with suppress(np.linalg.LinAlgError):
                factor = inverse_factor(curvature)
                determined = (1 - alpha * np.einsum("ij,ij->j", factor, factor)).clip(0, 1)
                complexity = -np.log(alpha * factor.diagonal() ** 2).sum()
            # F changes with α and β, so epochs compare only by their evidence, here put in units of squared error.
            merit = float(np.exp((2 * cost + complexity) / terms - 1) / (2 * beta)) if self.by_evidence else None
            yield Step(squares / terms, merit, {"gradient": steepness, "mu": mu, "effective": effective})
            if steepness <= self.min_gradient:
                return FLAT
            if (found := self.descend(x, curvature, slope, mu, cost, cost_at)) is None:
                break
            mu = found[0]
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
